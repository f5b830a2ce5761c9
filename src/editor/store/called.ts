import { create } from 'zustand';
import type { CalledWorkflows } from '../../workflow/calls/called.ts';
import { isWorkflowCall } from '../../workflow/node.ts';
import { isSameJson } from '../../workflow/values.ts';
import { backend } from '../backend/backend.ts';
import { createTaskQueue } from '../backend/timing.ts';
import { useSettled } from './settled.ts';

/** The workflows that the open one calls. One that is still loading has no entry. */
export const useCalled = create<CalledWorkflows>(() => ({}));

const enqueue = createTaskQueue();

/** As a `changedFile`, this means that any file may have changed. */
const ALL_FILES = '*';

/**
 * Updates `useCalled` for the current workflow. Workflows that were read before are reused, except the one in
 * `changedFile`.
 */
async function refresh(changedFile?: string): Promise<void> {
  const { workflow } = useSettled.getState();
  const known = useCalled.getState();
  let called: CalledWorkflows = {};
  if (workflow.nodes.some(isWorkflowCall)) {
    const { readCalled } = await import('./read-called.ts');
    const reusable = changedFile === ALL_FILES ? {} : known;
    called = await readCalled(workflow, reusable, changedFile);
  }
  // `true` replaces the whole state, which drops the workflows that are no longer called.
  if (!isSameJson(called, known)) useCalled.setState(called, true);
}

/** Keeps `useCalled` up to date, until the returned function is called. */
export function watchCalled(): () => void {
  // A failed request is ignored, because the editor already reports a server that is down.
  const load = (changedFile?: string): unknown => enqueue(() => refresh(changedFile)).catch(() => undefined);
  load(ALL_FILES);
  const stops = [useSettled.subscribe(() => load()), backend.onChange('workflows', (file) => load(file ?? ALL_FILES))];
  return () => {
    for (const stop of stops) stop();
  };
}
