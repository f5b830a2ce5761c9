import { create } from 'zustand';
import { boundsOf, encloses, grow, overlaps, type Rect } from '../../workflow/geometry.ts';
import { segmentsOf } from '../scene/route.ts';
import { type Box, inRoutingOrder, type Link, routeOf, type Scene } from '../scene/scene.ts';
import { liveRect, useGesture } from './gesture-state.ts';

// Up to this many nodes, drawing them all is as cheap as finding the visible ones.
const MAX_NODES_DRAWN_WHOLE = 60;
/** With more nodes than this near the screen, the overview is shown in place of their cards. */
const MAX_CARDS = 160;
/** How far beyond the screen the drawn part reaches, so that it need not be built again on every move. */
const MARGIN_PX = 200;
/** How far a wire may run outside the area between its two cards. */
const DETOUR_MARGIN = 80;
/** After zooming in by more than this factor, the drawn part holds far more than is in view. */
const MAX_ZOOM_IN = 1.4;

/** What is handed to React Flow: the part of the scene around the screen. */
export interface DrawnPart {
  scene: Scene;
  area: Rect;
  zoom: number;
  /** Too much is in view for cards: the scene is painted flat, and only the selection gets cards. */
  overview: boolean;
  boxes: Box[];
  links: Link[];
}

export const useDrawnPart = create<{ drawnPart?: DrawnPart }>(() => ({}));

/** Whether the drawn part can be reused after the view has moved. */
export function stillCovers({ area, zoom }: DrawnPart, visible: Rect, currentZoom: number): boolean {
  return currentZoom < zoom * MAX_ZOOM_IN && encloses(area, visible);
}

/** Whether a wire's route crosses or lies in a rectangle. */
export function passesThrough(scene: Scene, link: Link, rect: Rect): boolean {
  return segmentsOf(routeOf(scene, link)).some((segment) => overlaps(segment, rect));
}

/** The wires that start or end at one of the `near` cards, and any others that pass through `area`. */
function linksToDraw(scene: Scene, near: ReadonlySet<Box>, area: Rect): Link[] {
  const candidates = scene.linkIndex.within(area).map(({ link }) => link);
  // A wire is routed when its route is first needed, and avoids the wires that were routed before it.
  candidates.sort(inRoutingOrder);
  return candidates.filter((link) => near.has(link.from) || near.has(link.to) || passesThrough(scene, link, area));
}

/** The index has each card's place from before a drag. To find the dragged cards, also search where they were. */
function areaToSearch(area: Rect): Rect {
  const { drag } = useGesture.getState();
  if (!drag) return area;
  return boundsOf([area, { ...area, x: area.x - drag.by.x, y: area.y - drag.by.y }]);
}

/** Chooses what to draw: all of a small flow, the part near the screen, or an overview if that part is too large. */
export function chooseDrawnPart(scene: Scene, visible: Rect, zoom: number, selected: ReadonlySet<string>): DrawnPart {
  const margin = MARGIN_PX / zoom;
  const area = grow(visible, margin);
  if (scene.boxes.size <= MAX_NODES_DRAWN_WHOLE) {
    return { scene, area, zoom, overview: false, boxes: [...scene.boxes.values()], links: scene.links };
  }

  const searchedArea = areaToSearch(area);
  const near = scene.boxIndex.within(searchedArea).filter((box) => overlaps(liveRect(box), area));
  if (near.length > MAX_CARDS) {
    // Only the selected nodes get cards, and the rest is painted as a picture. Its margin is doubled because more area
    // adds no elements, and panning past the edge has the whole picture painted again.
    const boxes = near.filter(({ id }) => selected.has(id)).slice(0, MAX_CARDS);
    return { scene, area: grow(area, margin), zoom, overview: true, boxes, links: [] };
  }

  const areaWithDetours = grow(searchedArea, DETOUR_MARGIN);
  const links = linksToDraw(scene, new Set(near), areaWithDetours);
  // React Flow draws a wire only when it has both ends.
  const needed = new Set([...near, ...links.flatMap(({ from, to }) => [from, to])]);
  // Later cards are drawn over earlier ones, so they keep the order of the file.
  const boxes = [...needed].sort((a, b) => a.index - b.index);
  return { scene, area, zoom, overview: false, boxes, links };
}
