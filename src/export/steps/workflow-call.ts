// A call to another workflow is written as two steps, with the called steps between them.
import { inCall } from '../../workflow/names.ts';
import { authorPrompt, type Block, code, paragraph } from '../markdown/tree.ts';
import { callStepOf, hasFailurePath, stepName } from '../plan.ts';
import { CALL, say, words } from '../wording.ts';
import type { Renderer } from './renderer.ts';

const valuesBlocks = (lead: string, values: Record<string, string>): Block[] =>
  Object.keys(values).length > 0 ? [paragraph(lead), { type: 'json', value: values }] : [];

export const workflowCall: Renderer<'workflow'> = ({ name, data }, { plan, step }) => {
  const { workflow, inputs = {}, resolved } = data;
  if (resolved?.returns) {
    const { callId, results } = resolved.returns;
    const call = stepName(plan, callStepOf(plan, callId)?.number ?? step.number);
    if (Object.keys(results).length === 0) return { body: [paragraph(words(CALL.done, call))] };
    return { body: valuesBlocks(words(CALL.doneWithResults, call), results) };
  }
  // Only a rehearsal shows a call without its steps.
  if (!resolved?.body)
    return { body: [paragraph(...say(CALL.whole, code(workflow))), ...valuesBlocks(CALL.inputs, inputs)] };

  const lead = say(CALL.begin, code(workflow), code(inCall(name, '…')));
  const failure = hasFailurePath(step) ? [CALL.failure] : [];
  const instructions = authorPrompt(resolved.instructions);
  const instructionsLead = instructions.length > 0 ? [CALL.instructions] : [];
  return { body: [paragraph(...lead, ...failure, ...instructionsLead), ...instructions] };
};
