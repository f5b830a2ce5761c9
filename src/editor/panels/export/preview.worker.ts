import { type PreviewRequest, previewOf } from './preview.ts';

self.onmessage = ({ data }: MessageEvent<PreviewRequest>): void => self.postMessage(previewOf(data));
