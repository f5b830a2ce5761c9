import {
  ClipboardPaste,
  Copy,
  CopyPlus,
  Eraser,
  EyeOff,
  FileSymlink,
  Group,
  Link,
  Merge,
  Pencil,
  Plus,
  Redo2,
  Replace,
  Scissors,
  Trash2,
  Undo2,
  Ungroup,
  Workflow as WorkflowIcon,
} from 'lucide-react';
import { groupNodes } from '../../workflow/edits/arrange.ts';
import { kindsFor } from '../../workflow/edits/change-kind.ts';
import { editFlow } from '../../workflow/edits/flow.ts';
import { removeNodes } from '../../workflow/edits/nodes.ts';
import { nextPrompt, removeAndHeal, removeWires } from '../../workflow/edits/wires.ts';
import { newId } from '../../workflow/names.ts';
import { isGroup, isStep, portsOf, type WorkflowNode } from '../../workflow/node.ts';
import { patched } from '../../workflow/values.ts';
import { addedNodeIds } from '../store/changed-steps.ts';
import { applyEdit, currentWorkflow, useDocument } from '../store/document.ts';
import { loadPart } from '../store/on-demand.tsx';
import { currentFlow, openDialog, select, useView } from '../store/view.ts';
import { counted } from '../ui/format.ts';
import { announce, toast, toastError } from '../ui/notices.ts';
import { copyText } from '../ui/transfer.ts';
import { copyOrCutSelection, duplicateSelection, pasteSteps } from './clipboard.ts';
import type { EditorCommand } from './command.ts';
import { redoAndReveal, undoAndReveal } from './history.ts';
import { editOnCanvas, editStep, onlySelectedNode, selectedNodes } from './steps.ts';

const hasNodes = (): boolean => useView.getState().selectedNodes.size > 0;
const hasWires = (): boolean => useView.getState().selectedWires.size > 0;
const hasNodesInMainFlow = (): boolean => hasNodes() && useView.getState().flowId === undefined;
export const canBeDisabled = (node: WorkflowNode): boolean => isGroup(node) || isStep(node);

/** Deletes the selected wires, and then the selected steps with `remove`, which decides if the gap is closed. */
function deleteSelection(remove: typeof removeNodes): void {
  const { selectedNodes: nodes, selectedWires: wires, flowId } = useView.getState();
  const deleted = nodes.size ? counted(nodes.size, 'step') : counted(wires.size, 'wire');
  editOnCanvas(`Deleted ${deleted}`, (workflow) => remove(removeWires(workflow, wires, flowId), nodes, flowId));
}

/** Disables all selected steps. If all of them are disabled already, enables them. */
function toggleDisabled(): void {
  const targets = new Set(selectedNodes().filter(canBeDisabled));
  const isAnyEnabled = [...targets].some((node) => !node.disabled);
  // An enabled step has no `disabled` field.
  const disabled = isAnyEnabled ? true : undefined;
  applyEdit((workflow) =>
    editFlow(workflow, useView.getState().flowId, ({ nodes }) => ({
      nodes: nodes.map((node) => (targets.has(node) ? patched(node, { disabled }) : node)),
    })),
  );
  announce(`${disabled ? 'Disabled' : 'Enabled'} ${counted(targets.size, 'step')}`);
}

function groupSelection(): void {
  const { selectedNodes: nodes, flowId } = useView.getState();
  const groupId = newId('group');
  if (!applyEdit((workflow) => groupNodes(workflow, nodes, groupId, flowId))) return;
  select([groupId]);
  announce('Grouped');
}

function ungroupSelection(): void {
  // Removing a group leaves its members in the flow, and they become the selection.
  const groupIds = selectedNodes()
    .filter(isGroup)
    .map(({ id }) => id);
  const members = currentFlow().nodes.filter(({ parentId }) => parentId !== undefined && groupIds.includes(parentId));
  editOnCanvas(`Removed ${counted(groupIds.length, 'group')}`, (workflow) =>
    removeNodes(workflow, groupIds, useView.getState().flowId),
  );
  select(members.map(({ id }) => id));
}

async function joinStep(nodeId: string): Promise<void> {
  const { flowId } = useView.getState();
  const { joinWithNext } = await loadPart(() => import('../../workflow/edits/join.ts'));
  editOnCanvas('Joined two steps', (workflow) => joinWithNext(workflow, nodeId, flowId));
}

async function extractSelection(): Promise<void> {
  const { selectedNodes: nodeIds } = useView.getState();
  const { extractSubFlow } = await loadPart(() => import('../../workflow/edits/extract.ts'));
  const before = currentWorkflow();
  if (!applyEdit((workflow) => extractSubFlow(workflow, nodeIds))) return;
  select(addedNodeIds(before, currentWorkflow()));
  announce('Moved into a sub-flow');
}

async function moveSelectionIntoWorkflow(): Promise<void> {
  const { selectedNodes: nodeIds } = useView.getState();
  const { moveIntoWorkflow } = await loadPart(() => import('./move-into-workflow.ts'));
  await moveIntoWorkflow(nodeIds);
}

/** Makes a command's `run` that acts on the selected step, if exactly one is selected. */
function withOnlyNode(act: (nodeId: string) => void): () => void {
  return () => {
    const node = onlySelectedNode();
    if (node) act(node.id);
  };
}

export const EDIT_COMMANDS = {
  undo: {
    title: 'Undo',
    icon: Undo2,
    keys: ['mod+z'],
    repeats: true,
    keyScope: 'outsideEditedField',
    enabled: () => useDocument.getState().past.length > 0,
    run: undoAndReveal,
  },
  redo: {
    title: 'Redo',
    icon: Redo2,
    keys: ['mod+shift+z', 'mod+y'],
    repeats: true,
    keyScope: 'outsideEditedField',
    enabled: () => useDocument.getState().future.length > 0,
    run: redoAndReveal,
  },
  add: {
    title: 'Add a step',
    icon: Plus,
    keys: ['a'],
    run(at) {
      const hasSelection = hasNodes() || hasWires();
      // The point where the menu was opened counts only if nothing is selected. Otherwise the selection decides.
      const placement = at && !hasSelection ? { at } : undefined;
      openDialog({ name: 'addStep', placement });
    },
  },
  edit: {
    title: 'Edit',
    icon: Pencil,
    keys: ['enter'],
    // Enter also opens a sub-flow, which a reader must be able to do.
    worksReadOnly: true,
    keyScope: 'canvas',
    enabled: () => Boolean(onlySelectedNode()),
    run: withOnlyNode(editStep),
  },
  connect: {
    title: 'Connect to…',
    icon: Link,
    keys: ['c'],
    enabled() {
      const node = onlySelectedNode();
      return node !== undefined && portsOf(node).length > 0;
    },
    run: withOnlyNode((from) => openDialog({ name: 'connect', from })),
  },
  changeKind: {
    title: 'Change kind…',
    icon: Replace,
    enabled() {
      const node = onlySelectedNode();
      return node !== undefined && kindsFor(node, useView.getState().flowId).length > 0;
    },
    run: withOnlyNode((nodeId) => openDialog({ name: 'changeKind', nodeId })),
  },
  join: {
    title: 'Join with the next step',
    icon: Merge,
    enabled() {
      const node = onlySelectedNode();
      return node !== undefined && nextPrompt(currentFlow(), node) !== undefined;
    },
    run: withOnlyNode((nodeId) => joinStep(nodeId).catch(toastError)),
  },
  cut: {
    title: 'Cut',
    icon: Scissors,
    keys: ['mod+x'],
    keyScope: 'clipboardEvent',
    enabled: hasNodes,
    run: () => copyText(copyOrCutSelection('cut')),
  },
  copy: {
    title: 'Copy',
    icon: Copy,
    keys: ['mod+c'],
    keyScope: 'clipboardEvent',
    enabled: hasNodes,
    run: () => copyText(copyOrCutSelection('copy')),
  },
  paste: {
    title: 'Paste',
    icon: ClipboardPaste,
    keys: ['mod+v'],
    keyScope: 'clipboardEvent',
    run: (at) =>
      navigator.clipboard.readText().then(
        (text) => pasteSteps(text, at),
        () =>
          toast('The browser blocked access to the clipboard. Paste with the keyboard instead.', { tone: 'warning' }),
      ),
  },
  duplicate: { title: 'Duplicate', icon: CopyPlus, keys: ['mod+d'], enabled: hasNodes, run: duplicateSelection },
  disable: {
    title: 'Disable or enable',
    icon: EyeOff,
    keys: ['d'],
    enabled: () => selectedNodes().some(canBeDisabled),
    run: toggleDisabled,
  },
  group: {
    title: 'Group',
    icon: Group,
    keys: ['mod+g'],
    enabled: () => selectedNodes().some((node) => !isGroup(node)),
    run: groupSelection,
  },
  ungroup: {
    title: 'Ungroup',
    icon: Ungroup,
    keys: ['mod+shift+g'],
    enabled: () => selectedNodes().some(isGroup),
    run: ungroupSelection,
  },
  extract: {
    title: 'Move into a sub-flow',
    icon: WorkflowIcon,
    enabled: hasNodesInMainFlow,
    run: () => extractSelection().catch(toastError),
  },
  extractWorkflow: {
    title: 'Move into a workflow',
    icon: FileSymlink,
    enabled: hasNodesInMainFlow,
    run: () => moveSelectionIntoWorkflow().catch(toastError),
  },
  delete: {
    title: 'Delete',
    icon: Trash2,
    keys: ['delete', 'backspace'],
    enabled: () => hasNodes() || hasWires(),
    run: () => deleteSelection(removeAndHeal),
  },
  deleteWithWires: {
    title: 'Delete and leave a gap',
    icon: Eraser,
    keys: ['shift+delete', 'shift+backspace'],
    enabled: hasNodes,
    run: () => deleteSelection(removeNodes),
  },
} satisfies Record<string, EditorCommand>;
