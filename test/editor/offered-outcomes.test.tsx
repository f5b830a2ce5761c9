import { expect, it } from 'vitest';
import { variableOptions } from '../../src/editor/store/variables.ts';
import { step, workflowOf } from '../support/workflows.ts';

function offeredAfterLoop(onFailure) {
  const wires = `start>each each.each>work work>each each.done>sum sum>end ${onFailure ? 'work.failure>each' : ''}`;
  const workflow = workflowOf(wires, [step('each', 'forEach'), step('work', 'prompt', {}, { onFailure })]);
  return variableOptions(workflow, workflow, 'sum').map(({ path }) => path);
}

it('offers outcomes and failed items only where something can fail and the run continues', () => {
  expect(offeredAfterLoop(false)).toEqual(['steps.each', 'steps.work']);
  expect(offeredAfterLoop(true)).toEqual([
    'steps.each',
    'steps.each.failedItems',
    'steps.each.succeededItems',
    'steps.work',
    'steps.work.outcome',
  ]);
});
