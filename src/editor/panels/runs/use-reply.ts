import { useEffect, useState } from 'react';
import { messageOf } from '../../../workflow/errors.ts';

/** Asks the server, and again whenever `ask` changes. The last reply stays until the next one arrives. */
export function useReply<Reply>(ask: () => Promise<Reply> | undefined): { reply?: Reply; failure?: string } {
  const [outcome, setOutcome] = useState<{ reply?: Reply; failure?: string }>({});
  useEffect(() => {
    let isLatest = true;
    function keep(next: { reply?: Reply; failure?: string }): void {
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
