import { editFlow } from '../../workflow/edits/flow.ts';
import type { Rect } from '../../workflow/geometry.ts';
import { withLayout } from '../../workflow/placement.ts';
import { applyEdit, useDocument } from '../store/document.ts';
import { currentFlow, useView } from '../store/view.ts';
import { announce, toast } from '../ui/notices.ts';
import { showBeginning } from './camera.ts';

/** Lays the open flow out in a worker, and applies the result as one edit. */
export function tidyFlow(): void {
  const { nodes, connections } = currentFlow();
  const { flowId } = useView.getState();
  const { path } = useDocument.getState();
  const worker = new Worker(new URL('./layout.worker.ts', import.meta.url), { type: 'module' });
  worker.onmessage = ({ data }: MessageEvent<Map<string, Rect>>): void => {
    worker.terminate();
    if (useDocument.getState().path !== path) return;
    applyEdit((workflow) => editFlow(workflow, flowId, (flow) => ({ nodes: withLayout(flow, data).nodes })));
    showBeginning();
    announce('Laid out');
  };
  worker.onerror = ({ message }): void => {
    worker.terminate();
    toast(
      `The layout failed (${message ?? 'its code did not load'}), and nothing was moved. Check that Runsheet is running.`,
      { tone: 'danger' },
    );
  };
  worker.postMessage({ nodes, connections });
}
