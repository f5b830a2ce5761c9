import { describe, expect, test } from 'vitest';
import { EXPORT_TARGETS } from '../../src/export/targets.ts';
import { forEach } from '../support/audit.ts';
import { step, workflowOf } from '../support/workflows.ts';
import { chain, exported } from './support.ts';

const ITEM_REMINDER = 'Tell it the current item.';
const ONE_LOOP = 'start>files files.each>call call>files files.done>end';
const TWO_LOOPS = 'start>folders folders.each>files files.each>call call>files files.done>folders folders.done>end';

/** The entry file of a workflow that runs a sub-flow with this prompt for each of `files`. */
function entryWith(prompt, target, wires = ONE_LOOP) {
  const { nodes, connections } = chain([step('work', 'prompt', { prompt })]);
  const steps = [forEach('folders'), forEach('files'), step('call', 'subAgentFlow', { subAgentFlowId: 'sub' })];
  const workflow = workflowOf(wires, steps, {
    inputs: [{ name: 'item', default: 'a' }],
    subAgentFlows: [{ id: 'sub', name: 'Review', nodes, connections }],
  });
  return exported(workflow, { target }).entry;
}

describe.each(EXPORT_TARGETS)('in %s, a sub-flow in a for-each', (target) => {
  test.each(['{{steps.files.item}}', '{{steps.files.item.path}}'])('is given %s once', (placeholder) => {
    const entry = entryWith(`Review ${placeholder}.`, target);
    expect(entry).toContain(`Tell it the value of \`${placeholder}\`.`);
    expect(entry).not.toContain(ITEM_REMINDER);
  });

  test('is told the item although it uses an input named item', () => {
    expect(entryWith('Review {{inputs.item}}.', target)).toContain(ITEM_REMINDER);
  });

  test("is told the item although it uses an outer for-each's item", () => {
    expect(entryWith('Review {{steps.folders.item}}.', target, TWO_LOOPS)).toContain(ITEM_REMINDER);
    expect(entryWith('Review {{steps.files.item}}.', target, TWO_LOOPS)).not.toContain(ITEM_REMINDER);
  });
});
