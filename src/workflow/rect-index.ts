import { overlaps, type Rect } from './geometry.ts';

const CELL_SIZE = 512;
/** A larger item is kept in one list, which every search reads. */
const MAX_CELLS_OF_ITEM = 16;
/** In a larger area, it is quicker to look at every item. A file can hold any coordinates. */
const MAX_CELLS_OF_AREA = 1024;
/** Cells are numbered row by row, as in a grid of this width. */
const CELLS_IN_A_ROW = 4096;

/** The keys of the cells that a rectangle touches. Distant cells may share a key. */
function cellKeysOf({ x, y, width, height }: Rect, maxCells: number): number[] | 'tooMany' {
  const [left, top] = [Math.floor(x / CELL_SIZE), Math.floor(y / CELL_SIZE)];
  const columns = Math.floor((x + width) / CELL_SIZE) - left + 1;
  const rows = Math.floor((y + height) / CELL_SIZE) - top + 1;
  const count = columns * rows;
  // An infinite coordinate makes the count NaN.
  if (Number.isNaN(count) || count > maxCells) return 'tooMany';
  const keys: number[] = [];
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) keys.push((top + row) * CELLS_IN_A_ROW + left + column);
  }
  return keys;
}

/** Finds the items that touch an area, through a grid. */
export class RectIndex<Item extends { rect: Rect }> {
  private readonly all: Item[] = [];
  private readonly oversized: Item[] = [];
  private readonly cells = new Map<number, Item[]>();

  constructor(items: Item[] = []) {
    for (const item of items) this.add(item);
  }

  add(item: Item): void {
    this.all.push(item);
    const keys = cellKeysOf(item.rect, MAX_CELLS_OF_ITEM);
    if (keys === 'tooMany') {
      this.oversized.push(item);
      return;
    }
    for (const key of keys) {
      if (!this.cells.has(key)) this.cells.set(key, []);
      this.cells.get(key)?.push(item);
    }
  }

  /** The items that overlap the area, even in part. */
  within(area: Rect): Item[] {
    const keys = cellKeysOf(area, MAX_CELLS_OF_AREA);
    const lists = keys === 'tooMany' ? [this.all] : keys.map((key) => this.cells.get(key) ?? []);
    const found = new Set<Item>();
    for (const list of [...lists, this.oversized]) {
      for (const item of list) if (overlaps(item.rect, area)) found.add(item);
    }
    return [...found];
  }
}
