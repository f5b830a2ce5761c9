import { useMemo } from 'react';
import { expandCalls } from '../../workflow/calls/expand.ts';
import type { Workflow } from '../../workflow/document.ts';
import { isTracked } from '../../workflow/hooks.ts';
import { useCalled } from './called.ts';
import { useDocument } from './document.ts';

/** The workflow as it runs, with the steps of the workflows that it calls in place. */
export function useExpanded(workflow: Workflow): Workflow {
  const called = useCalled();
  return useMemo(() => expandCalls(workflow, called), [workflow, called]);
}

/** Whether the open workflow is tracked, or calls one that is. A called workflow that was not read has no `nodes`. */
export function useIsTracked(): boolean {
  const callsTracked = useCalled((called) => Object.values(called).some((one) => 'nodes' in one && isTracked(one)));
  return useDocument(({ workflow }) => isTracked(workflow)) || callsTracked;
}
