import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import { ResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { UserError } from '../../workflow/errors.ts';
import { toToolResult } from '../result.ts';
import type { CallProgress, Elicitation, ElicitationAnswer, ToolResult } from '../types.ts';
import type { ServerConnection } from './connection.ts';
import type { McpSession } from './session.ts';

/** The longest delay of a timer. The SDK's timeout cannot be paused, so it is set to this and ours is used. */
const NEVER_MS = 2 ** 31 - 1;

export interface CallOptions {
  timeoutSeconds: number;
  /** When the timeout began to run, as `Date.now()` gives it. */
  startedAt: number;
  signal?: AbortSignal;
  /** Leaves the result unmasked. The caller must then mask whatever it shows or logs. */
  exact?: boolean;
  /** Receives the unmasked result, and the function with which to mask whatever it shows. */
  onExact?(result: ToolResult, mask: (text: string) => string): void;
  onProgress?(progress: CallProgress): void;
  /** Without it, a request for input fails the call. */
  onElicitation?(request: Elicitation): Promise<ElicitationAnswer>;
}

/** The tool did not run, so it is safe to call it again in a new session. */
export class SessionExpired extends UserError {}

/** The result is not cut, and is masked unless `exact`. Anything but a result throws a `UserError`. */
export async function callTool(
  { session, list }: ServerConnection,
  name: string,
  args: Record<string, unknown>,
  options: CallOptions,
): Promise<ToolResult> {
  const { timeoutSeconds, startedAt, signal, onProgress, onElicitation } = options;
  const mask = session.masker();
  const stop = new AbortController();
  const cancel = (): void => stop.abort('The call was cancelled.');
  const clock = countdown(startedAt + timeoutSeconds * 1000 - Date.now(), () =>
    stop.abort(
      `"${name}" did not finish within ${timeoutSeconds} s, and was cancelled. It may have acted anyway. Allow a longer timeout if it needs one.`,
    ),
  );

  async function ask(request: Elicitation): Promise<ElicitationAnswer> {
    if (!onElicitation) {
      stop.abort(
        `"${name}" asked for input ("${mask(request.message)}"), and nobody can answer here. Try it in the editor, or choose a tool that asks nothing.`,
      );
      return { action: 'cancel' };
    }
    clock.pause();
    return onElicitation({ ...request, message: mask(request.message) }).finally(clock.resume);
  }

  session.inputHandlers.add(ask);
  signal?.addEventListener('abort', cancel);
  if (signal?.aborted) cancel();
  try {
    const request = { method: 'tools/call' as const, params: { name, arguments: args } };
    const settings: RequestOptions = {
      signal: stop.signal,
      timeout: NEVER_MS,
      onprogress: ({ progress, total, message }) =>
        onProgress?.({ progress, total, message: message && mask(message) }),
    };
    const raw = list.taskOnly.has(name)
      ? await runAsTask(session, request, settings)
      : await session.client.request(request, ResultSchema, settings);
    // The secrets are read again, because a token may have been renewed during the call.
    const forShow = session.masker();
    const forProgram = session.helperMasker();
    options.onExact?.(toToolResult(raw, forProgram), forShow);
    return toToolResult(raw, options.exact ? forProgram : forShow);
  } catch (error) {
    if (stop.signal.aborted) throw new UserError('failed', String(stop.signal.reason));
    const stderr = session.client.transport ? undefined : session.stderr();
    // A task may have started before one of its later requests was rejected.
    const Failed = session.isExpired(error) && !list.taskOnly.has(name) ? SessionExpired : UserError;
    throw new Failed('failed', withStderr(`The call to "${name}" failed. ${session.explain(error).reason}`, stderr));
  } finally {
    clock.end();
    signal?.removeEventListener('abort', cancel);
    session.inputHandlers.delete(ask);
  }
}

export const withStderr = (message: string, stderr: string | undefined): string =>
  stderr ? `${message}\nThe end of its stderr:\n${stderr}` : message;

async function runAsTask(
  { client }: McpSession,
  request: { method: 'tools/call'; params: { name: string } },
  settings: RequestOptions,
): Promise<Record<string, unknown>> {
  const { tasks } = client.experimental;
  let polls = 0;
  for await (const message of tasks.requestStream(request, ResultSchema, { ...settings, task: {} })) {
    if (message.type === 'result') return message.result;
    if (message.type === 'error') throw message.error;
    const { taskId, statusMessage } = message.task;
    if (message.type === 'taskStatus') settings.onprogress?.({ progress: ++polls, message: statusMessage });
    else settings.signal?.addEventListener('abort', () => tasks.cancelTask(taskId).catch(() => undefined));
  }
  throw new Error('Its task ended without a result.');
}

/** A timer that can be paused. It runs only while each `pause` has had its `resume`. */
function countdown(ms: number, onEnd: () => void): { pause(): void; resume(): void; end(): void } {
  let left = Math.min(ms, NEVER_MS);
  let pauses = 1;
  let since = 0;
  let timer: NodeJS.Timeout | undefined;
  const pause = (): void => {
    if (pauses++ === 0) left -= Date.now() - since;
    clearTimeout(timer);
  };
  const resume = (): void => {
    if (--pauses > 0) return;
    since = Date.now();
    timer = setTimeout(onEnd, Math.max(left, 0));
  };
  resume();
  return { pause, resume, end: pause };
}
