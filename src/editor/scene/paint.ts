import { CARD, grow, overlaps, portOffset, type Rect } from '../../workflow/geometry.ts';
import type { WorkflowNode } from '../../workflow/node.ts';
import { isDecor, isGroup, isNote } from '../../workflow/node.ts';
import { excerpt, groupBy } from '../../workflow/values.ts';
import { appearanceOf } from '../kinds/entries.ts';
import type { StepProgress } from '../store/overlay.ts';
import { cardTitle } from './card-title.ts';
import type { Scene } from './scene.ts';

const MIN_SCALE_FOR_TITLES = 0.2;

export const tokenValue = (name: string): string => getComputedStyle(document.documentElement).getPropertyValue(name);

function opacityOf(node: WorkflowNode, detail: 'blocks' | 'full'): number {
  if (isGroup(node)) return 0.12;
  if (isNote(node)) return 0.3;
  return detail === 'full' ? 1 : 0.7;
}

/** Paints an area of the scene as flat shapes, at `scale` CSS pixels to the unit. */
export function paintScene(
  canvas: HTMLCanvasElement,
  scene: Scene,
  area: Rect,
  scale: number,
  detail: 'blocks' | 'full',
): void {
  const pixels = scale * devicePixelRatio;
  canvas.width = Math.ceil(area.width * pixels);
  canvas.height = Math.ceil(area.height * pixels);
  const context = canvas.getContext('2d');
  if (!context) return;
  context.setTransform(pixels, 0, 0, pixels, -area.x * pixels, -area.y * pixels);

  if (detail === 'full') {
    context.strokeStyle = tokenValue('--wire');
    context.lineWidth = 1 / pixels;
    context.beginPath();
    for (const { from, to, port } of scene.links) {
      context.moveTo(from.rect.x + from.rect.width, from.rect.y + portOffset(from.node, port));
      context.lineTo(to.rect.x, to.rect.y + CARD.head / 2);
    }
    context.stroke();
  }

  const boxes = [...scene.boxes.values()].filter(({ rect }) => overlaps(rect, area));
  for (const [type, ofType] of groupBy(boxes, ({ node }) => node.type)) {
    context.fillStyle = tokenValue(appearanceOf(type).hue);
    for (const { node, rect } of ofType) {
      context.globalAlpha = opacityOf(node, detail);
      context.fillRect(rect.x, rect.y, rect.width, rect.height);
    }
  }

  if (detail === 'blocks' || scale < MIN_SCALE_FOR_TITLES) return;
  context.globalAlpha = 1;
  context.font = `600 34px ${tokenValue('--font')}`;
  const [onCard, onCanvas] = [tokenValue('--surface'), tokenValue('--text')];
  for (const { node, rect } of boxes) {
    context.fillStyle = isDecor(node) ? onCanvas : onCard;
    context.fillText(excerpt(cardTitle(node), Math.floor(rect.width / 20)), rect.x + 8, rect.y + 32, rect.width - 16);
  }
}

/** Outlines the steps of a run on a canvas that `paintScene` has painted. Unfinished steps get a thicker line. */
export function paintRun(
  canvas: HTMLCanvasElement,
  scene: Scene,
  steps: ReadonlyMap<string, StepProgress>,
  scale: number,
): void {
  const context = canvas.getContext('2d');
  if (!context) return;
  context.globalAlpha = 1;
  const colours = {
    done: tokenValue('--success'),
    covered: tokenValue('--success'),
    current: tokenValue('--accent'),
    asked: tokenValue('--accent'),
    partly: tokenValue('--warning'),
    missed: tokenValue('--warning'),
    failed: tokenValue('--danger'),
    interrupted: tokenValue('--warning'),
  };
  for (const [id, progress] of steps) {
    const rect = scene.boxes.get(id)?.rect;
    if (!rect || progress === 'skipped') continue;
    context.strokeStyle = colours[progress];
    context.lineWidth = (colours[progress] === colours.done ? 2 : 4) / scale;
    const { x, y, width, height } = grow(rect, context.lineWidth);
    context.strokeRect(x, y, width, height);
  }
}
