import type { Flow } from '../../workflow/document.ts';
import { layOutFlow } from '../../workflow/layout.ts';

self.onmessage = ({ data }: MessageEvent<Flow>): void => self.postMessage(layOutFlow(data));
