import { expect, test } from 'vitest';
import { rebindServer, setStepAction, updateUse } from '../../../src/workflow/edits/mcp-actions.ts';
import { emptyAction } from '../../../src/workflow/mcp/action.ts';
import { driftOf } from '../../../src/workflow/mcp/drift.ts';
import { switchMode } from '../../../src/workflow/mcp/modes.ts';
import { toolsOf, withTool } from '../../../src/workflow/mcp/tools.ts';
import { actionUses } from '../../../src/workflow/mcp/uses.ts';
import { step, workflowOf } from '../../support/workflows.ts';

const tool = { name: 'echo', inputSchema: { properties: { message: { type: 'string' } }, required: ['message'] } };
const on = (serverId) => ({ ...withTool(emptyAction(), tool), serverId, parameterValues: { message: 'hi' } });
const hook = {
  id: 'h',
  name: 'Check',
  enabled: true,
  required: false,
  when: { event: 'workflowEnd' },
  action: on('old'),
};
const { nodes, connections } = workflowOf('start>inner', [step('inner', 'mcp', on('old'), { disabled: true })]);
const workflow = workflowOf(
  'start>a a>b b>mcp-tool',
  [
    step('a', 'mcp', { ...switchMode(on('old'), 'fullNaturalLanguage', 'now'), parameterValues: undefined }),
    step('b', 'mcp', on('other')),
    step('mcp-tool', 'mcp'),
  ],
  { mcpHooks: [hook], subAgentFlows: [{ id: 'sub', name: 'sub', nodes, connections }] },
);
const nodeOf = (document, id) => document.nodes.find((node) => node.id === id);

test('steps, sub-flows and hooks all use servers', () => {
  expect(actionUses(workflow).map(({ title, place, enabled }) => [title, place, enabled])).toEqual([
    ['a', { nodeId: 'a' }, true],
    ['b', { nodeId: 'b' }, true],
    ['inner', { nodeId: 'inner', flowId: 'sub' }, false],
    ['Check', { hookId: 'h' }, true],
  ]);
});

test('rebinding changes that server’s name everywhere, and nothing else', () => {
  const rebound = rebindServer(workflow, 'old', 'new');
  expect(JSON.stringify(rebound)).toBe(JSON.stringify(workflow).replaceAll('"old"', '"new"'));
  expect(nodeOf(rebound, 'b')).toBe(nodeOf(workflow, 'b'));
});

test('a new step is named after its tool, and is valid only if verified and whole', () => {
  const set = (action, drift) => nodeOf(setStepAction(workflow, { nodeId: 'mcp-tool' }, action, drift), 'mcp-tool');
  const compared = (action) => set(action, driftOf(action, toolsOf(action)));
  expect(compared(on('s'))).toMatchObject({ name: 'echo', data: { validationStatus: 'valid' } });
  expect(set(on('s')).data.validationStatus).toBe('missing');
  expect(compared({ ...on('s'), parameterValues: {} }).data.validationStatus).toBe('invalid');
});

test('finishing without a change leaves the workflow as it is', () => {
  expect(setStepAction(workflow, { nodeId: 'b' }, nodeOf(workflow, 'b').data)).toBe(workflow);
});

test('a hook is updated in place', () => {
  expect(updateUse(workflow, { hookId: 'h' }, on('s')).mcpHooks).toEqual([{ ...hook, action: on('s') }]);
});
