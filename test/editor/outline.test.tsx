// @vitest-environment jsdom

import { cleanup, fireEvent, render, screen } from '@testing-library/react';
import { afterEach, expect, test } from 'vitest';
import { setBackend } from '../../src/editor/backend/backend.ts';
import { StepForm } from '../../src/editor/kinds/StepForm.tsx';
import { labelOf, proseOf } from '../../src/editor/panels/outline/fields.ts';
import { Matches } from '../../src/editor/panels/outline/Matches.tsx';
import { useDocument } from '../../src/editor/store/document.ts';
import { useView } from '../../src/editor/store/view.ts';
import { textFieldsOf } from '../../src/workflow/edits/text.ts';
import { hookOn, step, workflowOf } from '../support/workflows.ts';

afterEach(cleanup);

test.each([
  ['prompt', { prompt: 'a' }],
  ['subAgent', { prompt: 'a', agentDefinition: 'b', description: 'c' }],
  ['shell', { command: 'a', description: 'b' }],
  ['skill', { executionPrompt: 'a' }],
  ['codex', { prompt: 'a' }],
  ['codex', { prompt: 'a', promptMode: 'ai-generated' }],
  ['ifElse', { evaluationTarget: 'a' }],
  ['askUserQuestion', { questionText: 'a' }],
  ['branchSession', { workDescription: 'a' }],
  ['forEach', { items: 'a' }],
  ['end', { outcome: 'failure', message: 'a' }],
  ['note', { text: 'a' }],
])('the outline labels the texts of %s as its form does', (kind, data) => {
  setBackend({});
  const node = step('one', kind, data);
  render(<StepForm node={node} />);
  const fields = textFieldsOf(node).filter(({ text }) => /^[abc]$/.test(text));
  expect(fields).not.toEqual([]);
  for (const field of fields) expect(screen.getByLabelText(labelOf(node, field)).value).toBe(field.text);
});

test('Find lists a match in a hook, which leads to the Hooks panel', () => {
  const mcpHooks = [hookOn('one', 'audit', 'Count the owls')];
  useDocument.setState({ workflow: workflowOf('start>one one>end', [step('one', 'prompt')], { mcpHooks }) });
  render(<Matches search={{ find: 'owls', by: '', matchCase: false }} onChange={() => undefined} />);
  expect(screen.getByRole('status').textContent).toBe('1 match');
  fireEvent.click(screen.getByRole('button', { name: 'Hook audit · message' }));
  expect(useView.getState().panel).toBe('hooks');
});

test('the outline shows an empty argument that is named condition', () => {
  const call = step('call', 'mcp', { mode: 'detailed', parameterValues: { condition: '' } });
  expect(proseOf(call).map(({ path }) => path)).toContainEqual(['parameterValues', 'condition']);
});
