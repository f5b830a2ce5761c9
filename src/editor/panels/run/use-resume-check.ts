import { useCallback } from 'react';
import { backend } from '../../backend/backend.ts';
import { useCalled } from '../../store/called.ts';
import { useSettledWorkflow } from '../../store/settled.ts';
import { useReply } from '../runs/use-reply.ts';

interface ResumeCheck {
  /** Whether to show a button that resumes the run. It is false until the server has answered. */
  offersResume: boolean;
  /** Why the run cannot be continued. */
  refusal?: string;
}

/** Asks whether a stopped run can be continued with the workflow as it is now, and asks again after each edit. */
export function useResumeCheck(runId: string | undefined): ResumeCheck {
  const workflow = useSettledWorkflow();
  const called = useCalled();
  // The server reads the called workflows itself. `called` is a dependency so that a change to one is checked too.
  const ask = useCallback(() => {
    if (runId === undefined) return undefined;
    return backend.local?.launches.checkResume({ workflow, run: runId });
  }, [runId, workflow, called]);
  const { reply, failure } = useReply(ask);

  if (runId === undefined) return { offersResume: false };
  // Some errors in the workflow, such as a missing start, make the check itself fail. Resuming is still offered then,
  // because the attempt shows the user what to fix.
  if (!reply) return { offersResume: failure !== undefined };
  return { offersResume: reply.refusal === undefined, refusal: reply.refusal };
}
