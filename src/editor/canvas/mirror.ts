import type { Edge, Node, Transform } from 'reactflow';
import { INPUT_PORT } from '../../workflow/kinds/kind.ts';
import { isGroup, isNote } from '../../workflow/node.ts';
import { followLayout, visibleArea } from '../scene/camera.ts';
import { routeWire } from '../scene/route.ts';
import { type Box, captionOf, dropSceneIfRenamed, type Link, routeOf, sceneOf } from '../scene/scene.ts';
import { type DocumentState, useDocument } from '../store/document.ts';
import { useSettled } from '../store/settled.ts';
import { currentFlow, useView, type ViewState } from '../store/view.ts';
import { chooseDrawnPart, type DrawnPart, stillCovers, useDrawnPart } from './culling.ts';
import { type Gesture, liveRect, useGesture } from './gesture-state.ts';
import { type FlowStore, onViewChange } from './view-effects.tsx';
import type { WireData } from './Wire.tsx';

const GLIDE_MS = 400;
const NO_DATA = {};
const Z_INDEX = { group: -1, card: 0, selectedCard: 1 };
// A group's body lets the pointer through, so that the canvas can be panned inside it.
const GROUP_STYLE = { pointerEvents: 'none' } as const;

const widthStyles = new Map<number, { width: number }>();

/** Returns the same object each time for one width, because React Flow draws a node again if its style is a new one. */
function styleWithWidth(width: number): { width: number } {
  let style = widthStyles.get(width);
  if (!style) {
    style = { width };
    widthStyles.set(width, style);
  }
  return style;
}

function toNode(box: Box, selected: boolean): Node {
  const { x, y, width, height } = liveRect(box);
  const common = { id: box.id, position: { x, y }, width, height, selected, data: NO_DATA };
  if (isGroup(box.node)) return { ...common, type: 'group', zIndex: Z_INDEX.group, style: GROUP_STYLE };
  const zIndex = selected ? Z_INDEX.selectedCard : Z_INDEX.card;
  if (isNote(box.node)) return { ...common, type: 'note', zIndex };
  return { ...common, type: 'step', zIndex, style: styleWithWidth(width) };
}

function pathOf({ scene }: DrawnPart, link: Link): string {
  const [from, to] = [liveRect(link.from), liveRect(link.to)];
  // `liveRect` returns the box's own rectangle unless the box is being dragged or resized.
  const isAtRest = from === link.from.rect && to === link.to.rect;
  if (isAtRest) return routeOf(scene, link).path;
  // This runs on every frame of a drag, so until the drop a wire avoids only its own two cards.
  return routeWire(from, link.portOffset, to).path;
}

/**
 * Sorts the wires that have a caption last. They are then painted on top, and no plain wire is drawn over a caption.
 */
function captionsLast(a: WireData, b: WireData): number {
  return Number(captionOf(a.link) !== undefined) - Number(captionOf(b.link) !== undefined);
}

function toEdge(data: WireData, selected: boolean): Edge<WireData> {
  const { wire, from, to, port } = data.link;
  return {
    id: wire.id,
    type: 'wire',
    source: from.id,
    sourceHandle: port,
    target: to.id,
    targetHandle: INPUT_PORT,
    selected,
    // A drag from a port draws a new wire, so a wire's start can be moved only while the wire is selected.
    reconnectable: selected ? true : 'target',
    ariaLabel: `Wire from ${from.node.name} to ${to.node.name}`,
    data,
  };
}

/** Returns a function that hands a drawn part's cards and wires to React Flow. */
function createDrawFunction(store: FlowStore): (drawnPart: DrawnPart) => void {
  let drawnWires = new Map<Link, WireData>();

  /** React Flow draws a wire again whenever its data is a new object, so unchanged data is reused. */
  function dataOf(drawnPart: DrawnPart, link: Link): WireData {
    const path = pathOf(drawnPart, link);
    const drawn = drawnWires.get(link);
    return drawn?.path === path ? drawn : { path, link };
  }

  return (drawnPart) => {
    const { selectedNodes, selectedWires } = useView.getState();
    const { setNodes, setEdges } = store.getState();
    const wires = drawnPart.links.map((link) => dataOf(drawnPart, link));
    drawnWires = new Map(wires.map((data) => [data.link, data]));
    setNodes(drawnPart.boxes.map((box) => toNode(box, selectedNodes.has(box.id))));
    setEdges(wires.toSorted(captionsLast).map((data) => toEdge(data, selectedWires.has(data.link.wire.id))));
  };
}

/**
 * Returns a function that switches gliding on or off. While it is on, the styles move the cards smoothly to their new
 * places. It goes off by itself after a moment.
 */
function createGlideSwitch(store: FlowStore): (isGliding: boolean) => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  return function setGliding(isGliding) {
    clearTimeout(timer);
    store.getState().domNode?.toggleAttribute('data-gliding', isGliding);
    if (isGliding) timer = setTimeout(() => setGliding(false), GLIDE_MS);
  };
}

/**
 * Keeps React Flow's store showing the document, until the returned function is called.
 * It writes to that store directly: going through props would render the whole canvas on each pointer move.
 */
export function mirrorDocument(store: FlowStore): () => void {
  const draw = createDrawFunction(store);
  const setGliding = createGlideSwitch(store);

  function updateDrawnPart(): void {
    const [, , zoom] = store.getState().transform;
    const drawnPart = chooseDrawnPart(sceneOf(currentFlow()), visibleArea(), zoom, useView.getState().selectedNodes);
    const before = useDrawnPart.getState().drawnPart;
    useDrawnPart.setState({ drawnPart });
    // Only a flow that is drawn whole uses the scene's own list of wires. Moving the view then changes nothing to draw.
    const isSameWholeFlow = drawnPart.scene === before?.scene && drawnPart.links === before.links;
    if (!isSameWholeFlow) draw(drawnPart);
  }

  /** Draws the flow again if a change to the document has produced a new scene. Typing usually does not. */
  function followDocument({ cause, workflow }: DocumentState): void {
    const { drawnPart } = useDrawnPart.getState();
    if (!drawnPart || drawnPart.scene === sceneOf(currentFlow())) return;
    const isEditWithAutoLayout = cause !== 'open' && workflow.autoLayout === true;
    const boundsBeforeEdit = drawnPart.scene.bounds;
    setGliding(isEditWithAutoLayout);
    updateDrawnPart();
    if (isEditWithAutoLayout) followLayout(boundsBeforeEdit);
  }

  /**
   * A card updates its own text, but the wires' accessible names and the overview's titles come from the scene. This
   * rebuilds the scene after a rename, once typing pauses.
   */
  function followNames(): void {
    dropSceneIfRenamed(currentFlow());
    followDocument(useDocument.getState());
  }

  function followView(view: ViewState, before: ViewState): void {
    const { drawnPart } = useDrawnPart.getState();
    const showsOtherRevision = view.earlier !== before.earlier;
    const showsOtherFlow = view.flowId !== before.flowId || showsOtherRevision;
    const hasOtherSelection =
      view.selectedNodes !== before.selectedNodes || view.selectedWires !== before.selectedWires;
    if (!showsOtherFlow && !hasOtherSelection) return;
    // In the overview, the selection decides which cards exist.
    if (!drawnPart || showsOtherFlow || drawnPart.overview) updateDrawnPart();
    else draw(drawnPart);
  }

  function followGesture({ drag, resize }: Gesture, before: Gesture): void {
    const { drawnPart } = useDrawnPart.getState();
    const hasMoved = drag !== before.drag || resize !== before.resize;
    if (drawnPart && hasMoved) draw(drawnPart);
  }

  function followCamera([, , zoom]: Transform): void {
    const { drawnPart } = useDrawnPart.getState();
    if (drawnPart && !stillCovers(drawnPart, visibleArea(), zoom)) updateDrawnPart();
  }

  const subscriptions = [
    useDocument.subscribe(followDocument),
    useSettled.subscribe(followNames),
    useView.subscribe(followView),
    useGesture.subscribe(followGesture),
    onViewChange(store, followCamera),
  ];
  updateDrawnPart();
  return () => {
    for (const unsubscribe of subscriptions) unsubscribe();
    useDrawnPart.setState({ drawnPart: undefined });
  };
}
