import type { Flow, Workflow } from '../../workflow/document.ts';
import { addStep, fitsOnWire, type Placement, placementAfter } from '../../workflow/edits/add-step.ts';
import { createNode, ensureSubFlow } from '../../workflow/edits/nodes.ts';
import { connect, continuationPort, type WireEnds } from '../../workflow/edits/wires.ts';
import { findFlow, nodeOf, nodesById } from '../../workflow/flows.ts';
import { CARD, centreOf, type Point } from '../../workflow/geometry.ts';
import { KIND_NAMES, KINDS, type KindName } from '../../workflow/kinds/index.ts';
import { EACH_PORT } from '../../workflow/kinds/kind.ts';
import type { ServerTool } from '../../workflow/mcp/action.ts';
import {
  holdsAction,
  isDecision,
  isStart,
  isWorkflowCall,
  loopOf,
  subFlowIdOf,
  titleOf,
  type WorkflowNode,
} from '../../workflow/node.ts';
import { visibleArea } from '../scene/camera.ts';
import { toGrid } from '../scene/snap.ts';
import { applyAndNotify, applyEdit, currentWorkflow, undoEdit, useDocument } from '../store/document.ts';
import { openCalled } from '../store/requested-file.ts';
import { currentFlow, openDialog, openFlow, revealNode, select, useView } from '../store/view.ts';
import { announce } from '../ui/notices.ts';
import { focusCanvas, focusInspector } from './focus.ts';
import { arrangeByHand } from './layout.ts';

export function selectedNodes(): WorkflowNode[] {
  const nodes = nodesById(currentFlow());
  return [...useView.getState().selectedNodes].flatMap((id) => nodes.get(id) ?? []);
}

export function onlySelectedNode(): WorkflowNode | undefined {
  return useView.getState().selectedNodes.size === 1 ? selectedNodes()[0] : undefined;
}

/** The kinds that can be added to this flow. */
export function addableKinds(flow: Flow, inSubFlow: boolean): KindName[] {
  const hasStart = flow.nodes.some(isStart);
  return KIND_NAMES.filter((name) => {
    if (name === 'start' && hasStart) return false;
    return !(inSubFlow && KINDS[name].mainFlowOnly);
  });
}

/** The position at which a new card appears roughly in the middle of the view. */
export function middleOfView(): Point {
  const { x, y } = centreOf(visibleArea());
  return { x: toGrid(x - CARD.width / 2), y: toGrid(y - CARD.head) };
}

/** On the selected wire, on the one wire of a new flow, after the selected step, or else in the middle of the view. */
function defaultPlacement(node: WorkflowNode): Placement {
  const flow = currentFlow();
  const [selectedWire] = useView.getState().selectedWires;
  // A new flow has two nodes, its start and its end, with one wire between them.
  const wireOfNewFlow = flow.nodes.length === 2 ? flow.connections[0]?.id : undefined;
  const wireId = selectedWire ?? wireOfNewFlow;
  if (wireId && fitsOnWire(node)) return { wireId };
  const selectedStep = onlySelectedNode();
  const afterSelected = selectedStep && placementAfter(flow, selectedStep, node);
  return afterSelected ?? { at: middleOfView() };
}

/** If the new step begins a for-each's body, wires it back to the for-each. Later steps are added on that wire. */
function closeForEachLoop(workflow: Workflow, node: WorkflowNode, placement: Placement): Workflow {
  if (!('from' in placement)) return workflow;
  const beginsBody = placement.fromPort === EACH_PORT && loopOf(nodeOf(currentFlow(), placement.from));
  // A decision has several ports, and only the user knows which of them should lead back.
  if (!beginsBody || isDecision(node)) return workflow;
  const fromPort = continuationPort(node);
  if (!fromPort) return workflow;
  return connect(workflow, { from: node.id, fromPort, to: placement.from }, useView.getState().flowId);
}

const isUnconnected = (placement: Placement): boolean => !('from' in placement || 'wireId' in placement);

/** Adds the node to the open flow, with the loop wire or the sub-flow that it needs. Returns whether that worked. */
function addNode(node: WorkflowNode, chosenPlacement?: Placement): boolean {
  const { flowId } = useView.getState();
  const placement = chosenPlacement ?? defaultPlacement(node);
  // A step that the user put at a point, with no wire to it, must stay there. That switches automatic layout off.
  const apply = chosenPlacement && isUnconnected(chosenPlacement) ? arrangeByHand : applyEdit;
  return apply((workflow) => {
    const withStep = addStep(workflow, node, placement, flowId);
    const withLoop = closeForEachLoop(withStep, node, placement);
    return ensureSubFlow(withLoop, node.id, flowId);
  });
}

/** Adds a step of this kind, and starts editing it. `preset` is the tool that an MCP step's wizard starts with. */
export function addKind(kind: KindName, placement?: Placement, preset?: ServerTool): void {
  const { role, title } = KINDS[kind];
  const isStartOrEnd = role === 'start' || role === 'end';
  const node = createNode(kind, { x: 0, y: 0 }, isStartOrEnd ? { label: title } : {});

  const before = currentWorkflow();
  if (!addNode(node, placement)) return;
  const after = currentWorkflow();
  revealNode(node.id, useView.getState().flowId);
  announce(`Added ${nodeOf(currentFlow(), node.id).name}`);

  if (holdsAction(node)) {
    // Cancelling the wizard removes the new step again.
    openDialog({ name: 'mcpStep', nodeId: node.id, preset, onCancel: () => undoEdit(before, after) });
  } else if (isStartOrEnd) {
    requestAnimationFrame(focusCanvas);
  } else {
    // What is typed next is meant for the step. On the canvas, each letter would run a command.
    focusInspector();
  }
}

/** Applies an edit that is visible on the canvas, so only its side effects need a notice. */
export const editOnCanvas = (message: string, edit: (workflow: Workflow) => Workflow): boolean =>
  applyAndNotify(message, edit, { isVisible: true });

export function connectSteps(ends: WireEnds): void {
  if (!applyEdit((workflow) => connect(workflow, ends, useView.getState().flowId))) return;
  const source = nodeOf(currentFlow(), ends.from);
  const target = nodeOf(currentFlow(), ends.to);
  announce(`Connected ${titleOf(source)} to ${titleOf(target)}`);
}

/**
 * Handles a double click or Enter on a step. It opens the step's MCP wizard, called workflow or sub-flow. For any other
 * step, it moves the focus to the inspector.
 */
export function editStep(nodeId: string): void {
  const node = nodeOf(currentFlow(), nodeId);
  const subFlowId = subFlowIdOf(node);
  const hasSubFlow = subFlowId !== undefined && findFlow(currentWorkflow(), subFlowId) !== undefined;
  const calledName = isWorkflowCall(node) ? node.data.workflow : undefined;
  // A read-only workflow came from a link, so the workflows that it calls are not files that can be opened.
  const canOpenCalled = !useDocument.getState().isReadOnly;
  select([nodeId]);
  if (holdsAction(node)) openDialog({ name: 'mcpStep', nodeId });
  else if (calledName && canOpenCalled) openCalled(calledName);
  else if (hasSubFlow) openFlow(subFlowId);
  else focusInspector();
}
