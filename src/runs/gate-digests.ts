// A run stores a digest of each gate, and so can tell which of them a new export has added or changed.
import { hookGateId } from '../engine/gates-behind.ts';
import type { RunPlan } from '../engine/plan.ts';
import { withStepIds } from '../engine/step-ids.ts';
import { shortDigest } from '../project/digest.ts';
import { canonicalJson, unlessEmpty } from '../workflow/values.ts';

/** By the id of a required command or a required hook. */
export type GateDigests = Record<string, string>;

/** A digest covers only what decides whether the gate passes. A title, a timeout or a step's name does not. */
function digestGates(plan: RunPlan): GateDigests {
  const digestOf = (settings: unknown): string => shortDigest(canonicalJson(withStepIds(plan, settings)));
  const digests: GateDigests = {};
  for (const { id, command } of plan.steps) {
    if (command?.required) digests[id] = digestOf([command.command, command.env, command.cwd]);
  }
  for (const { id, required, when, call, expect, agent } of plan.hooks) {
    if (required) digests[hookGateId(id)] = digestOf([when, call, expect, agent?.failureCriteria]);
  }
  return digests;
}

/** A report needs the digests when it opens the run, and again each time that it saves it. */
const knownDigests = new WeakMap<RunPlan, GateDigests>();

function gateDigestsOf(plan: RunPlan): Readonly<GateDigests> {
  const digests = knownDigests.get(plan) ?? digestGates(plan);
  knownDigests.set(plan, digests);
  return digests;
}

/** The ids of the plan's gates that are new or different. None are if the run has stored no digests. */
export function changedGateIds(plan: RunPlan, stored: GateDigests | undefined): string[] | undefined {
  if (!stored) return undefined;
  const digests = gateDigestsOf(plan);
  return unlessEmpty(Object.keys(digests).filter((id) => digests[id] !== stored[id]));
}

/** A gate that the run has yet to pass in its new form keeps its old digest, so that the user can undo the change. */
export function digestsToStore(plan: RunPlan, stored: GateDigests = {}, changedIds: string[] = []): GateDigests {
  const digests = { ...gateDigestsOf(plan) };
  for (const id of changedIds) digests[id] = stored[id] ?? '';
  return digests;
}
