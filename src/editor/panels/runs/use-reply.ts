import { useEffect, useState } from 'react';
import { messageOf } from '../../../workflow/errors.ts';

/** Asks the server, and again whenever `ask` changes. The last reply stays until the next one arrives. */
export function useReply<Reply>(ask: () => Promise<Reply> | undefined): { reply?: Reply; failure?: string } {
  const [outcome, setOutcome] = useState<{ reply?: Reply; failure?: string }>({});
  useEffect(() => {
    let isWanted = true;
    ask()?.then(
      (reply) => isWanted && setOutcome({ reply }),
      (error: unknown) => isWanted && setOutcome({ failure: messageOf(error) }),
    );
    return () => {
      isWanted = false;
    };
  }, [ask]);
  return outcome;
}
