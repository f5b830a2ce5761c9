import type { Edge, Node, useStoreApi } from 'reactflow';
import { INPUT_PORT } from '../../workflow/kinds/kind.ts';
import { isGroup, isNote } from '../../workflow/node.ts';
import { visibleArea } from '../scene/camera.ts';
import { routeWire } from '../scene/route.ts';
import { type Box, type Link, routeOf, sceneOf } from '../scene/scene.ts';
import { useDocument } from '../store/document.ts';
import { currentFlow, useView } from '../store/view.ts';
import { buildStage, type Stage, stillCovers, useStage } from './culling.ts';
import { liveRect, useGesture } from './gesture-state.ts';
import type { WireData } from './Wire.tsx';

export type FlowStore = ReturnType<typeof useStoreApi>;

const GLIDE_MS = 400;
const NO_DATA = {};
// A group's body lets the pointer through, so that the canvas can be panned inside it.
const GROUP_STYLE = { pointerEvents: 'none' } as const;

// React Flow draws a node again whenever its style is a new object.
const widthStyles = new Map<number, { width: number }>();
function styleOf(width: number): { width: number } | undefined {
  if (!widthStyles.has(width)) widthStyles.set(width, { width });
  return widthStyles.get(width);
}

function toNode(box: Box, selected: boolean): Node {
  const { x, y, width, height } = liveRect(box);
  const common = { id: box.id, position: { x, y }, width, height, selected, data: NO_DATA };
  if (isGroup(box.node)) return { ...common, type: 'group', zIndex: -1, style: GROUP_STYLE };
  const zIndex = selected ? 1 : 0;
  return isNote(box.node)
    ? { ...common, type: 'note', zIndex }
    : { ...common, type: 'step', zIndex, style: styleOf(width) };
}

function pathOf({ scene }: Stage, link: Link): string {
  const [from, to] = [liveRect(link.from), liveRect(link.to)];
  if (from === link.from.rect && to === link.to.rect) return routeOf(scene, link).path;
  // This runs on every frame of a drag, so until the drop a wire avoids only its own two cards.
  return routeWire(from, link.portOffset, to).path;
}

/**
 * Keeps React Flow's store showing the document, until the returned function is called.
 * It writes to that store directly: going through props would render the whole canvas on each pointer move.
 */
export function mirrorDocument(store: FlowStore): () => void {
  let wireData = new Map<string, WireData>();
  let glideTimer: ReturnType<typeof setTimeout> | undefined;

  function draw(stage: Stage): void {
    const { selectedNodes, selectedWires } = useView.getState();
    const previous = wireData;
    wireData = new Map();
    const edges = stage.links.map((link): Edge<WireData> => {
      const { wire, from, to, port } = link;
      const path = pathOf(stage, link);
      const old = previous.get(wire.id);
      const data = old?.path === path && old.link === link ? old : { path, link };
      const selected = selectedWires.has(wire.id);
      wireData.set(wire.id, data);
      return {
        id: wire.id,
        type: 'wire',
        source: from.id,
        sourceHandle: port,
        target: to.id,
        targetHandle: INPUT_PORT,
        selected,
        reconnectable: selected || 'target',
        ariaLabel: `Wire from ${from.node.name} to ${to.node.name}`,
        data,
      };
    });
    store.getState().setNodes(stage.boxes.map((box) => toNode(box, selectedNodes.has(box.id))));
    store.getState().setEdges(edges);
  }

  function rebuildStage(): void {
    const stage = buildStage(
      sceneOf(currentFlow()),
      visibleArea(),
      store.getState().transform[2],
      useView.getState().selectedNodes,
    );
    const before = useStage.getState().stage;
    useStage.setState({ stage });
    if (stage.links !== before?.links || stage.scene !== before.scene) draw(stage);
  }

  /** For a moment after automatic layout has run, the styles move the cards smoothly to their new places. */
  function setGliding(isGliding: boolean): void {
    clearTimeout(glideTimer);
    store.getState().domNode?.toggleAttribute('data-gliding', isGliding);
    if (isGliding) glideTimer = setTimeout(() => setGliding(false), GLIDE_MS);
  }

  function withStage(action: (stage: Stage) => void): void {
    const { stage } = useStage.getState();
    if (stage) action(stage);
  }

  const subscriptions = [
    useDocument.subscribe(({ cause, workflow }) =>
      withStage(({ scene }) => {
        if (scene === sceneOf(currentFlow())) return;
        setGliding(cause !== 'open' && workflow.autoLayout === true);
        rebuildStage();
      }),
    ),
    useView.subscribe((view, before) => {
      if (view.flowId !== before.flowId || view.earlier !== before.earlier) rebuildStage();
      else if (view.selectedNodes !== before.selectedNodes || view.selectedWires !== before.selectedWires) {
        withStage((stage) => (stage.overview ? rebuildStage() : draw(stage)));
      }
    }),
    useGesture.subscribe(({ drag, resize }, before) => {
      if (drag !== before.drag || resize !== before.resize) withStage(draw);
    }),
    store.subscribe(({ transform, width, height }, before) => {
      if (transform === before.transform && width === before.width && height === before.height) return;
      withStage((stage) => {
        if (!stillCovers(stage, visibleArea(), transform[2])) rebuildStage();
      });
    }),
  ];
  rebuildStage();
  return () => {
    for (const unsubscribe of subscriptions) unsubscribe();
    useStage.setState({ stage: undefined });
  };
}
