import { create } from 'zustand';
import { boundsOf, contains, grow, overlaps, type Rect } from '../../workflow/geometry.ts';
import type { Box, Link, Scene } from '../scene/scene.ts';
import { liveRect } from './gesture-state.ts';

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

export function buildStage(scene: Scene, visible: Rect, zoom: number, selected: ReadonlySet<string>): Stage {
  const all = [...scene.boxes.values()];
  const area = grow(visible, MARGIN_PX / zoom);
  if (all.length <= ALWAYS_DRAWN) return { scene, area, zoom, overview: false, boxes: all, links: scene.links };

  const near = all.filter((box) => overlaps(liveRect(box), area));
  if (near.length > MAX_CARDS) {
    const boxes = near.filter(({ id }) => selected.has(id)).slice(0, MAX_CARDS);
    return { scene, area: grow(area, MARGIN_PX / zoom), zoom, overview: true, boxes, links: [] };
  }
  const links = scene.links.filter(({ from, to }) =>
    overlaps(boundsOf([liveRect(from), liveRect(to)]), area, DETOUR_MARGIN),
  );
  // React Flow draws a wire only when it has both ends.
  const needed = new Set([...near, ...links.flatMap(({ from, to }) => [from, to])]);
  return { scene, area, zoom, overview: false, boxes: all.filter((box) => needed.has(box)), links };
}
