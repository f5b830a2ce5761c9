import { useState } from 'react';
import { messageOf } from '../../workflow/errors.ts';

interface Request {
  isBusy: boolean;
  failure?: string;
  send(work: () => Promise<unknown>): void;
}

/** The state of a button that asks the Node side for something. */
export function useRequest(): Request {
  const [state, setState] = useState<Omit<Request, 'send'>>({ isBusy: false });
  function send(work: () => Promise<unknown>): void {
    if (state.isBusy) return;
    setState({ isBusy: true });
    work().then(
      () => setState({ isBusy: false }),
      (error) => setState({ isBusy: false, failure: messageOf(error) }),
    );
  }
  return { ...state, send };
}
