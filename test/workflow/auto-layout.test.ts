import { expect, it } from 'vitest';
import { applyEdits } from '../../src/agent-api/apply-edits.ts';
import { compareWorkflows } from '../../src/changes/compare.ts';
import { mergeWorkflows } from '../../src/changes/merge.ts';
import { revertStep } from '../../src/changes/revert-step.ts';
import { exportWorkflow } from '../../src/export/index.ts';
import { readWorkflow } from '../../src/import/index.ts';
import { outlineOf } from '../../src/storage/outline.ts';
import { listTemplates } from '../../src/storage/templates.ts';
import { serializeWorkflow } from '../../src/workflow/document.ts';
import { groupNodes, moveNodesBy } from '../../src/workflow/edits/arrange.ts';
import { withAutoLayout, withManualLayout } from '../../src/workflow/edits/auto-layout.ts';
import { extractSubFlow } from '../../src/workflow/edits/extract.ts';
import { copyFragment, pasteFragment } from '../../src/workflow/edits/fragments.ts';
import { removeNodes } from '../../src/workflow/edits/nodes.ts';
import { revertEdit } from '../../src/workflow/edits/revert.ts';
import { removeAndHeal } from '../../src/workflow/edits/wires.ts';
import { overlaps } from '../../src/workflow/geometry.ts';
import { layOutFlow } from '../../src/workflow/layout.ts';
import { CHAIN, inserted } from '../changes/support.ts';
import { overlapping, step, wiresOf, workflowOf } from '../support/workflows.ts';

const AUTO = withAutoLayout(CHAIN);
const PLACEMENT = /"(position|style)"/;
const hasAllPositions = ({ nodes }) => nodes.every(({ position }) => position);

it('a file without positions reads with no repair, and is written back as it was', () => {
  const text = serializeWorkflow(AUTO);
  const { workflow, repairs } = readWorkflow(text);
  expect(repairs).toEqual([]);
  expect(serializeWorkflow(workflow)).toBe(text);
});

it('typing the field into a file is enough to switch it on, but not in an older format', () => {
  const grouped = groupNodes(CHAIN, new Set(['a']), 'group');
  const { workflow } = readWorkflow(JSON.stringify({ ...grouped, autoLayout: true }));
  expect(serializeWorkflow(workflow)).not.toMatch(PLACEMENT);
  const older = readWorkflow(JSON.stringify({ ...CHAIN, schemaVersion: '1.4.0', autoLayout: true })).workflow;
  expect(older.autoLayout).toBeUndefined();
  expect(older.nodes).toEqual(CHAIN.nodes);
});

it('no edit writes a position or the size of a group', async () => {
  const grouped = groupNodes(inserted(AUTO, 'a', 'new'), new Set(['b', 'c']), 'group');
  const extracted = extractSubFlow(grouped, new Set(['e', 'f']));
  const everything = copyFragment(withManualLayout(extracted), new Set(extracted.nodes.map(({ id }) => id)));
  const pasted = pasteFragment(extracted, everything, { x: 0, y: 0 });
  const byAgent = await applyEdits(pasted, [
    { op: 'add', kind: 'prompt', name: 'inside', after: 'b', data: { prompt: 'One. Two.' } },
    { op: 'add', kind: 'subAgentFlow', name: 'loose' },
    { op: 'tidy' },
  ]);
  for (const workflow of [grouped, extracted, pasted, byAgent.workflow, removeNodes(pasted, ['group'])]) {
    expect(serializeWorkflow(workflow)).not.toMatch(PLACEMENT);
    expect(overlapping(workflow)).toEqual([]);
  }
  const members = byAgent.workflow.nodes.filter(({ parentId }) => parentId === 'group');
  expect(members.map(({ name }) => name)).toEqual(['b', 'inside', 'c']);
});

it('a note keeps its size', () => {
  const note = step('note', 'note', {}, { style: { width: 300, height: 90 } });
  expect(layOutFlow(withAutoLayout(workflowOf('start>end', [note]))).get('note')).toMatchObject(note.style);
});

it('an insert leaves the steps before it in place, and follows its neighbour in the file', () => {
  const after = inserted(AUTO, 'c', 'new');
  for (const id of ['start', 'a', 'b', 'c']) expect(layOutFlow(after).get(id)).toEqual(layOutFlow(AUTO).get(id));
  expect(after.nodes.map(({ name }) => name).join(' ')).toBe('start a b c new d e f end');
});

it.each(listTemplates())(
  '$id is laid out automatically, and exports the same wherever its cards are',
  ({ workflow, called }) => {
    expect(workflow.autoLayout).toBe(true);
    expect(serializeWorkflow(workflow)).not.toMatch(PLACEMENT);
    const moved = moveNodesBy(withManualLayout(workflow), [workflow.nodes[1].id], { x: 4000, y: -900 });
    const { files } = exportWorkflow(workflow, { trustShellHooks: true, called });
    expect(files).not.toEqual([]);
    expect(exportWorkflow(moved, { trustShellHooks: true, called }).files).toEqual(files);
  },
);

it('a thumbnail shows the cards apart', () => {
  const { cards } = outlineOf(AUTO, []).sketch;
  expect(cards.filter((card) => cards.some((other) => other !== card && overlaps(card, other)))).toEqual([]);
});

it('Changes lists neither the switch nor the steps that the layout moved', () => {
  expect(compareWorkflows(AUTO, withManualLayout(AUTO))).toEqual({ changes: [], moved: 0 });
  expect(compareWorkflows(AUTO, inserted(AUTO, 'a', 'new')).moved).toBe(0);
});

it('a merge with a side that switched it off places the new steps of the other side', () => {
  const { workflow, conflicts } = mergeWorkflows({
    base: AUTO,
    ours: withManualLayout(AUTO),
    theirs: inserted(AUTO, 'b', 'new'),
  });
  expect(conflicts).toEqual([]);
  expect(workflow.autoLayout).toBeUndefined();
  expect(hasAllPositions(workflow)).toBe(true);
  expect(overlapping(workflow)).toEqual([]);
});

it('a merge with a side that switched it on keeps no position', () => {
  const { workflow, conflicts } = mergeWorkflows({ base: CHAIN, ours: inserted(CHAIN, 'b', 'new'), theirs: AUTO });
  expect(conflicts).toEqual([]);
  expect(wiresOf(workflow)).toContain('b>new');
  expect(serializeWorkflow(workflow)).not.toMatch(PLACEMENT);
});

it('a step that is restored from a version in the other mode fits the present one', () => {
  expect(hasAllPositions(revertStep(removeAndHeal(CHAIN, ['b']), AUTO, 'b'))).toBe(true);
  expect(serializeWorkflow(revertStep(removeAndHeal(AUTO, ['b']), CHAIN, 'b'))).not.toMatch(PLACEMENT);
});

it('undoing the switch after a later edit never leaves a mix', () => {
  const manual = withManualLayout(AUTO);
  expect(serializeWorkflow(revertEdit(inserted(manual, 'd', 'new'), AUTO, manual))).not.toMatch(PLACEMENT);
  expect(() => revertEdit(inserted(AUTO, 'f', 'new'), CHAIN, AUTO)).toThrow('A later edit builds on that one');
});
