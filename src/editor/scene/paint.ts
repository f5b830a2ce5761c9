import { CARD, grow, overlaps, type Rect } from '../../workflow/geometry.ts';
import { isDecor, isGroup, isNote, type WorkflowNode } from '../../workflow/node.ts';
import { excerpt, groupBy } from '../../workflow/values.ts';
import { appearanceOf } from '../kinds/entries.ts';
import type { StepProgress } from '../store/overlay.ts';
import { cardTitle } from './card-title.ts';
import type { Box, Scene } from './scene.ts';

const MIN_SCALE_FOR_TITLES = 0.2;
const LETTER_WIDTH = 20;

/** `blocks` is for the minimap. `full` adds wires and titles. */
type Detail = 'blocks' | 'full';

/** The value of a CSS variable in the current theme. */
export const tokenValue = (name: string): string => getComputedStyle(document.documentElement).getPropertyValue(name);

function opacityOf(node: WorkflowNode, detail: Detail): number {
  if (isGroup(node)) return 0.12;
  if (isNote(node)) return 0.3;
  return detail === 'full' ? 1 : 0.7;
}

type StepStatuses = ReadonlyMap<string, StepProgress>;

/** While a run is shown, a step has the colour of its status in place of that of its kind. */
function colourOf(node: WorkflowNode, steps: StepStatuses | undefined): string {
  if (!steps || isDecor(node)) return appearanceOf(node.type).hue;
  // A step that the run has not reached has no status, and looks like a skipped one.
  return STATUS_COLOURS[steps.get(node.id) ?? 'skipped'];
}

/** Paints an area of the scene as flat shapes, at `scale` CSS pixels to the unit. */
export function paintScene(
  canvas: HTMLCanvasElement,
  scene: Scene,
  area: Rect,
  scale: number,
  detail: Detail,
  steps?: StepStatuses,
): void {
  const pixelsPerUnit = scale * devicePixelRatio;
  canvas.width = Math.ceil(area.width * pixelsPerUnit);
  canvas.height = Math.ceil(area.height * pixelsPerUnit);
  const context = canvas.getContext('2d');
  if (!context) return;
  context.setTransform(pixelsPerUnit, 0, 0, pixelsPerUnit, -area.x * pixelsPerUnit, -area.y * pixelsPerUnit);

  const boxes = [...scene.boxes.values()].filter(({ rect }) => overlaps(rect, area));
  if (detail === 'full') paintWires(context, scene, 1 / pixelsPerUnit);
  paintBoxes(context, boxes, detail, steps);
  // Twice the scale gives the minimap rings that are half as thick.
  if (steps) ringSteps(context, boxes, steps, detail === 'full' ? scale : scale * 2);
  if (detail === 'full' && scale >= MIN_SCALE_FOR_TITLES) paintTitles(context, boxes);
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

function paintBoxes(context: CanvasRenderingContext2D, boxes: Box[], detail: Detail, steps?: StepStatuses): void {
  for (const [colour, ofColour] of groupBy(boxes, ({ node }) => colourOf(node, steps))) {
    context.fillStyle = tokenValue(colour);
    for (const { node, rect } of ofColour) {
      context.globalAlpha = opacityOf(node, detail);
      context.fillRect(rect.x, rect.y, rect.width, rect.height);
    }
  }
}

function paintTitles(context: CanvasRenderingContext2D, boxes: Box[]): void {
  context.globalAlpha = 1;
  context.font = `600 34px ${tokenValue('--font')}`;
  const colourOnCard = tokenValue('--surface');
  const colourOnCanvas = tokenValue('--text');
  for (const { node, rect } of boxes) {
    const lettersThatFit = Math.floor(rect.width / LETTER_WIDTH);
    const title = excerpt(cardTitle(node), lettersThatFit);
    context.fillStyle = isDecor(node) ? colourOnCanvas : colourOnCard;
    context.fillText(title, rect.x + 8, rect.y + 32, rect.width - 16);
  }
}

const STATUS_COLOURS: Record<StepProgress, string> = {
  done: '--success',
  reliable: '--success',
  covered: '--success',
  current: '--accent',
  asked: '--accent',
  partly: '--warning',
  missed: '--warning',
  interrupted: '--warning',
  failed: '--danger',
  unreliable: '--danger',
  skipped: '--wire',
};

/** Draws a ring around each step that is neither successful nor skipped. It is equally thick on screen at any zoom. */
function ringSteps(context: CanvasRenderingContext2D, boxes: Box[], steps: StepStatuses, scale: number): void {
  context.globalAlpha = 1;
  context.lineWidth = 3 / scale;
  for (const { id, rect } of boxes) {
    const colour = STATUS_COLOURS[steps.get(id) ?? 'skipped'];
    if (colour === STATUS_COLOURS.done || colour === STATUS_COLOURS.skipped) continue;
    context.strokeStyle = tokenValue(colour);
    const { x, y, width, height } = grow(rect, context.lineWidth);
    context.strokeRect(x, y, width, height);
  }
}
