import { randomUUID } from 'node:crypto';
import type { Context } from 'hono';
import { stream } from 'hono/streaming';
import type { McpHub } from '../mcp/hub.ts';
import { cutResult } from '../mcp/result.ts';
import { messageOf } from '../workflow/errors.ts';
import type { CallEvent, CallRequest, ElicitationAnswer } from './mcp-types.ts';

const PROGRESS_INTERVAL_MS = 50;

/** Requests for input that wait for the browser, by id. */
export type OpenQuestions = Map<string, (answer: ElicitationAnswer) => void>;

export function streamCall(c: Context, hub: McpHub, request: CallRequest, questions: OpenQuestions): Response {
  c.header('content-type', 'application/x-ndjson');
  c.header('cache-control', 'no-store');
  return stream(c, async (body) => {
    const send = (event: CallEvent): Promise<unknown> => body.writeln(JSON.stringify(event));
    const cancel = new AbortController();
    body.onAbort(() => cancel.abort());
    const asked: string[] = [];
    const started = performance.now();
    const duration = (): number => Math.round(performance.now() - started);
    let lastProgress = -PROGRESS_INTERVAL_MS;
    try {
      const result = await hub.call(request.name, request.tool, request.arguments, {
        timeoutSeconds: request.timeoutSeconds,
        signal: cancel.signal,
        onProgress(progress) {
          if (duration() - lastProgress < PROGRESS_INTERVAL_MS) return;
          lastProgress = duration();
          void send({ type: 'progress', ...progress });
        },
        onElicitation: (elicitation) =>
          new Promise((answer) => {
            const id = randomUUID();
            asked.push(id);
            questions.set(id, answer);
            void send({ type: 'elicitation', id, ...elicitation });
          }),
      });
      await send({ type: 'result', durationMs: duration(), result: cutResult(result) });
    } catch (error) {
      await send({ type: 'error', durationMs: duration(), message: messageOf(error) });
    } finally {
      for (const id of asked) {
        questions.get(id)?.({ action: 'cancel' });
        questions.delete(id);
      }
    }
  });
}
