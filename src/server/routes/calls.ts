import { randomUUID } from 'node:crypto';
import { type Static, type TObject, Type } from '@sinclair/typebox';
import { whyUnmetOnSamples } from '../../engine/mcp-hooks.ts';
import type { McpHub } from '../../mcp/hub.ts';
import { cutResult, resultText } from '../../mcp/result.ts';
import type { CallProgress, Elicitation, ElicitationAnswer, ToolResult } from '../../mcp/types.ts';
import { messageOf, UserError } from '../../workflow/errors.ts';
import { RuleSchema } from '../../workflow/rules.ts';
import { JsonLines, withBody } from '../route.ts';

const PROGRESS_INTERVAL_MS = 50;

const values = Type.Record(Type.String(), Type.Unknown());
const CALL = {
  name: Type.String(),
  tool: Type.String(),
  /** Sent exactly as given. */
  arguments: values,
  /** Default 30. The clock stops while an elicitation waits for the user. */
  timeoutSeconds: Type.Optional(Type.Number({ exclusiveMinimum: 0, maximum: 86_400 })),
  /** A hook's rule, with a sample of each variable in it by path. It is evaluated here, before the result is masked or cut. */
  expect: Type.Optional(Type.Object({ rule: RuleSchema, samples: values })),
};
const ANSWER = {
  /** From the `elicitation` event. */
  id: Type.String(),
  action: Type.Union([Type.Literal('accept'), Type.Literal('decline'), Type.Literal('cancel')]),
  content: Type.Optional(values),
};

/** The stream ends with one `result` or one `error`. `unmet` says why a hook with that `expect` would fail. */
type CallEvent =
  | ({ type: 'progress' } & CallProgress)
  | ({ type: 'elicitation'; id: string } & Elicitation)
  | { type: 'result'; result: ToolResult; text: string; unmet?: string; durationMs: number }
  | { type: 'error'; message: string; durationMs: number };

type SendEvent = (event: CallEvent) => Promise<unknown>;

/** Requests for input that wait for the browser, by id. */
type OpenQuestions = Map<string, (answer: ElicitationAnswer) => void>;

export function callRoutes(hub: () => Promise<McpHub>) {
  const questions: OpenQuestions = new Map();
  return {
    /** Abort the request to cancel the call. */
    'POST servers/call': withBody(CALL, async (request) => streamCall(await hub(), request, questions)),
    'POST servers/answer': withBody(ANSWER, ({ id, action, content }) => {
      const answer = questions.get(id);
      if (!answer) throw new UserError('notFound', 'The call no longer waits for this answer. Run it again.');
      questions.delete(id);
      answer(action === 'accept' && content ? { action, content } : { action });
      return {};
    }),
  };
}

/** Returns a function that sends a progress event, unless it has sent one within the last interval. */
function throttledProgress(send: SendEvent): (progress: CallProgress) => void {
  let lastSentAt = -Infinity;
  return (progress) => {
    if (performance.now() - lastSentAt < PROGRESS_INTERVAL_MS) return;
    lastSentAt = performance.now();
    void send({ type: 'progress', ...progress });
  };
}

interface QuestionRelay {
  ask(elicitation: Elicitation): Promise<ElicitationAnswer>;
  cancelUnanswered(): void;
}

/** Passes one call's questions to the browser, which replies through `POST servers/answer`. */
function questionRelay(questions: OpenQuestions, send: SendEvent): QuestionRelay {
  const askedIds: string[] = [];
  return {
    ask: (elicitation) =>
      new Promise((answer) => {
        const id = randomUUID();
        askedIds.push(id);
        questions.set(id, answer);
        void send({ type: 'elicitation', id, ...elicitation });
      }),
    cancelUnanswered() {
      for (const id of askedIds) {
        questions.get(id)?.({ action: 'cancel' });
        questions.delete(id);
      }
    },
  };
}

function streamCall(
  hub: McpHub,
  request: Static<TObject<typeof CALL>>,
  questions: OpenQuestions,
): JsonLines<CallEvent> {
  return new JsonLines<CallEvent>(async (send, signal) => {
    const relay = questionRelay(questions, send);
    const started = performance.now();
    const duration = (): number => Math.round(performance.now() - started);
    let whyUnmet: string | undefined;
    try {
      const result = await hub.call(request.name, request.tool, request.arguments, {
        timeoutSeconds: request.timeoutSeconds,
        signal,
        // `expect` is a hook's rule. It is tested on the exact result, before its secrets are masked.
        onExact(exact, mask) {
          const outcome = { result: resultText(exact), data: exact.structuredContent };
          whyUnmet = request.expect && whyUnmetOnSamples(request.expect, outcome, mask);
        },
        onProgress: throttledProgress(send),
        onElicitation: relay.ask,
      });
      const shown = cutResult(result);
      await send({ type: 'result', durationMs: duration(), result: shown, text: resultText(shown), unmet: whyUnmet });
    } catch (error) {
      await send({ type: 'error', durationMs: duration(), message: messageOf(error) });
    } finally {
      relay.cancelUnanswered();
    }
  });
}
