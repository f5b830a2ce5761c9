import { CARD, grow, overlaps, type Rect } from '../../workflow/geometry.ts';
import { isDecor, isGroup, isNote, type WorkflowNode } from '../../workflow/node.ts';
import { excerpt, groupBy } from '../../workflow/values.ts';
import { appearanceOf } from '../kinds/entries.ts';
import type { StepProgress } from '../store/overlay.ts';
import { cardTitle } from './card-title.ts';
import type { Box, Scene } from './scene.ts';

const MIN_SCALE_FOR_TITLES = 0.2;
/** A title is large, because the scene is painted only when it is zoomed far out. */
const TITLE = { fontSize: 34, letterWidth: 20, margin: 8, baseline: 32 };

/** `blocks` is for the minimap. `full` adds wires and titles. */
type DetailLevel = 'blocks' | 'full';

/** These are in CSS pixels, so a ring is equally thick on screen at any zoom. */
const RING_WIDTHS: Record<DetailLevel, number> = { blocks: 1.5, full: 3 };

/** The value of a CSS variable in the current theme. */
export const tokenValue = (name: string): string => getComputedStyle(document.documentElement).getPropertyValue(name);

function opacityOf(node: WorkflowNode, detail: DetailLevel): number {
  if (isGroup(node)) return 0.12;
  if (isNote(node)) return 0.3;
  return detail === 'full' ? 1 : 0.7;
}

type StepStatuses = ReadonlyMap<string, StepProgress>;

/** A step that the run has not reached has no status, and looks like a skipped one. */
const statusColourOf = (id: string, statuses: StepStatuses): string => STATUS_COLOURS[statuses.get(id) ?? 'skipped'];

/** While a run is shown, a step has the colour of its status in place of that of its kind. */
function colourOf(node: WorkflowNode, statuses: StepStatuses | undefined): string {
  if (!statuses || isDecor(node)) return appearanceOf(node.type).hue;
  return statusColourOf(node.id, statuses);
}

/** Paints an area of the scene as flat shapes, at `scale` CSS pixels to the unit. */
export function paintScene(
  canvas: HTMLCanvasElement,
  scene: Scene,
  area: Rect,
  scale: number,
  detail: DetailLevel,
  statuses?: StepStatuses,
): void {
  const pixelsPerUnit = scale * devicePixelRatio;
  canvas.width = Math.ceil(area.width * pixelsPerUnit);
  canvas.height = Math.ceil(area.height * pixelsPerUnit);
  const context = canvas.getContext('2d');
  if (!context) return;
  context.setTransform(pixelsPerUnit, 0, 0, pixelsPerUnit, -area.x * pixelsPerUnit, -area.y * pixelsPerUnit);

  const boxes = [...scene.boxes.values()].filter(({ rect }) => overlaps(rect, area));
  const isFull = detail === 'full';
  const devicePixel = 1 / pixelsPerUnit;
  if (isFull) paintWires(context, scene, devicePixel);
  paintBoxes(context, boxes, detail, statuses);
  if (statuses) paintRings(context, boxes, statuses, RING_WIDTHS[detail] / scale);
  if (isFull && scale >= MIN_SCALE_FOR_TITLES) paintTitles(context, boxes);
}

/** The wires are straight lines, since routing them all would take too long. */
function paintWires(context: CanvasRenderingContext2D, { links }: Scene, lineWidth: number): void {
  context.strokeStyle = tokenValue('--wire');
  context.lineWidth = lineWidth;
  context.beginPath();
  for (const { from, to, portOffset } of links) {
    context.moveTo(from.rect.x + from.rect.width, from.rect.y + portOffset);
    context.lineTo(to.rect.x, to.rect.y + CARD.head / 2);
  }
  context.stroke();
}

function paintBoxes(
  context: CanvasRenderingContext2D,
  boxes: Box[],
  detail: DetailLevel,
  statuses?: StepStatuses,
): void {
  for (const [colour, boxesOfColour] of groupBy(boxes, ({ node }) => colourOf(node, statuses))) {
    context.fillStyle = tokenValue(colour);
    for (const { node, rect } of boxesOfColour) {
      context.globalAlpha = opacityOf(node, detail);
      context.fillRect(rect.x, rect.y, rect.width, rect.height);
    }
  }
}

function paintTitles(context: CanvasRenderingContext2D, boxes: Box[]): void {
  context.globalAlpha = 1;
  context.font = `600 ${TITLE.fontSize}px ${tokenValue('--font')}`;
  const colourOnCard = tokenValue('--surface');
  const colourOnCanvas = tokenValue('--text');
  for (const { node, rect } of boxes) {
    const lettersThatFit = Math.floor(rect.width / TITLE.letterWidth);
    const title = excerpt(cardTitle(node), lettersThatFit);
    context.fillStyle = isDecor(node) ? colourOnCanvas : colourOnCard;
    context.fillText(title, rect.x + TITLE.margin, rect.y + TITLE.baseline, rect.width - 2 * TITLE.margin);
  }
}

const STATUS_COLOURS: Record<StepProgress, string> = {
  done: '--success',
  reliable: '--success',
  covered: '--success',
  current: '--accent',
  upNext: '--accent',
  partly: '--warning',
  missed: '--warning',
  interrupted: '--warning',
  failed: '--danger',
  unreliable: '--danger',
  skipped: '--wire',
};

/** Steps that went well or were skipped need no attention, so they get no ring. */
const COLOURS_WITHOUT_RING = new Set([STATUS_COLOURS.done, STATUS_COLOURS.skipped]);

function paintRings(context: CanvasRenderingContext2D, boxes: Box[], statuses: StepStatuses, lineWidth: number): void {
  context.globalAlpha = 1;
  context.lineWidth = lineWidth;
  for (const { id, rect } of boxes) {
    const colour = statusColourOf(id, statuses);
    if (COLOURS_WITHOUT_RING.has(colour)) continue;
    context.strokeStyle = tokenValue(colour);
    const { x, y, width, height } = grow(rect, context.lineWidth);
    context.strokeRect(x, y, width, height);
  }
}
