import { overlaps, type Rect } from '../../workflow/geometry.ts';

const BAND_HEIGHT = 256;
// A file can hold any coordinates; past this many bands it is quicker to look at everything.
const MAX_BANDS = 64;

export type RectIndex = (area: Rect) => Rect[];

/** Finds the rectangles that touch an area, through horizontal bands. One may be listed twice. */
export function indexRects(rects: Rect[]): RectIndex {
  const bandsOf = ({ y, height }: Rect): number[] | undefined => {
    const first = Math.floor(y / BAND_HEIGHT);
    const length = Math.floor((y + height) / BAND_HEIGHT) - first + 1;
    return length > MAX_BANDS ? undefined : Array.from({ length }, (_, index) => first + index);
  };
  const bands = new Map<number, Rect[]>();
  for (const rect of rects) {
    for (const band of bandsOf(rect) ?? []) {
      if (!bands.has(band)) bands.set(band, []);
      bands.get(band)?.push(rect);
    }
  }
  return (area) => {
    const lists = bandsOf(area)?.map((band) => bands.get(band) ?? []) ?? [rects];
    return lists.flatMap((list) => list.filter((rect) => overlaps(rect, area)));
  };
}
