import { expect, test } from 'vitest';
import { readWorkflow } from '../../src/import/index.ts';
import { chain } from '../export/support.ts';
import { step } from '../support/workflows.ts';

test('fields of a 1.4.0 file that have a new name are kept, and mean nothing', () => {
  const written = chain([step('lint', 'shell', { command: 'npm run lint', required: true, recheck: false })]);
  written.nodes.at(-1).data.outcome = 'failure';
  const { workflow, repairs } = readWorkflow(JSON.stringify({ ...written, schemaVersion: '1.4.0' }));
  const [, lint, end] = workflow.nodes;
  expect(repairs.map(({ code }) => code)).toEqual(['VALUE_SET_ASIDE', 'VALUE_SET_ASIDE']);
  expect(lint.data).not.toHaveProperty('recheck');
  expect(lint.data.originalValues).toEqual([{ field: 'recheck', value: false }]);
  expect(end.data).not.toHaveProperty('outcome');
  expect(end.data.originalValues).toEqual([{ field: 'outcome', value: 'failure' }]);
});
