import { create } from 'zustand';
import type { Flow, FlowId, Workflow } from '../../workflow/document.ts';
import type { Placement } from '../../workflow/edits/add-step.ts';
import { findFlow, nodesById } from '../../workflow/flows.ts';
import type { McpMode, ServerTool } from '../../workflow/mcp/action.ts';
import { inCall } from '../../workflow/names.ts';
import { isWorkflowCall, type WorkflowNode } from '../../workflow/node.ts';
import { changedSteps } from './changed-steps.ts';
import { currentWorkflow, useDocument } from './document.ts';

export type PanelName =
  'export' | 'problems' | 'hooks' | 'rehearse' | 'runs' | 'servers' | 'policy' | 'changes' | 'outline';

export type DialogRequest =
  | { name: 'settings' | 'commands' | 'shortcuts' | 'agent' | 'link' }
  | { name: 'addStep'; placement?: Placement }
  | { name: 'connect'; from: string; fromPort?: string }
  | { name: 'changeKind'; nodeId: string }
  | { name: 'mcpStep'; nodeId: string; mode?: McpMode; preset?: ServerTool; onCancel?(): void };

/** What the user is looking at. None of it is saved or undone. */
export interface ViewState {
  flowId: FlowId;
  selectedNodes: ReadonlySet<string>;
  selectedWires: ReadonlySet<string>;
  panel?: PanelName;
  /** Whether the inspector or a panel was opened last. A narrow window shows only that one. */
  front: 'inspector' | 'panel';
  dialog?: DialogRequest;
  /** The nodes that the latest change from outside touched. */
  highlighted: ReadonlySet<string>;
  /** A request to the canvas to bring a node into view. */
  reveal?: { nodeId: string };
  /** An earlier revision that the canvas shows in place of the document, until the user selects or edits anything. */
  earlier?: Workflow;
}

export const MAIN_FLOW_ID: FlowId = undefined;

const NONE: ReadonlySet<string> = new Set();
const HIGHLIGHT_MS = 6000;
const INITIAL_VIEW = {
  flowId: MAIN_FLOW_ID,
  selectedNodes: NONE,
  selectedWires: NONE,
  highlighted: NONE,
  reveal: undefined,
  earlier: undefined,
};

export const useView = create<ViewState>(() => ({ ...INITIAL_VIEW, front: 'inspector' }));

/**
 * The flow on the canvas: an earlier revision if one is shown, or else the open flow. If an edit has just removed the
 * open sub-flow, it is the main flow.
 */
function flowOnCanvas(workflow: Workflow, flowId: FlowId, earlierRevision: Workflow | undefined): Flow {
  return earlierRevision ?? findFlow(workflow, flowId) ?? workflow;
}

export function currentFlow(): Flow {
  const { flowId, earlier: earlierRevision } = useView.getState();
  return flowOnCanvas(currentWorkflow(), flowId, earlierRevision);
}

/** Selects from the flow on the canvas. Select as little as you can: this runs on every edit. */
export function useFlow<Part>(select: (flow: Flow) => Part): Part {
  const flowId = useView((view) => view.flowId);
  const earlierRevision = useView((view) => view.earlier);
  return useDocument(({ workflow }) => select(flowOnCanvas(workflow, flowId, earlierRevision)));
}

/** Shows an earlier revision of the workflow on the canvas. Pass undefined to show the current workflow again. */
export function showEarlier(earlier: Workflow | undefined): void {
  if (earlier === useView.getState().earlier) return;
  if (earlier) useView.setState({ ...INITIAL_VIEW, earlier });
  else useView.setState({ earlier: undefined });
}

export function select(nodeIds: Iterable<string>, wireIds: Iterable<string> = []): void {
  useView.setState({ selectedNodes: new Set(nodeIds), selectedWires: new Set(wireIds), front: 'inspector' });
}

export function openFlow(flowId: FlowId): void {
  if (flowId !== useView.getState().flowId) useView.setState({ ...INITIAL_VIEW, flowId });
}

/** The call that a called workflow's step or hook is in. Returns undefined for one of the open workflow itself. */
export function callContaining(stepOrHookId: string): WorkflowNode | undefined {
  return currentWorkflow().nodes.find((node) => {
    if (!isWorkflowCall(node)) return false;
    const prefixOfInnerIds = inCall(node.id, '');
    return stepOrHookId.startsWith(prefixOfInnerIds);
  });
}

/**
 * Selects a node and brings it into view, in whichever flow it is. A step of a called workflow is not on the canvas,
 * so the call that it is in is shown.
 */
export function revealNode(stepId: string, flowId: FlowId): void {
  const call = callContaining(stepId);
  const nodeId = call?.id ?? stepId;
  openFlow(call ? MAIN_FLOW_ID : flowId);
  useView.setState({ selectedNodes: new Set([nodeId]), selectedWires: NONE, reveal: { nodeId }, front: 'inspector' });
}

export const showPanel = (panel: PanelName | undefined): void => useView.setState({ panel, front: 'panel' });

/** Does nothing in a read-only workflow. */
export function openDialog(dialog: DialogRequest): void {
  if (!useDocument.getState().isReadOnly) useView.setState({ dialog });
}

export const closeDialog = (): void => useView.setState({ dialog: undefined });

/** Those of `wireIds` that are still in the flow. */
function remainingWireIds(flow: Flow, wireIds: ReadonlySet<string>): string[] {
  // This runs on every edit, so the flow's wires are searched only if there is something to find.
  if (wireIds.size === 0) return [];
  return flow.connections.map(({ id }) => id).filter((id) => wireIds.has(id));
}

function deselectRemoved(flow: Flow): void {
  const { selectedNodes, selectedWires } = useView.getState();
  const nodeIds = [...selectedNodes].filter((id) => nodesById(flow).has(id));
  const wireIds = remainingWireIds(flow, selectedWires);
  if (nodeIds.length < selectedNodes.size || wireIds.length < selectedWires.size) select(nodeIds, wireIds);
}

/** Highlights the changed steps for a few seconds, and brings the first added one into view. */
function highlightChanges(before: Flow, after: Flow): void {
  const { added, touched } = changedSteps(before, after);
  const highlighted = new Set(touched);
  const [firstAdded] = added;
  useView.setState({ highlighted });
  if (firstAdded !== undefined) useView.setState({ reveal: { nodeId: firstAdded } });
  setTimeout(() => {
    // A later change may have replaced this highlight, and has its own timer.
    if (useView.getState().highlighted === highlighted) useView.setState({ highlighted: NONE });
  }, HIGHLIGHT_MS);
}

// An earlier revision cannot be edited, so selecting anything or opening a dialog returns to the document.
useView.subscribe(({ earlier, selectedNodes, selectedWires, dialog }) => {
  const startsEditing = selectedNodes.size + selectedWires.size > 0 || dialog !== undefined;
  if (!earlier || !startsEditing) return;
  showEarlier(undefined);
  deselectRemoved(currentFlow());
});

// The view must never refer to a flow, node or wire that a change has removed.
useDocument.subscribe(({ workflow, cause }, before) => {
  if (workflow === before.workflow) return;
  showEarlier(undefined);
  const { flowId } = useView.getState();
  const flow = findFlow(workflow, flowId);
  if (cause === 'open' || !flow) {
    useView.setState({ ...INITIAL_VIEW, dialog: undefined });
    return;
  }
  deselectRemoved(flow);
  if (cause === 'outside') highlightChanges(findFlow(before.workflow, flowId) ?? flow, flow);
});
