import { expect, test } from 'vitest';
import { placementAfter } from '../../src/workflow/edits/add-step.ts';
import { command } from '../support/audit.ts';
import { decision, step, workflowOf } from '../support/workflows.ts';

const flow = workflowOf('start>ask ask.yes>tests tests>end', [decision('ask'), command('tests')]);

test.each([
  ['a free branch', 'ask', 'prompt', { from: 'ask', fromPort: 'no' }],
  ['the onward wire, and not the free failure port', 'tests', 'prompt', { wireId: 'c2' }],
  ['no wire, if it is an end', 'tests', 'end', undefined],
  ['no port, if it is a note', 'ask', 'note', undefined],
])('a step that is added after another takes %s', (_place, after, kind, placement) => {
  const previous = flow.nodes.find(({ id }) => id === after);
  expect(placementAfter(flow, previous, step('new', kind))).toEqual(placement);
});
