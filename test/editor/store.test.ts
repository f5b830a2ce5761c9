import { beforeEach, expect, it, vi } from 'vitest';
import {
  applyEdit,
  currentWorkflow,
  openDocument,
  redo,
  replaceDocument,
  undo,
  useDocument,
} from '../../src/editor/store/document.ts';
import { select, useView } from '../../src/editor/store/view.ts';
import { toast, useNotices } from '../../src/editor/ui/notices.ts';
import { addBefore } from '../../src/workflow/edits/add-step.ts';
import { moveNodesBy } from '../../src/workflow/edits/arrange.ts';
import { removeNodes, updateNodeData } from '../../src/workflow/edits/nodes.ts';
import { renameNode } from '../../src/workflow/edits/rename.ts';
import { connect } from '../../src/workflow/edits/wires.ts';
import { step, workflowOf } from '../support/workflows.ts';

const type = (prompt) => applyEdit((workflow) => updateNodeData(workflow, 'a', { prompt }), 'a prompt');
const promptOfA = () => currentWorkflow().nodes[1].data.prompt;

beforeEach(() => {
  vi.useFakeTimers();
  openDocument(workflowOf('start>a a>b b>end'), 'sample.json');
  return () => vi.useRealTimers();
});

it('makes one undo step of typing, until a pause', () => {
  type('O');
  type('One');
  vi.advanceTimersByTime(2000);
  type('One two');
  undo();
  expect(promptOfA()).toBe('One');
  undo();
  expect(promptOfA()).toBe('Do a.');
});

it('keeps redo across a change of selection, and drops what vanished from the selection', () => {
  select(['a', 'b']);
  applyEdit((workflow) => removeNodes(workflow, ['b']));
  expect([...useView.getState().selectedNodes]).toEqual(['a']);
  undo();
  select(['end']);
  redo();
  expect(currentWorkflow().nodes).toHaveLength(3);
});

it('shows a refused edit, and makes no undo step of it', () => {
  expect(applyEdit((workflow) => connect(workflow, { from: 'a', fromPort: 'output', to: 'a' }))).toBe(false);
  expect(useNotices.getState().toasts.at(-1).message).toContain('cannot lead to itself');
  expect(useDocument.getState().past).toEqual([]);
});

it.each([
  ['a new step', (flow) => addBefore(flow, step('x'), flow.nodes[2]), ['x']],
  ['the ends of a new wire', (flow) => connect(flow, { from: 'a', fromPort: 'output', to: 'end' }), ['a', 'end']],
  ['a moved step', (flow) => moveNodesBy(flow, ['b'], { x: 0, y: 8 }), ['b']],
])('a change from outside highlights %s', (_title, change, highlighted) => {
  const [start] = currentWorkflow().nodes;
  replaceDocument(structuredClone(change(currentWorkflow())));
  expect([...useView.getState().highlighted]).toEqual(highlighted);
  expect(currentWorkflow().nodes[0]).toBe(start);
  vi.runAllTimers();
  expect(useView.getState().highlighted.size).toBe(0);
});

it('only an edit that breaks something raises a warning, and notices do not pile up', () => {
  const shown = () => useNotices.getState().toasts.map(({ tone, message }) => [tone, message]);
  useNotices.setState({ toasts: [] });
  openDocument(workflowOf('start>a a>b b>end', [step('b', 'prompt', { prompt: 'Use {{steps.a}}' })]), 'file');
  applyEdit((workflow) => renameNode(workflow, 'a', 'plan'));
  expect(shown()).toEqual([[undefined, 'In "b", {{steps.a}} is now {{steps.plan}}.']]);
  applyEdit((workflow) => ({ ...workflow, nodes: workflow.nodes.filter(({ id }) => id !== 'a'), connections: [] }));
  toast('Copied');
  toast('Refreshed');
  expect(shown()).toEqual([
    ['warning', 'In "b", {{steps.plan}} refers to nothing now.'],
    [undefined, 'Refreshed'],
  ]);
});

it('shows a warning for longer than news of success', () => {
  const shown = () => useNotices.getState().toasts.map(({ message }) => message);
  toast('Left out', { tone: 'warning' });
  toast('Done', { tone: 'success' });
  vi.advanceTimersByTime(9000);
  expect(shown()).toEqual(['Left out']);
  vi.advanceTimersByTime(1000);
  expect(shown()).toEqual([]);
});
