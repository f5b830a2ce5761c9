// Moves steps into a new workflow. Values that cross its border become its inputs and results.

import type { Flow, Workflow, WorkflowInput } from '../document.ts';
import type { WorkflowCall } from '../kinds/workflow-call.ts';
import { nameClaimer, toName } from '../names.ts';
import { isStart, isStep, isSuccessEnd, titleOf } from '../node.ts';
import { mapVariables } from '../references.ts';
import { patched, unlessEmpty } from '../values.ts';
import { stepPath, type Variable, withPath } from '../variables.ts';
import { withAutoLayout } from './auto-layout.ts';
import { type MovedPart, movedPartOf, refuse, withReplacement, withStartAndEnd } from './extraction.ts';
import { blankWorkflow } from './flow.ts';
import { copyFragment } from './fragments.ts';
import { createNode, removeNodes } from './nodes.ts';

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

  /** Maps the name under which each value crosses to the variable that has the value, such as `{{steps.plan}}`. */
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

const stepNamesOf = ({ nodes }: Flow): Set<string> => new Set(nodes.filter(isStep).map(({ name }) => name));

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
  if (terminal) refuse(`"${titleOf(terminal)}" belongs to this workflow. Leave it out of the selection.`);
  const part = movedPartOf(workflow, fragment, 'called workflow');
  const rest = removeNodes(workflow, part.ids);
  const claimName = nameClaimer(workflow.nodes.map(({ name }) => name));
  const callName = claimName(`${part.firstStep.name}-steps`);
  const { callee, given } = withInputsFromRest(workflowOf(part, callName), rest, fragment.inputs ?? []);

  // What the rest reads from the moved steps becomes the results of the call.
  const outgoing = new CrossingValues();
  const pathOfResult = (variable: Variable): string => stepPath(callName, outgoing.nameFor(variable));
  const restUsingCall = withUsesRewritten(rest, stepNamesOf(fragment), pathOfResult);
  const extracted = patched(callee, { results: unlessEmpty(outgoing.texts()) });

  const data = patched<WorkflowCall>({ workflow: storedAs }, { inputs: unlessEmpty(given) });
  const call = { ...createNode('workflow', { x: 0, y: 0 }, data), name: callName };
  return { extracted, caller: withReplacement(restUsingCall, part, call) };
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
