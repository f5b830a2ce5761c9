import { useEffect, useRef, useState } from 'react';
import type { ElicitationAnswer, Input, Line } from '../../../server/contract.ts';
import { messageOf } from '../../../workflow/errors.ts';
import { localApp } from '../../backend/backend.ts';
import { toastError } from '../../ui/notices.ts';

type CallRequest = Input<'POST servers/call'>;
type CallEvent = Line<'POST servers/call'>;
type EventOf<Type extends CallEvent['type']> = Extract<CallEvent, { type: Type }>;

export interface Call {
  request: CallRequest;
  startedAt: number;
  progress?: EventOf<'progress'>;
  /** The server's requests for input that still wait for an answer. */
  questions: EventOf<'elicitation'>[];
  outcome?: EventOf<'result' | 'error'> | { type: 'cancelled'; durationMs: number };
}

interface Caller {
  call?: Call;
  start(request: CallRequest): Promise<Call['outcome']>;
  cancel(): void;
  answer(id: string, answer: ElicitationAnswer): void;
}

/** Makes one tool call at a time, and cancels it when the component unmounts. */
export function useCall(): Caller {
  const [call, setCall] = useState<Call>();
  const running = useRef<AbortController>(undefined);
  const cancel = (): void => running.current?.abort();
  useEffect(() => () => running.current?.abort(), []);

  function update(change: (call: Call) => Partial<Call>): void {
    setCall((current) => current && { ...current, ...change(current) });
  }

  /** Makes the call, and shows the server's progress and questions until the outcome arrives. */
  async function outcomeOf(body: CallRequest, signal: AbortSignal): Promise<Call['outcome']> {
    for await (const event of localApp().servers.call(body, { signal })) {
      if (event.type === 'progress') update(() => ({ progress: event }));
      else if (event.type === 'elicitation') update(({ questions }) => ({ questions: [...questions, event] }));
      else return event;
    }
    throw new Error('Runsheet stopped before the tool answered. Start it again in the terminal.');
  }

  async function start(body: CallRequest): Promise<Call['outcome']> {
    running.current = new AbortController();
    const { signal } = running.current;
    const startedAt = performance.now();
    setCall({ request: body, startedAt, questions: [] });
    const outcome = await outcomeOf(body, signal).catch((error): Call['outcome'] => {
      const durationMs = performance.now() - startedAt;
      return signal.aborted
        ? { type: 'cancelled', durationMs }
        : { type: 'error', message: messageOf(error), durationMs };
    });
    update(() => ({ outcome, questions: [] }));
    return outcome;
  }

  function answer(id: string, reply: ElicitationAnswer): void {
    function removeQuestion(): void {
      update(({ questions }) => ({ questions: questions.filter((one) => one.id !== id) }));
    }
    localApp()
      .servers.answer({ id, ...reply })
      .then(removeQuestion, toastError);
  }

  return { call, start, cancel, answer };
}
