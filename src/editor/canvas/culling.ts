import { create } from 'zustand';
import { boundsOf, contains, grow, overlaps, type Rect } from '../../workflow/geometry.ts';
import { segmentsOf } from '../scene/route.ts';
import { type Box, inRoutingOrder, type Link, routeOf, type Scene } from '../scene/scene.ts';
import { liveRect, useGesture } from './gesture-state.ts';

// Up to this many nodes, drawing them all is as cheap as finding the visible ones.
const ALWAYS_DRAWN = 60;
const MAX_CARDS = 160;
const MARGIN_PX = 200;
const DETOUR_MARGIN = 80;

/** What is handed to React Flow: the part of the scene around the screen. */
export interface Stage {
  scene: Scene;
  area: Rect;
  zoom: number;
  /** Too much is in view for cards: the scene is painted flat, and only the selection gets cards. */
  overview: boolean;
  boxes: Box[];
  links: Link[];
}

export const useStage = create<{ stage?: Stage }>(() => ({}));

/** Whether the stage can be reused after the view has moved. */
export function stillCovers({ area, zoom }: Stage, visible: Rect, currentZoom: number): boolean {
  const corner = { x: visible.x + visible.width, y: visible.y + visible.height };
  return currentZoom < zoom * 1.4 && contains(area, visible) && contains(area, corner);
}

/** The wires of the cards that are near the screen, and those that only pass by. */
function linksToDraw(scene: Scene, near: ReadonlySet<Box>, area: Rect): Link[] {
  const candidates = scene.linkIndex
    .within(area)
    .map(({ link }) => link)
    .sort(inRoutingOrder);
  const touchesArea = (link: Link): boolean =>
    segmentsOf(routeOf(scene, link)).some((segment) => overlaps(segment, area));
  return candidates.filter((link) => near.has(link.from) || near.has(link.to) || touchesArea(link));
}

export function buildStage(scene: Scene, visible: Rect, zoom: number, selected: ReadonlySet<string>): Stage {
  const area = grow(visible, MARGIN_PX / zoom);
  if (scene.boxes.size <= ALWAYS_DRAWN) {
    return { scene, area, zoom, overview: false, boxes: [...scene.boxes.values()], links: scene.links };
  }

  // The index knows where a card was before a drag, so the area is also searched as it lies from there.
  const { by } = useGesture.getState().drag ?? {};
  const searched = by ? boundsOf([area, { ...area, x: area.x - by.x, y: area.y - by.y }]) : area;
  const near = scene.boxIndex.within(searched).filter((box) => overlaps(liveRect(box), area));
  if (near.length > MAX_CARDS) {
    const boxes = near.filter(({ id }) => selected.has(id)).slice(0, MAX_CARDS);
    return { scene, area: grow(area, MARGIN_PX / zoom), zoom, overview: true, boxes, links: [] };
  }
  const links = linksToDraw(scene, new Set(near), grow(searched, DETOUR_MARGIN));
  // React Flow draws a wire only when it has both ends.
  const needed = new Set([...near, ...links.flatMap(({ from, to }) => [from, to])]);
  return { scene, area, zoom, overview: false, boxes: [...needed].sort((a, b) => a.index - b.index), links };
}
