import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import type { Flow } from '../../../workflow/document.ts';
import { grow, type Rect } from '../../../workflow/geometry.ts';
import { toName } from '../../../workflow/names.ts';
import { download } from '../../ui/transfer.ts';
import { sceneOf } from '../scene.ts';
import { FlowPicture } from './FlowPicture.tsx';

// Browsers refuse a canvas much larger than this.
const MAX_PNG_SIDE = 8192;
const MARGIN = 64;

function toSvg(flow: Flow, area: Rect): Blob {
  const holder = document.createElement('div');
  const root = createRoot(holder);
  flushSync(() => root.render(<FlowPicture flow={flow} area={area} />));
  const text = new XMLSerializer().serializeToString(holder.firstChild ?? holder);
  root.unmount();
  return new Blob([text], { type: 'image/svg+xml' });
}

async function toPng(svg: Blob, { width, height }: Rect): Promise<Blob> {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  // Twice the size keeps the text sharp, unless the picture would then be too large.
  const scale = Math.min(2, MAX_PNG_SIDE / Math.max(width, height));
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

export async function savePicture(flow: Flow, name: string, format: 'png' | 'svg'): Promise<void> {
  const area = grow(sceneOf(flow).bounds, MARGIN);
  const svg = toSvg(flow, area);
  const picture = format === 'svg' ? svg : await toPng(svg, area);
  download(`${toName(name, 'workflow')}.${format}`, picture);
}
