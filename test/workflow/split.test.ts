import { expect, test } from 'vitest';
import { splitPrompt } from '../../src/workflow/edits/split.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { hookOn, overlapping, step, workflowOf } from '../support/workflows.ts';

const outputs = [{ name: 'files', type: 'list' }];
const first = step('a', 'prompt', { prompt: 'Look at {{x}}.\r\n\r\n## Fix\r\nNow.' }, { outputs, onFailure: true });
const hook = { ...hookOn('a', 'audit'), when: { event: 'afterStep', nodeId: 'a' } };
const workflow = workflowOf(
  'start>a a>b b>end a.failure>end',
  [first, step('b', 'prompt', { prompt: '{{steps.a.files}}' })],
  { mcpHooks: [hook] },
);
const split = (offset) =>
  splitPrompt(
    workflow,
    workflow.nodes.find(({ id }) => id === 'a'),
    offset,
  );

test('the second half takes over the outgoing wire, the result and the hooks that follow', () => {
  const result = split(16);
  const [a, second, b] = ['a', 'a-2', 'b'].map((name) => result.nodes.find((node) => node.name === name));
  expect([a.data.prompt, a.outputs]).toEqual(['Look at {{x}}.', undefined]);
  expect(second).toMatchObject({ outputs, data: { label: 'Fix', prompt: '## Fix\nNow.' } });
  expect(b.data.prompt).toBe('{{steps.a-2.files}}');
  expect(result.mcpHooks[0].when.nodeId).toBe(second.id);
  const leaving = ({ id }) => result.connections.filter(({ from }) => from === id).map(({ to }) => to);
  expect([leaving(a).sort(), leaving(second).sort()]).toEqual([
    ['end', second.id],
    ['b', 'end'],
  ]);
  expect(overlapping(result).flat().join()).not.toContain(second.id);
  expect(validateWorkflow(result).filter(({ severity }) => severity === 'error')).toEqual([]);
});

test.each([
  [0, /Put the cursor/],
  [99, /Put the cursor/],
  [10, /inside a variable/],
])('a cursor at %i is refused', (offset, cause) => {
  expect(() => split(offset)).toThrow(cause);
});
