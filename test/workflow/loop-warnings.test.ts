import { expect, it } from 'vitest';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { command, forEach, workflowWithLimits } from '../engine/support.ts';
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
  workflowWithLimits(
    wires,
    KINDS.filter(({ id }) => wires.split(/\W/).includes(id)),
  );

it.each([
  ['start>a a>agent agent>end', ''],
  ['start>ok ok.yes>agent agent>a ok.no>a a>end', ''],
  ['start>a start>agent a>b agent>b b>end', ''],
  ['start>agent agent>ok ok.no>agent*3 ok.yes>end', ''],
  ['start>tests tests.failure>agent agent>tests*2 agent>a! tests>end', ''],
  ['start>a a>b b>ok ok.no>b*2 ok.yes>ok2 ok2.no>a*1 ok2.yes>end', ''],
  ['start>all all.each>agent agent>all all.done>end', ''],
  ['start>all all.each>lines lines.each>agent agent>lines lines.done>all all.done>end', ''],
  ['start>all all.each>ok ok.yes>all ok.no>agent agent>a all.done>end', ''],
  ['start>agent agent>a a>ok ok.no>a ok.yes>end', 'LOOP_UNBOUNDED ok'],
  ['start>a a>ok ok.no>b*2 b>a ok.yes>end', ''],
  ['start>all all.each>a a>all all.done>ok ok.no>all ok.yes>end', 'LOOP_UNBOUNDED ok'],
  ['start>a a>b b>a', 'LOOP_NO_WAY_OUT b'],
  ['start>a a>b b>a*2', 'LOOP_NO_WAY_OUT b'],
  ['start>a a>b b>a b>end', 'LOOP_NO_WAY_OUT b'],
  ['start>a a>ok ok.no>a*1 ok.yes>b b>c c>b', 'LOOP_NO_WAY_OUT c'],
])('%s gets the loop warnings "%s"', (wires, warnings) => {
  const found = validateWorkflow(flow(wires)).filter(({ code }) => code.startsWith('LOOP_'));
  expect(found.map(({ code, nodeId }) => `${code} ${nodeId}`).join()).toBe(warnings);
});
