import type { StoreApi } from 'zustand';
import { centreOf, contains, grow, type Point, type Rect } from '../../workflow/geometry.ts';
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

/** The part of the flow that is on screen. */
export function visibleArea(): Rect {
  const { transform: [x, y, zoom] = [0, 0, 1], width = 0, height = 0 } = mounted?.store.getState() ?? {};
  return { x: -x / zoom, y: -y / zoom, width: width / zoom, height: height / zoom };
}

export function toFlowPoint({ clientX, clientY }: { clientX: number; clientY: number }): Point {
  return mounted?.instance.screenToFlowPosition({ x: clientX, y: clientY }) ?? { x: 0, y: 0 };
}

export function centreViewOn({ x, y }: Point, zoom = currentZoom()): void {
  const { width = 0, height = 0 } = mounted?.store.getState() ?? {};
  mounted?.instance.setViewport({ x: Math.round(width / 2 - x * zoom), y: Math.round(height / 2 - y * zoom), zoom });
}

export function zoomBy(factor: number): void {
  centreViewOn(centreOf(visibleArea()), Math.min(ZOOM.max, Math.max(ZOOM.min, currentZoom() * factor)));
}

export const resetZoom = (): void => centreViewOn(centreOf(visibleArea()), 1);

function zoomToFit({ width, height }: Rect): number {
  const { width: viewWidth = 0, height: viewHeight = 0 } = mounted?.store.getState() ?? {};
  return Math.max(ZOOM.min, Math.min(1, (viewWidth - 2 * MARGIN) / width, (viewHeight - 2 * MARGIN) / height));
}

export function fitAll(): void {
  const { bounds } = sceneOf(currentFlow());
  centreViewOn(centreOf(bounds), zoomToFit(bounds));
}

/** Fits the whole flow if its titles stay readable. Otherwise shows its start: of a small flow, as much as is legible. */
export function showBeginning(): void {
  const flow = currentFlow();
  const { bounds, boxes } = sceneOf(flow);
  const isSmall = flow.nodes.filter(isStep).length <= MAX_STEPS_TO_FIT;
  if (zoomToFit(bounds) >= (isSmall ? ZOOM.legible : ZOOM.far)) {
    fitAll();
    return;
  }
  const first = flow.nodes.find(isStart) ?? flow.nodes[0];
  const { x, y } = boxes.get(first?.id ?? '')?.rect ?? bounds;
  const { width = 0, height = 0 } = mounted?.store.getState() ?? {};
  const zoom = isSmall ? ZOOM.legible : ZOOM.working;
  const viewWidth = width / zoom;
  const viewHeight = height / zoom;
  const fitsVertically = bounds.height < viewHeight - 2 * MARGIN;
  const top = fitsVertically ? centreOf(bounds).y - viewHeight / 2 : Math.max(bounds.y - MARGIN, y - viewHeight / 2);
  centreViewOn({ x: x - MARGIN + viewWidth / 2, y: top + viewHeight / 2 }, zoom);
}

/** Moves the view only as far as it must. */
export function bringIntoView(rect: Rect): void {
  const area = visibleArea();
  const isTooSmall = currentZoom() < ZOOM.far / 2;
  const isFarAway = !contains(grow(area, area.width / 2), centreOf(rect));
  if (isTooSmall || isFarAway) centreViewOn(centreOf(rect), Math.max(currentZoom(), ZOOM.working));
  else panTo(rect);
}

function panTo(rect: Rect): void {
  const area = visibleArea();
  const wanted = grow({ ...rect, height: rect.height + BOTTOM_OVERLAY_HEIGHT / currentZoom() }, MARGIN / 2);
  function overshoot(axis: 'x' | 'y', size: 'width' | 'height'): number {
    const pastStart = wanted[axis] - area[axis];
    const pastEnd = wanted[axis] + wanted[size] - area[axis] - area[size];
    return Math.min(pastStart, Math.max(0, pastEnd));
  }
  const dx = overshoot('x', 'width');
  const dy = overshoot('y', 'height');
  if (dx || dy) centreViewOn({ x: centreOf(area).x + dx, y: centreOf(area).y + dy });
}

/** When the inspector or a panel opens over the selected step, or over a flow that was all in view, shows it again. */
export function keepInView(store: ViewportStore): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  return store.subscribe(({ width, transform }, before) => {
    if (transform !== before.transform) clearTimeout(timer);
    if (width >= before.width) return;
    const { selectedNodes, selectedWires } = useView.getState();
    const [id = ''] = selectedNodes;
    const { boxes, bounds } = sceneOf(currentFlow());
    const rect = selectedNodes.size === 1 ? boxes.get(id)?.rect : undefined;
    const area = visibleArea();
    const covered = { ...area, x: area.x + area.width, width: (before.width - width) / transform[2] };
    const isPartlyCovered =
      contains(area, bounds) && contains(covered, { x: bounds.x + bounds.width, y: bounds.y + bounds.height });
    if (isPartlyCovered && selectedNodes.size + selectedWires.size === 0 && zoomToFit(bounds) >= ZOOM.legible) fitAll();
    if (!rect || !contains(covered, centreOf(rect))) return;
    // Wait, because the card must stay under the pointer for the rest of a double click.
    timer = setTimeout(() => useView.getState().selectedNodes.has(id) && panTo(rect), DOUBLE_CLICK_MS);
  });
}
