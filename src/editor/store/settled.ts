import { create } from 'zustand';
import type { Workflow } from '../../workflow/document.ts';
import { currentWorkflow, useDocument } from './document.ts';

const SETTLE_MS = 300;

/** The workflow, updated when typing pauses. Work that reads all of it, such as validation, subscribes here. */
export const useSettled = create<{ workflow: Workflow }>(() => ({ workflow: currentWorkflow() }));

export const useSettledWorkflow = (): Workflow => useSettled(({ workflow }) => workflow);

let timer: ReturnType<typeof setTimeout> | undefined;

useDocument.subscribe(({ workflow, cause }) => {
  clearTimeout(timer);
  if (cause === 'edit') timer = setTimeout(() => useSettled.setState({ workflow }), SETTLE_MS);
  else useSettled.setState({ workflow });
});
