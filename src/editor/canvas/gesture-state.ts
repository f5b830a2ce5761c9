import { create } from 'zustand';
import type { Point, Rect } from '../../workflow/geometry.ts';
import type { Box } from '../scene/scene.ts';

/** A drag or resize in progress. The document changes only once, when it ends. */
export interface Gesture {
  drag?: { ids: ReadonlySet<string>; by: Point; guideX?: number; guideY?: number };
  resize?: { id: string; rect: Rect };
  /** The wire that a dropped step would be inserted on. */
  dropWireId?: string;
  /** Nothing was selected until this drag began. */
  selectedByDrag?: boolean;
}

export const useGesture = create<Gesture>(() => ({}));

/** The card under the pointer. */
export const usePointer = create<{ nodeId?: string }>(() => ({}));

/** The `true` makes Zustand replace the whole state, which it would otherwise merge. */
export const endGesture = (): void => useGesture.setState({}, true);

/** Where a box is drawn, including any drag or resize in progress. */
export function liveRect({ id, rect }: Box): Rect {
  const { drag, resize } = useGesture.getState();
  if (resize?.id === id) return resize.rect;
  return drag?.ids.has(id) ? { ...rect, x: rect.x + drag.by.x, y: rect.y + drag.by.y } : rect;
}
