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

async function refresh(changedFile?: string): Promise<void> {
  const { workflow } = useSettled.getState();
  const known = useCalled.getState();
  const called = workflow.nodes.some(isWorkflowCall)
    ? await (await import('./read-called.ts')).readCalled(workflow, known, changedFile)
    : {};
  if (!isSameJson(called, known)) useCalled.setState(called, true);
}

/** Keeps `useCalled` up to date, until the returned function is called. */
export function watchCalled(): () => void {
  // The editor already reports a server that is down.
  const load = (changedFile = '*'): unknown => enqueue(() => refresh(changedFile)).catch(() => undefined);
  load();
  const stops = [useSettled.subscribe(() => load('')), backend.onChange('workflows', load)];
  return () => {
    for (const stop of stops) stop();
  };
}
