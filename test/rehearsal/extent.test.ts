import { expect, it } from 'vitest';
import { extentOf } from '../../src/rehearsal/extent.ts';
import { stageOf } from '../../src/rehearsal/stage.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { boundedWorkflow, command, forEach } from '../engine/support.ts';
import { decision, step } from '../support/workflows.ts';

const KINDS = [
  decision('ok'),
  decision('ok2'),
  command('tests'),
  step('agent', 'subAgent'),
  forEach('all', 'The files', { maxItems: 10 }),
  forEach('lines', 'The lines', { maxItems: 5 }),
];
const flow = (wires) =>
  boundedWorkflow(
    wires,
    KINDS.filter(({ id }) => wires.split(/\W/).includes(id)),
  );
const NO = Infinity;

it.each([
  ['start>a a>agent agent>end', [2, 2], [1, 1], ''],
  ['start>ok ok.yes>agent agent>a ok.no>a a>end', [2, 3], [0, 1], ''],
  ['start>a start>agent a>b agent>b b>end', [3, 3], [1, 1], ''],
  ['start>agent agent>ok ok.no>agent*3 ok.yes>end', [2, 8], [1, 4], ''],
  ['start>tests tests.failure>agent agent>tests*2 agent>a! tests>end', [1, 7], [0, 3], ''],
  ['start>a a>b b>ok ok.no>b*2 ok.yes>ok2 ok2.no>a*1 ok2.yes>end', [4, 16], [0, 0], ''],
  ['start>all all.each>agent agent>all all.done>end', [1, 11], [0, 10], ''],
  ['start>all all.each>lines lines.each>agent agent>lines lines.done>all all.done>end', [1, 61], [0, 50], ''],
  ['start>all all.each>ok ok.yes>all ok.no>agent agent>a all.done>end', [1, 13], [0, 1], ''],
  ['start>agent agent>a a>ok ok.no>a ok.yes>end', [3, NO], [1, 1], 'LOOP_UNBOUNDED ok'],
  ['start>a a>ok ok.no>b*2 b>a ok.yes>end', [2, 8], [0, 0], ''],
  ['start>all all.each>a a>all all.done>ok ok.no>all ok.yes>end', [2, NO], [0, 0], 'LOOP_UNBOUNDED ok'],
  ['start>a a>b b>a', [NO, NO], [NO, 0], 'LOOP_NO_WAY_OUT b'],
  ['start>a a>b b>a*2', [NO, 6], [NO, 0], 'LOOP_NO_WAY_OUT b'],
  ['start>a a>b b>a b>end', [NO, NO], [NO, 0], 'LOOP_NO_WAY_OUT b'],
  ['start>a a>ok ok.no>a*1 ok.yes>b b>c c>b', [NO, NO], [NO, 0], 'LOOP_NO_WAY_OUT c'],
])('%s takes %j steps and %j sub-agents', (wires, steps, subAgents, warnings) => {
  const extent = extentOf(stageOf(flow(wires)));
  expect([extent.steps, extent.subAgents].map(Object.values)).toEqual([steps, subAgents]);
  const found = validateWorkflow(flow(wires)).filter(({ code }) => code.startsWith('LOOP_'));
  expect(found.map(({ code, nodeId }) => `${code} ${nodeId}`).join()).toBe(warnings);
});

it('counts thirty loops in a row, and gives up on what has too many ways', () => {
  const ids = [...Array(30).keys()];
  const row = ids.map((n) => `a${n}>ok${n} ok${n}.no>a${n}*4 ok${n}.yes>a${n + 1}`).join(' ');
  const workflow = boundedWorkflow(
    `start>a0 ${row}`,
    ids.map((n) => decision(`ok${n}`)),
  );
  expect(extentOf(stageOf(workflow)).steps).toEqual({ fewest: 61, most: 301 });
  expect(extentOf(stageOf(flow('start>a a>ok ok.no>a*999999 ok.yes>end')))).toBeUndefined();
});
