// A run stores a digest of each gate, and so can tell which of them a new export has added or changed.
import { hookGateId } from '../engine/gates-behind.ts';
import type { RunPlan } from '../engine/plan.ts';
import { digestOf } from '../project/digest.ts';
import { mapStrings, unlessEmpty } from '../workflow/values.ts';
import { fillVariables, type Variable } from '../workflow/variables.ts';

/** By the id of a required command or a required hook. */
export type GateDigests = Record<string, string>;

/** A digest covers only what decides whether the gate passes. A title, a timeout or a step's name does not. */
export function gateDigestsOf({ steps, hooks }: RunPlan): GateDigests {
  const stepIds = new Map(steps.map(({ id, name }) => [name, id]));
  function withStepId({ scope, name, field, optional, raw }: Variable): string {
    return scope === 'steps' ? JSON.stringify([stepIds.get(name), field, optional]) : raw;
  }
  function digestOfSettings(settings: unknown): string {
    return digestOf(mapStrings(settings, (text) => fillVariables(text, withStepId)));
  }

  const digests: GateDigests = {};
  for (const { id, command } of steps) {
    if (command?.required) digests[id] = digestOfSettings([command.command, command.env, command.cwd]);
  }
  for (const { id, required, when, call, expect, agent } of hooks) {
    if (required) digests[hookGateId(id)] = digestOfSettings([when, call, expect, agent?.failureCriteria]);
  }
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
  const digests = gateDigestsOf(plan);
  for (const id of changedIds) digests[id] = stored[id] ?? '';
  return digests;
}
