import type { StoreApi } from 'zustand';
import { centreOf, contains, encloses, grow, type Point, type Rect, type Size } from '../../workflow/geometry.ts';
import { isStart, isStep } from '../../workflow/node.ts';
import { currentFlow, useView } from '../store/view.ts';
import { sceneOf } from './scene.ts';

type ViewportStore = Pick<
  StoreApi<{ transform: [number, number, number]; width: number; height: number }>,
  'getState' | 'subscribe'
>;

interface ViewportControls {
  screenToFlowPosition(point: Point): Point;
  setViewport(viewport: Point & { zoom: number }): void;
}

/** Below `far`, a card's small text cannot be read. Below `legible`, its title cannot either. */
export const ZOOM = { min: 0.01, max: 2, legible: 0.4, far: 0.6, working: 0.9 } as const;
const MARGIN = 48;
/** A canvas that is narrower than this cannot spare the usual margin at its sides. */
const NARROW_CANVAS = { width: 480, margin: 20 };
/** The minimap, the zoom buttons and the notices cover this many pixels at the bottom of the canvas. */
const BOTTOM_OVERLAY_HEIGHT = 120;
const MAX_STEPS_TO_FIT = 25;
const DOUBLE_CLICK_MS = 350;

let mounted: { store: ViewportStore; instance: ViewportControls } | undefined;

/** Lets commands move the view without knowing React Flow. */
export function attachCamera(store: ViewportStore, instance: ViewportControls): () => void {
  mounted = { store, instance };
  return () => {
    mounted = undefined;
  };
}

const currentZoom = (): number => mounted?.store.getState().transform[2] ?? 1;

/** In pixels. */
function canvasSize(): Size {
  const { width = 0, height = 0 } = mounted?.store.getState() ?? {};
  return { width, height };
}

/** The part of the flow that is on screen. */
export function visibleArea(): Rect {
  const [x, y, zoom] = mounted?.store.getState().transform ?? [0, 0, 1];
  const { width, height } = canvasSize();
  return { x: -x / zoom, y: -y / zoom, width: width / zoom, height: height / zoom };
}

export function toFlowPoint({ clientX, clientY }: { clientX: number; clientY: number }): Point {
  return mounted?.instance.screenToFlowPosition({ x: clientX, y: clientY }) ?? { x: 0, y: 0 };
}

export function centreViewOn({ x, y }: Point, zoom = currentZoom()): void {
  const { width, height } = canvasSize();
  mounted?.instance.setViewport({ x: Math.round(width / 2 - x * zoom), y: Math.round(height / 2 - y * zoom), zoom });
}

export function zoomBy(factor: number): void {
  centreViewOn(centreOf(visibleArea()), Math.min(ZOOM.max, Math.max(ZOOM.min, currentZoom() * factor)));
}

export const resetZoom = (): void => centreViewOn(centreOf(visibleArea()), 1);

function widthInsideMargins(canvasWidth: number): number {
  const margin = canvasWidth < NARROW_CANVAS.width ? NARROW_CANVAS.margin : MARGIN;
  return canvasWidth - 2 * margin;
}

/** The width of the widest flow whose titles can be read when all of it is shown on such a canvas. */
export const widestLegibleFlow = (canvasWidth: number): number => widthInsideMargins(canvasWidth) / ZOOM.legible;

/** The zoom at which the rectangle fills the canvas inside its margins. It is never more than 100%. */
function zoomToFit(rect: Rect): number {
  const canvas = canvasSize();
  const toFitWidth = widthInsideMargins(canvas.width) / rect.width;
  const toFitHeight = (canvas.height - 2 * MARGIN) / rect.height;
  return Math.max(ZOOM.min, Math.min(1, toFitWidth, toFitHeight));
}

export function fitAll(): void {
  const { bounds } = sceneOf(currentFlow());
  centreViewOn(centreOf(bounds), zoomToFit(bounds));
}

/** The lowest zoom at which a flow is shown whole, and the zoom at which its start is shown otherwise. */
function openingZooms(stepCount: number): { lowestForWhole: number; forStart: number } {
  // Most of a small flow can be in view, which is worth more than the cards' small text.
  if (stepCount <= MAX_STEPS_TO_FIT) return { lowestForWhole: ZOOM.legible, forStart: ZOOM.legible };
  // Little of a large flow is in view at any readable zoom, so its start is shown at a size to work at.
  return { lowestForWhole: ZOOM.far, forStart: ZOOM.working };
}

/** Fits the whole flow if it stays readable, or else shows its start. */
export function showBeginning(): void {
  const flow = currentFlow();
  const { bounds, boxes } = sceneOf(flow);
  const zooms = openingZooms(flow.nodes.filter(isStep).length);
  if (zoomToFit(bounds) >= zooms.lowestForWhole) {
    fitAll();
    return;
  }
  const first = flow.nodes.find(isStart) ?? flow.nodes[0];
  const firstRect = boxes.get(first?.id ?? '')?.rect ?? bounds;
  showFromCard(firstRect, bounds, zooms.forStart);
}

/** Shows a card at the left of the view, with as much of the flow as fits. Along an axis where all fits, it is centred. */
function showFromCard(card: Rect, bounds: Rect, zoom: number): void {
  const viewWidth = canvasSize().width / zoom;
  const viewHeight = canvasSize().height / zoom;
  // Half a margin on each side is enough, since showing all of the flow matters more than the space around it.
  const withMargin = grow(bounds, MARGIN / 2);

  const fitsHorizontally = withMargin.width < viewWidth;
  const centreWithCardAtLeft = card.x - MARGIN + viewWidth / 2;
  const x = fitsHorizontally ? centreOf(bounds).x : centreWithCardAtLeft;

  const fitsVertically = withMargin.height < viewHeight;
  const centreWithFlowAtTop = bounds.y - MARGIN + viewHeight / 2;
  // Centre on the card, unless that would leave empty space above the flow.
  const y = fitsVertically ? centreOf(bounds).y : Math.max(centreWithFlowAtTop, card.y);
  centreViewOn({ x, y }, zoom);
}

/**
 * Pans just far enough to show the rectangle. If it is far away, or the view is zoomed far out, centres it at a
 * readable zoom instead.
 */
export function bringIntoView(rect: Rect): void {
  const area = visibleArea();
  const isTooSmall = currentZoom() < ZOOM.far / 2;
  const isFarAway = !contains(grow(area, area.width / 2), centreOf(rect));
  if (isTooSmall || isFarAway) centreViewOn(centreOf(rect), Math.max(currentZoom(), ZOOM.working));
  else panTo(rect);
}

/** Moves the view as little as possible to show the rectangle above the controls at the bottom of the canvas. */
function panTo(rect: Rect): void {
  const area = visibleArea();
  const withRoomBelow = { ...rect, height: rect.height + BOTTOM_OVERLAY_HEIGHT / currentZoom() };
  const wanted = grow(withRoomBelow, MARGIN / 2);
  /** How far the view must move along this axis. If both ends do not fit, the start is shown. */
  function overshoot(axis: 'x' | 'y', size: 'width' | 'height'): number {
    const pastStart = wanted[axis] - area[axis];
    const pastEnd = wanted[axis] + wanted[size] - area[axis] - area[size];
    // `pastStart` is negative if the start is cut off, and `pastEnd` is positive if the end is. If neither end is cut
    // off, the result is 0.
    return Math.min(pastStart, Math.max(0, pastEnd));
  }
  const dx = overshoot('x', 'width');
  const dy = overshoot('y', 'height');
  if (dx || dy) centreViewOn({ x: centreOf(area).x + dx, y: centreOf(area).y + dy });
}

/** The selected node, if exactly one is selected. */
function onlySelectedNode(): { id: string; rect: Rect } | undefined {
  const [id, ...others] = useView.getState().selectedNodes;
  if (id === undefined || others.length > 0) return undefined;
  const rect = sceneOf(currentFlow()).boxes.get(id)?.rect;
  return rect && { id, rect };
}

/** The part of the flow that has just gone out of view, because the canvas lost this many pixels on its right. */
function areaLostOnRight(lostWidth: number): Rect {
  const area = visibleArea();
  return { ...area, x: area.x + area.width, width: lostWidth / currentZoom() };
}

/** Whether the flow was all in view at the canvas's earlier width, is cut off now, and would be legible if fitted. */
function shouldFitAgain(earlierWidth: number): boolean {
  const { selectedNodes, selectedWires, front } = useView.getState();
  // The user is pointing at what opened the inspector, so the view must not jump.
  const isInspectorOpening = front === 'inspector' && selectedNodes.size + selectedWires.size > 0;
  if (isInspectorOpening) return false;

  const { bounds } = sceneOf(currentFlow());
  const area = visibleArea();
  const earlierArea = { ...area, width: earlierWidth / currentZoom() };
  const isCutOff = encloses(earlierArea, bounds) && !encloses(area, bounds);
  return isCutOff && zoomToFit(bounds) >= ZOOM.legible;
}

/** If automatic layout has pushed part of a flow out of a view that showed all of it, fits it again. */
export function followLayout(earlierBounds: Rect): void {
  const { bounds } = sceneOf(currentFlow());
  const area = visibleArea();
  const isCutOff = encloses(area, earlierBounds) && !encloses(area, bounds);
  // While the user works on a step, the cards' small text must stay readable (`far`). Otherwise titles are enough.
  const minZoom = useView.getState().selectedNodes.size > 0 ? ZOOM.far : ZOOM.legible;
  if (isCutOff && zoomToFit(bounds) >= minZoom) fitAll();
}

/**
 * Opening the inspector or a panel narrows the canvas. If that hides the selected step, or part of a flow that was all
 * in view, this moves the view to show it again. It does so until the returned function is called.
 */
export function keepInView(store: ViewportStore): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  // The greatest width that the canvas has had since the view last moved. The inspector and then a panel can narrow it
  // in two steps, and what counts is whether the flow was all in view before both.
  let widestSinceMove = store.getState().width;

  function panToSelectionIfIn(hiddenArea: Rect): void {
    const selected = onlySelectedNode();
    if (!selected || !contains(hiddenArea, centreOf(selected.rect))) return;
    // Wait, because the card must stay under the pointer for the rest of a double click.
    timer = setTimeout(() => {
      if (useView.getState().selectedNodes.has(selected.id)) panTo(selected.rect);
    }, DOUBLE_CLICK_MS);
  }

  return store.subscribe(({ width, transform }, before) => {
    if (transform !== before.transform) {
      clearTimeout(timer);
      widestSinceMove = width;
    }
    if (width === before.width) return;
    widestSinceMove = Math.max(widestSinceMove, width);
    if (shouldFitAgain(widestSinceMove)) fitAll();
    else if (width < before.width) panToSelectionIfIn(areaLostOnRight(before.width - width));
  });
}
