import { expect, test } from 'vitest';
import { contextSection } from '../../src/export/context.ts';
import { step } from '../support/workflows.ts';
import { chain, detailed, exported, READER } from './support.ts';

test('a longer name that starts with $ARGUMENTS is not filled in', () => {
  const { entry } = exported(chain([step('a', 'prompt', { prompt: 'Save $ARGUMENTS to $ARGUMENTS_FILE.' })]));
  expect(entry).toContain('Save $ARGUMENTS to \\$ARGUMENTS_FILE.');
});

test('a sub-flow with limited tools gets a shell for its Codex step', () => {
  const { nodes, connections } = chain([step('ask', 'codex', { prompt: 'Review' })]);
  const caller = step('call', 'subAgentFlow', { subAgentFlowId: 'inner', tools: 'Read' });
  const { files } = exported(chain([caller], { subAgentFlows: [{ id: 'inner', name: 'inner', nodes, connections }] }));
  expect(files[1].text).toMatch(/^tools: "?Read, Bash"?$/m);
});

test('a plugin’s server has its tool names, and no entry in CONTEXT.md', () => {
  const workflow = chain([detailed('sum', READER, { a: 1 }, { serverId: 'plugin:kit:calc' })]);
  expect(exported(workflow).entry).toContain('mcp__plugin_kit_calc__get-sum');
  expect(contextSection([workflow], new Map())).toMatch(/"mcpServers": \{\}.*need no entry: `plugin:kit:calc`/s);
});
