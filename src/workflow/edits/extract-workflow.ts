// Moves steps into a new workflow. Values that cross its border become its inputs and results.

import type { Workflow, WorkflowInput } from '../document.ts';
import { UserError } from '../errors.ts';
import { nodeOf } from '../flows.ts';
import { rectOf } from '../geometry.ts';
import type { WorkflowCall } from '../kinds/workflow-call.ts';
import { nameClaimer, toName } from '../names.ts';
import { isStart, isStep, isSuccessEnd, titleOf } from '../node.ts';
import { freeSpot } from '../placement.ts';
import { mapVariables } from '../references.ts';
import { patched, unlessEmpty } from '../values.ts';
import { stepPath, type Variable, withPath } from '../variables.ts';
import { withAutoLayout } from './auto-layout.ts';
import {
  assertOneEntryAndExit,
  assertOnePhaseAndGroup,
  entryStepOf,
  inPlaceOf,
  wiresAcrossBorder,
  wiresOfReplacement,
  withStartAndEnd,
} from './extract.ts';
import { amongWires } from './file-order.ts';
import { blankWorkflow, editFlow } from './flow.ts';
import { copyFragment } from './fragments.ts';
import { addNodes, createNode, removeNodes } from './nodes.ts';

/** The results of steps that one side of the border uses from the other. */
class CrossingValues {
  private readonly byPath = new Map<string, { name: string; optional: boolean }>();
  private readonly claim: (wanted: string) => string;

  constructor(takenNames: string[] = []) {
    this.claim = nameClaimer(takenNames);
  }

  /** Notes a use, and returns the name under which its value crosses. */
  nameFor({ path, name, field, optional }: Variable): string {
    const known = this.byPath.get(path);
    const value = known ?? { name: this.claim(toName(field ?? name, 'value')), optional };
    // One use that needs the value makes it necessary.
    value.optional &&= optional;
    this.byPath.set(path, value);
    return value.name;
  }

  /** By that name: the variable that has the value. */
  texts(): Record<string, string> {
    return Object.fromEntries(
      [...this.byPath].map(([path, { name, optional }]) => [name, withPath({ optional }, path)]),
    );
  }
}

/** Rewrites the uses of these steps, which the workflow no longer has. */
function withUsesRewritten(workflow: Workflow, names: Set<string>, pathOf: (variable: Variable) => string): Workflow {
  return mapVariables(workflow, (variable, { stepOf }) => {
    const isGone = variable.scope === 'steps' && names.has(variable.name) && !stepOf(variable);
    return isGone ? withPath(variable, pathOf(variable)) : variable.raw;
  });
}

const stepNamesOf = ({ nodes }: Workflow): Set<string> => new Set(nodes.filter(isStep).map(({ name }) => name));

/** What the moved steps read from the rest becomes their inputs. Also returns the texts that the call gives for those. */
function withInputsFromRest(
  moved: Workflow,
  rest: Workflow,
  ownInputs: WorkflowInput[],
): { callee: Workflow; given: Record<string, string> } {
  const incoming = new CrossingValues(ownInputs.map(({ name }) => name));
  const rewritten = withUsesRewritten(moved, stepNamesOf(rest), (variable) => `inputs.${incoming.nameFor(variable)}`);
  const newInputs = Object.keys(incoming.texts()).map((name): WorkflowInput => ({ name, required: true }));
  const passedOn = Object.fromEntries(ownInputs.map(({ name }) => [name, `{{inputs.${name}}}`]));
  return {
    callee: { ...rewritten, inputs: unlessEmpty([...ownInputs, ...newInputs]) },
    given: { ...passedOn, ...incoming.texts() },
  };
}

export interface Extraction {
  /** The new workflow, which is still to be stored. */
  extracted: Workflow;
  /** The workflow with one call in place of the steps. */
  caller: Workflow;
}

/** `storedAs` is the name of the new workflow's file, once that is known. */
export function extractWorkflow(workflow: Workflow, nodeIds: ReadonlySet<string>, storedAs = ''): Extraction {
  const fragment = copyFragment(workflow, nodeIds);
  const terminal = fragment.nodes.find((node) => isStart(node) || isSuccessEnd(node));
  if (terminal)
    throw new UserError('invalid', `"${titleOf(terminal)}" belongs to this workflow. Leave it out of the selection.`);
  const ids = new Set(fragment.nodes.map(({ id }) => id));
  const { entries, exits } = wiresAcrossBorder(workflow, ids);
  assertOneEntryAndExit(workflow, entries, exits, 'called workflow');
  const steps = fragment.nodes.filter(isStep).map(({ id }) => nodeOf(workflow, id));
  const entry = entryStepOf(fragment, steps, entries[0], 'workflow');
  assertOnePhaseAndGroup(workflow, steps, 'call');

  const rest = removeNodes(workflow, ids);
  const callName = nameClaimer(workflow.nodes.map(({ name }) => name))(`${entry.name}-steps`);
  const { inputs: ownInputs = [], attachments, subAgentFlows, mcpHooks } = fragment;
  const moved: Workflow = {
    ...blankWorkflow(callName, new Date().toISOString()),
    ...withStartAndEnd(fragment, nodeOf(fragment, entry.id), exits),
    attachments: unlessEmpty(attachments),
    subAgentFlows: unlessEmpty(subAgentFlows),
    mcpHooks: unlessEmpty(mcpHooks),
    notSecrets: workflow.notSecrets,
  };

  const { callee, given } = withInputsFromRest(moved, rest, ownInputs);

  // What the rest reads from the moved steps becomes the results of the call.
  const outgoing = new CrossingValues();
  const insideNames = new Set(steps.map(({ name }) => name));
  const withResults = withUsesRewritten(rest, insideNames, (variable) =>
    stepPath(callName, outgoing.nameFor(variable)),
  );
  const extracted = patched(workflow.autoLayout ? withAutoLayout(callee) : callee, {
    results: unlessEmpty(outgoing.texts()),
  });

  const spot = freeSpot(rest, rectOf(workflow, entry));
  const data = patched<WorkflowCall>({ workflow: storedAs }, { inputs: unlessEmpty(given) });
  const call = {
    ...inPlaceOf(workflow, createNode('workflow', spot, data), { ids, steps, entry }, spot),
    name: callName,
  };
  const added = addNodes(withResults, [call], undefined, entries[0] && nodeOf(rest, entries[0].from));
  const caller = editFlow(added, undefined, ({ connections }) => ({
    connections: amongWires(connections, wiresOfReplacement(call.id, entries, exits)),
  }));
  return { extracted, caller };
}
