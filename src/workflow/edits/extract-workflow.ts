// Moves steps into a new workflow. The values that they share with the other steps become its inputs and results.

import type { Flow, Workflow, WorkflowInput } from '../document.ts';
import { refuse } from '../errors.ts';
import type { WorkflowCall } from '../kinds/workflow-call.ts';
import { nameClaimer, toName } from '../names.ts';
import { isStart, isStep, isSuccessEnd, titleOf } from '../node.ts';
import { mapVariables } from '../references.ts';
import { patched, unlessEmpty } from '../values.ts';
import { stepPath, type Variable, withPath } from '../variables.ts';
import { withAutoLayout } from './auto-layout.ts';
import { type MovedPart, movedPartOf, withReplacement, withStartAndEnd } from './extraction.ts';
import { blankWorkflow } from './flow.ts';
import { copyFragment } from './fragments.ts';
import { createNode, removeNodes } from './nodes.ts';

/** Collects the step results that one workflow must pass to the other, and gives each a unique name. */
class PassedValues {
  private readonly byPath = new Map<string, { name: string; optional: boolean }>();
  private readonly claim: (wanted: string) => string;

  constructor(takenNames: string[] = []) {
    this.claim = nameClaimer(takenNames);
  }

  /** Records a use of a value, and returns the name of the input or result that will pass it. */
  add({ path, name, field, optional }: Variable): string {
    const known = this.byPath.get(path);
    const value = known ?? { name: this.claim(toName(field ?? name, 'value')), optional };
    // The value is optional only if every use of it is.
    value.optional &&= optional;
    this.byPath.set(path, value);
    return value.name;
  }

  /** For each recorded name, the variable that supplies its value, such as `{{steps.plan}}`. */
  variablesByName(): Record<string, string> {
    return Object.fromEntries(
      [...this.byPath].map(([path, { name, optional }]) => [name, withPath({ optional }, path)]),
    );
  }
}

/** Gives a new path to each variable that uses one of the steps in `names`, which the workflow no longer has. */
function withUsesRewritten(workflow: Workflow, names: Set<string>, pathOf: (variable: Variable) => string): Workflow {
  return mapVariables(workflow, (variable, { stepOf }) => {
    // A sub-flow may have a step of its own with such a name. `stepOf` then still finds one, and the use stays.
    const isGone = variable.scope === 'steps' && names.has(variable.name) && !stepOf(variable);
    return isGone ? withPath(variable, pathOf(variable)) : variable.raw;
  });
}

const stepNamesOf = ({ nodes }: Flow): Set<string> => new Set(nodes.filter(isStep).map(({ name }) => name));

/**
 * Gives the new workflow an input for each result that it reads from `rest`, the steps that stay behind. `callInputs`
 * has the value that the call passes for each input.
 */
function withInputsFromRest(
  moved: Workflow,
  rest: Workflow,
  ownInputs: WorkflowInput[],
): { callee: Workflow; callInputs: Record<string, string> } {
  const incoming = new PassedValues(ownInputs.map(({ name }) => name));
  const rewritten = withUsesRewritten(moved, stepNamesOf(rest), (variable) => `inputs.${incoming.add(variable)}`);
  const newInputs = Object.keys(incoming.variablesByName()).map((name): WorkflowInput => ({ name, required: true }));
  const passedOn = Object.fromEntries(ownInputs.map(({ name }) => [name, `{{inputs.${name}}}`]));
  return {
    callee: { ...rewritten, inputs: unlessEmpty([...ownInputs, ...newInputs]) },
    callInputs: { ...passedOn, ...incoming.variablesByName() },
  };
}

/** Gives the new workflow a result for each value that `rest` reads from the moved steps. `rest` then reads those. */
function withResultsForRest(
  callee: Workflow,
  rest: Workflow,
  movedNames: Set<string>,
  callName: string,
): { extracted: Workflow; remaining: Workflow } {
  const outgoing = new PassedValues();
  const remaining = withUsesRewritten(rest, movedNames, (variable) => stepPath(callName, outgoing.add(variable)));
  return { extracted: patched(callee, { results: unlessEmpty(outgoing.variablesByName()) }), remaining };
}

interface Extraction {
  /** The new workflow, which is still to be stored. */
  extracted: Workflow;
  /** The workflow with one call in place of the steps. */
  caller: Workflow;
}

/**
 * Moves steps of the main flow into a new workflow, and leaves one step that calls it. That step names the file
 * `storedAs`, which is empty as long as the new workflow has not been stored.
 */
export function extractWorkflow(workflow: Workflow, nodeIds: ReadonlySet<string>, storedAs = ''): Extraction {
  const selection = copyFragment(workflow, nodeIds);
  const terminal = selection.nodes.find((node) => isStart(node) || isSuccessEnd(node));
  if (terminal) refuse(`"${titleOf(terminal)}" belongs to this workflow. Leave it out of the selection.`);
  const moved = movedPartOf(workflow, selection, 'called workflow');
  const claimName = nameClaimer(workflow.nodes.map(({ name }) => name));
  const callName = claimName(`${moved.firstStep.name}-steps`);
  const { extracted, remaining, callInputs } = splitWorkflow(moved, callName);

  const data = patched<WorkflowCall>({ workflow: storedAs }, { inputs: unlessEmpty(callInputs) });
  const call = { ...createNode('workflow', { x: 0, y: 0 }, data), name: callName };
  return { extracted, caller: withReplacement(remaining, moved, call) };
}

/** Makes two workflows of the moved steps and the remaining ones. Values that they share become inputs and results. */
function splitWorkflow(
  moved: MovedPart,
  callName: string,
): { extracted: Workflow; remaining: Workflow; callInputs: Record<string, string> } {
  const { workflow, ids, fragment } = moved;
  const rest = removeNodes(workflow, ids);
  const { callee, callInputs } = withInputsFromRest(workflowOf(moved, callName), rest, fragment.inputs ?? []);
  return { ...withResultsForRest(callee, rest, stepNamesOf(fragment), callName), callInputs };
}

/** The moved part as a workflow that has no inputs or results yet. */
function workflowOf(part: MovedPart, name: string): Workflow {
  const { attachments, subAgentFlows, mcpHooks } = part.fragment;
  const moved: Workflow = {
    ...blankWorkflow(name, new Date().toISOString()),
    ...withStartAndEnd(part),
    attachments: unlessEmpty(attachments),
    subAgentFlows: unlessEmpty(subAgentFlows),
    mcpHooks: unlessEmpty(mcpHooks),
    notSecrets: part.workflow.notSecrets,
  };
  return part.workflow.autoLayout ? withAutoLayout(moved) : moved;
}
