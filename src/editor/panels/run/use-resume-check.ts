import { useCallback } from 'react';
import { backend } from '../../backend/backend.ts';
import { useCalled } from '../../store/called.ts';
import { useSettledWorkflow } from '../../store/settled.ts';
import { useReply } from '../runs/use-reply.ts';

interface ResumeCheck {
  /** False until the server has answered. */
  mayTry: boolean;
  /** Why the run cannot be continued. */
  refusal?: string;
}

/** Asks whether a stopped run can be continued with the workflow as it is now, and asks again after each edit. */
export function useResumeCheck(runId: string | undefined): ResumeCheck {
  const workflow = useSettledWorkflow();
  const called = useCalled();
  const ask = useCallback(() => {
    if (runId === undefined) return undefined;
    return backend.local?.launches.checkResume({ workflow, run: runId });
  }, [runId, workflow, called]);
  const { reply, failure } = useReply(ask);

  if (runId === undefined) return { mayTry: false };
  // The check fails on a workflow with errors. Resuming is still offered then, because the attempt shows the user what
  // to fix.
  if (!reply) return { mayTry: failure !== undefined };
  return { mayTry: reply.refusal === undefined, refusal: reply.refusal };
}
