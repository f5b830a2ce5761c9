// A call to another workflow is written as two steps, with the called steps between them.
import type { ResolvedCall } from '../../workflow/kinds/workflow-call.ts';
import { inCall } from '../../workflow/names.ts';
import { authorPrompt, type Block, code, paragraph } from '../markdown/tree.ts';
import { callStepOf, hasFailurePath, stepName } from '../plan.ts';
import { CALL, say, words } from '../wording.ts';
import type { Renderer, StepContext } from './renderer.ts';

const valuesBlocks = (lead: string, values: Record<string, string>): Block[] =>
  Object.keys(values).length > 0 ? [paragraph(lead), { type: 'json', value: values }] : [];

export const workflowCall: Renderer<'workflow'> = ({ name, data }, context) => {
  const { workflow, inputs = {}, resolved } = data;
  // An expanded call has two steps of this kind, around the called steps. The closing one has `returns`.
  if (resolved?.returns) return { body: returnBlocks(resolved.returns, context) };
  const hasCalledSteps = resolved?.body !== undefined;
  if (!hasCalledSteps) {
    // Only a rehearsal shows a call without its steps.
    return { body: [paragraph(...say(CALL.whole, code(workflow))), ...valuesBlocks(CALL.inputs, inputs)] };
  }

  const lead = say(CALL.begin, code(workflow), code(inCall(name, '…')));
  if (hasFailurePath(context.step)) lead.push(CALL.failure);
  const instructions = authorPrompt(resolved.instructions);
  if (instructions.length > 0) lead.push(CALL.instructions);
  return { body: [paragraph(...lead), ...instructions] };
};

/** The step after the called steps. It says that the call is done, and gives its results. */
function returnBlocks({ callId, results }: Required<ResolvedCall>['returns'], { plan, step }: StepContext): Block[] {
  const callStep = callStepOf(plan, callId) ?? step;
  const callName = stepName(plan, callStep.number);
  if (Object.keys(results).length === 0) return [paragraph(words(CALL.done, callName))];
  return valuesBlocks(words(CALL.doneWithResults, callName), results);
}
