import { expect, test } from 'vitest';
import { moveHook } from '../../src/workflow/edits/hooks.ts';
import { recordDrift } from '../../src/workflow/edits/mcp-actions.ts';
import { groupHookWarnings } from '../../src/workflow/edits/side-effects/structure.ts';
import { hookOn, step, workflowOf } from '../support/workflows.ts';

test('a hook moves among those on its own trigger', () => {
  const mcpHooks = [hookOn('a', 'first'), hookOn('b', 'other'), hookOn('a', 'second')];
  const workflow = workflowOf('start>a a>b b>end', [], { mcpHooks });
  const order = (id, direction) => moveHook(workflow, id, direction).mcpHooks.map(({ name }) => name);
  expect(order('first', 1)).toEqual(['second', 'other', 'first']);
  expect(order('second', -1)).toEqual(['second', 'other', 'first']);
  expect(moveHook(workflow, 'first', -1)).toBe(workflow);
  expect(moveHook(workflow, 'other', 1)).toBe(workflow);
});

test("a step that is copied without its group leaves the group's hook behind", () => {
  const nodes = [step('work', 'group', { label: 'Work' }), step('a', 'prompt', {}, { parentId: 'work' })];
  const workflow = workflowOf('start>a a>b b>end', nodes, { mcpHooks: [hookOn('work', 'audit')] });
  const leftBy = (...ids) => groupHookWarnings(workflow, new Set(ids));
  expect(leftBy('a')).toEqual([expect.stringContaining('The required hook "audit" stays on the group "Work"')]);
  expect(leftBy('a', 'work')).toEqual([]);
  expect(leftBy('b')).toEqual([]);
});

test("a server's drift is stored on steps and hooks, and the same drift changes nothing", () => {
  const echo = step('echo', 'mcp', { serverId: 'everything', toolName: 'echo', validationStatus: 'valid' });
  const workflow = workflowOf('start>echo echo>end', [echo], { mcpHooks: [hookOn('echo', 'audit')] });
  const gone = () => ({ status: 'invalid', staleTools: ['echo'] });
  const recorded = recordDrift(workflow, gone);
  expect(recorded.nodes[1].data).toEqual({ ...echo.data, validationStatus: 'invalid', staleTools: ['echo'] });
  expect(recorded.mcpHooks[0].action).toEqual({ ...workflow.mcpHooks[0].action, staleTools: ['echo'] });
  expect(recordDrift(recorded, gone)).toBe(recorded);
  expect(recordDrift(recorded, () => ({ status: 'valid', staleTools: [] }))).toEqual(workflow);
});
