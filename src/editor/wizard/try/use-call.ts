import { useEffect, useRef, useState } from 'react';
import type { ElicitationAnswer, Input, Line } from '../../../server/contract.ts';
import { messageOf } from '../../../workflow/errors.ts';
import { localApp } from '../../backend/backend.ts';
import { toastError } from '../../ui/notices.ts';

type CallRequest = Input<'POST servers/call'>;
type CallEvent = Line<'POST servers/call'>;
type EventOf<Type extends CallEvent['type']> = Extract<CallEvent, { type: Type }>;

export type CallOutcome = EventOf<'result' | 'error'> | { type: 'cancelled'; durationMs: number };

export interface TriedCall {
  request: CallRequest;
  startedAt: number;
  progress?: EventOf<'progress'>;
  /** The server's requests for input that still wait for an answer. */
  questions: EventOf<'elicitation'>[];
  /** Undefined while the call runs. */
  outcome?: CallOutcome;
}

interface Caller {
  call?: TriedCall;
  start(request: CallRequest): Promise<CallOutcome>;
  cancel(): void;
  answer(id: string, answer: ElicitationAnswer): void;
}

/** Makes one tool call at a time, and cancels it when the component unmounts. */
export function useCall(): Caller {
  const [call, setCall] = useState<TriedCall>();
  const controller = useRef<AbortController>(undefined);
  const cancel = (): void => controller.current?.abort();
  useEffect(() => {
    return () => controller.current?.abort();
  }, []);

  function update(change: (call: TriedCall) => Partial<TriedCall>): void {
    setCall((current) => current && { ...current, ...change(current) });
  }

  /** Makes the call, and shows the server's progress and questions until the outcome arrives. */
  async function callTool(request: CallRequest, signal: AbortSignal): Promise<CallOutcome> {
    for await (const event of localApp().servers.call(request, { signal })) {
      if (event.type === 'progress') update(() => ({ progress: event }));
      else if (event.type === 'elicitation') update(({ questions }) => ({ questions: [...questions, event] }));
      else return event;
    }
    throw new Error('Runsheet stopped before the tool answered. Start it again in the terminal.');
  }

  async function start(request: CallRequest): Promise<CallOutcome> {
    controller.current = new AbortController();
    const { signal } = controller.current;
    const startedAt = performance.now();
    setCall({ request, startedAt, questions: [] });
    const outcome = await callTool(request, signal).catch((error): CallOutcome => {
      const durationMs = performance.now() - startedAt;
      if (signal.aborted) return { type: 'cancelled', durationMs };
      return { type: 'error', message: messageOf(error), durationMs };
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
