import { expect, test } from 'vitest';
import { WorkflowSchema } from '../../src/workflow/document.ts';
import { assertWorkflow } from '../../src/workflow/shape.ts';
import { step, workflowOf } from '../support/workflows.ts';

test('the published schema is the one that the types come from (npm run schemas rewrites it)', async () => {
  await expect(`${JSON.stringify(WorkflowSchema, null, 2)}\n`).toMatchFileSnapshot(
    '../../schemas/workflow.schema.json',
  );
});

const withAction = (data) => workflowOf('start>call call>end', [step('call', 'mcp', data)]);

test.each([
  ['detailed', { naturalLanguageParamConfig: { description: 'x' } }],
  ['detailed', { fullNaturalLanguageConfig: { taskDescription: 'x', availableTools: [] } }],
  ['naturalLanguageParam', { fullNaturalLanguageConfig: { taskDescription: 'x', availableTools: [] } }],
  ['naturalLanguageParam', { parameterValues: { a: 1 } }],
  ['fullNaturalLanguage', { naturalLanguageParamConfig: { description: 'x' } }],
])('mode %s excludes %j', (mode, config) => {
  expect(() => assertWorkflow(withAction({ mode, ...config }))).toThrow(/nodes\/1\/data\/mode .* another mode/);
});

test('an unfinished draft, an unknown kind and unknown fields all fit the schema', () => {
  const draft = workflowOf(
    'start>a a>b',
    [step('a', 'mcp', { mode: 'naturalLanguageParam' }), step('b', 'webhook', { url: 1 })],
    { tour: [] },
  );
  expect(() => assertWorkflow(draft)).not.toThrow();
});

test('a wrong value is named with its place and the choices', () => {
  expect(() => assertWorkflow(withAction({ mode: 'auto', parameterValues: undefined }))).toThrow(
    /\/nodes\/1\/data\/mode .*"detailed"/,
  );
});
