import { expect, it } from 'vitest';
import { renameInput } from '../../../src/workflow/edits/rename.ts';
import { replaceEverywhere } from '../../../src/workflow/edits/text.ts';
import { nodeOf } from '../../../src/workflow/flows.ts';
import { checkArguments } from '../../../src/workflow/mcp/arguments/check.ts';
import { fillArguments } from '../../../src/workflow/mcp/arguments/fill.ts';
import { validateWorkflow } from '../../../src/workflow/validate.ts';
import { step, workflowOf } from '../../support/workflows.ts';

const calling = (labels) =>
  workflowOf(
    'start>call call>end',
    [step('call', 'mcp', { serverId: 's', toolName: 't', mode: 'detailed', parameterValues: { labels } })],
    { inputs: [{ name: 'team' }] },
  );
const labelsOf = (workflow) => nodeOf(workflow, 'call').data.parameterValues.labels;
const fill = (values, inputs) => fillArguments(values, ({ name }) => inputs[name] ?? '');

it('a variable in a key is filled, and an optional one with no value leaves its entry out', () => {
  const values = { labels: [{ 'team-{{inputs.a}}': '{{inputs.a}}', '{{inputs.b?}}': 1, '{{literal:c}}': 2 }] };
  expect(fill(values, { a: 'web' })).toEqual({ labels: [{ 'team-web': 'web', '{{c}}': 2 }] });
});

it('two keys that come to the same text are refused', () => {
  expect(() => fill({ web: 1, '{{inputs.a}}': 2 }, { a: 'web' })).toThrow('both "web"');
});

it('a variable in a key is renamed in its place, and Replace all leaves keys alone', () => {
  const workflow = calling({ '{{inputs.team}}': 'team', team: 2 });
  expect(Object.keys(labelsOf(renameInput(workflow, 'team', 'group')))).toEqual(['{{inputs.group}}', 'team']);
  const replaced = replaceEverywhere(workflow, { find: 'team', matchCase: true }, 'x');
  expect(labelsOf(replaced)).toEqual({ '{{inputs.team}}': 'x', team: 2 });
});

it('a key that names nothing is an error', () => {
  const errors = (labels) => validateWorkflow(calling(labels)).filter(({ message }) => message.includes('{{inputs.'));
  expect(errors({ '{{inputs.team}}': 1 })).toEqual([]);
  expect(errors({ '{{inputs.taem}}': 1 })).toMatchObject([{ severity: 'error' }]);
});

it('a key with a variable is not held to the pattern for names', () => {
  const labels = { type: 'object', propertyNames: { pattern: '^[a-z]+$' }, additionalProperties: { type: 'number' } };
  const check = (value) => checkArguments({ type: 'object', properties: { labels } }, { labels: value });
  expect(check({ '{{inputs.team}}': 1 })).toEqual([]);
  expect(check({ Team: 1 })).toHaveLength(1);
});
