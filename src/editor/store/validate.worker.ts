import type { Workflow } from '../../workflow/document.ts';
import { validateWorkflow } from '../../workflow/validate.ts';

self.onmessage = ({ data }: MessageEvent<Workflow>): void => self.postMessage(validateWorkflow(data));
