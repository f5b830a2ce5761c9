// @vitest-environment jsdom
import { act, cleanup, render, screen } from '@testing-library/react';
import { afterEach, expect, test } from 'vitest';
import { StepHooks } from '../../src/editor/inspector/StepHooks.tsx';
import { useDocument } from '../../src/editor/store/document.ts';
import { updateNodeData } from '../../src/workflow/edits/nodes.ts';
import { hookOn, workflowOf } from '../support/workflows.ts';

afterEach(cleanup);

test('an end lists the workflow-end hooks only while its outcome is success', () => {
  const hook = { ...hookOn('work', 'report'), when: { event: 'workflowEnd' } };
  const succeeding = workflowOf('start>work work>end', [], { mcpHooks: [hook] });
  const failing = updateNodeData(succeeding, 'end', { outcome: 'failure' });
  const listed = () => screen.queryAllByRole('button', { name: /^Edit hook/ }).map(({ textContent }) => textContent);

  useDocument.setState({ workflow: succeeding });
  render(<StepHooks nodeId="end" />);
  expect(listed()).toEqual(['report']);

  act(() => useDocument.setState({ workflow: failing }));
  expect(listed()).toEqual([]);

  act(() => useDocument.setState({ workflow: succeeding }));
  expect(listed()).toEqual(['report']);
});
