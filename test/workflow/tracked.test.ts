import { expect, it } from 'vitest';
import { readWorkflow } from '../../src/import/index.ts';
import { isTracked } from '../../src/workflow/hooks.ts';
import { step, workflowOf } from '../support/workflows.ts';

/** A file whose required command names a disabled node of this kind as its parent. */
function fileWithDisabledParent(kind) {
  const parent = step('parent', kind, {}, { disabled: true });
  const gate = step('gate', 'shell', { command: 'npm test', required: true }, { parentId: 'parent' });
  return JSON.stringify(workflowOf('start>gate gate>end', [parent, gate]));
}

it('does not track a run for a required command in a disabled group', () => {
  expect(isTracked(readWorkflow(fileWithDisabledParent('group')).workflow)).toBe(false);
});

it('tracks a run for a required command whose parentId names a disabled step, which is no group', () => {
  expect(isTracked(readWorkflow(fileWithDisabledParent('prompt')).workflow)).toBe(true);
});
