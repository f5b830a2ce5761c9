import { useEffect, useState } from 'react';
import { messageOf } from '../../../workflow/errors.ts';

interface LoadedReply<Reply> {
  reply?: Reply;
  /** The error's message, if the request failed. */
  failure?: string;
}

/**
 * Calls `ask`, and again whenever it changes. The last outcome stays until the next one arrives. If there is nothing to
 * request, `ask` returns undefined.
 */
export function useReply<Reply>(ask: () => Promise<Reply> | undefined): LoadedReply<Reply> {
  const [outcome, setOutcome] = useState<LoadedReply<Reply>>({});
  useEffect(() => {
    let isLatest = true;
    function keep(next: LoadedReply<Reply>): void {
      if (isLatest) setOutcome(next);
    }
    ask()?.then(
      (reply) => keep({ reply }),
      (error: unknown) => keep({ failure: messageOf(error) }),
    );
    return () => {
      isLatest = false;
    };
  }, [ask]);
  return outcome;
}
