import { once } from 'node:events';
import { type RequestOptions, specTypeSchemas, type Tool } from '@modelcontextprotocol/client';
import { UserError } from '../../workflow/errors.ts';
import { toToolResult } from '../result.ts';
import type { CallProgress, Elicitation, ElicitationAnswer, ToolResult } from '../types.ts';
import type { ServerConnection } from './connection.ts';
import type { McpSession } from './session.ts';
import { runAsTask } from './task.ts';

/** The longest delay of a timer. */
const NEVER_MS = 2 ** 31 - 1;

export interface CallOptions {
  timeoutSeconds: number;
  /** When the timeout began to run, as `Date.now()` gives it. */
  startedAt: number;
  signal?: AbortSignal;
  /**
   * Leaves the result unmasked, so the caller must mask whatever it shows or logs. The secrets from `headersHelper` are
   * still masked, because the caller cannot know them.
   */
  exact?: boolean;
  /** Receives the result as `exact` would return it, and the function with which to mask whatever it shows. */
  onExact?(result: ToolResult, mask: (text: string) => string): void;
  onProgress?(progress: CallProgress): void;
  /** Without it, a request for input fails the call. */
  onElicitation?(request: Elicitation): Promise<ElicitationAnswer>;
}

/** The tool did not run, so it is safe to call it again in a new session. */
export class SessionExpired extends UserError {}

/**
 * Calls a tool and returns its whole result, with secrets masked unless `options.exact` is set. If no result arrives,
 * as after a timeout, a cancellation or a protocol error, it throws a `UserError`.
 */
export async function callTool(
  connection: ServerConnection,
  name: string,
  args: Record<string, unknown>,
  options: CallOptions,
): Promise<ToolResult> {
  const { session } = connection;
  const { timeoutSeconds, startedAt, signal, onProgress, onElicitation } = options;
  const mask = session.masker();
  const stop = new AbortController();
  const cancel = (): void => stop.abort('The call was cancelled.');
  const msLeft = startedAt + timeoutSeconds * 1000 - Date.now();
  const clock = countdown(msLeft, () =>
    stop.abort(
      `"${name}" did not finish within ${timeoutSeconds} s, and was cancelled. It may have acted anyway. Allow a longer timeout if it needs one.`,
    ),
  );

  /** Passes the server's request for input to the caller. The wait for an answer does not count towards the timeout. */
  async function askForInput(request: Elicitation): Promise<ElicitationAnswer> {
    if (!onElicitation) {
      stop.abort(
        `"${name}" asked for input ("${mask(request.message)}"), and nobody can answer here. Try it in the editor, or choose a tool that asks nothing.`,
      );
      return { action: 'cancel' };
    }
    clock.pause();
    // With the new MCP revision, the SDK keeps waiting for the answer after the call is cancelled. So a cancellation
    // answers the request in the user's place.
    const cancelled = once(stop.signal, 'abort').then((): ElicitationAnswer => ({ action: 'cancel' }));
    const answered = onElicitation({ ...request, message: mask(request.message) });
    return Promise.race([answered, cancelled]).finally(clock.resume);
  }

  session.inputHandlers.add(askForInput);
  signal?.addEventListener('abort', cancel);
  if (signal?.aborted) cancel();
  try {
    const settings: RequestOptions = {
      signal: stop.signal,
      // The SDK's timeout cannot be paused, so `clock` takes its place.
      timeout: NEVER_MS,
      onprogress: ({ progress, total, message }) =>
        onProgress?.({ progress, total, message: message && mask(message) }),
    };
    const raw = await sendCall(connection, { name, arguments: args }, settings);
    return deliverResult(raw, session, options);
  } catch (error) {
    if (stop.signal.aborted) throw new UserError('failed', String(stop.signal.reason));
    throw callFailure(connection, name, error);
  } finally {
    clock.end();
    signal?.removeEventListener('abort', cancel);
    session.inputHandlers.delete(askForInput);
  }
}

/** Passes the server's answer to `onExact`, and returns it masked as the options ask. */
function deliverResult(raw: Record<string, unknown>, session: McpSession, { exact, onExact }: CallOptions): ToolResult {
  // The secrets are read after the call, because a token may have been renewed during it.
  const maskAll = session.masker();
  // Only this session knows the secrets from `headersHelper`, so they are masked even in an exact result.
  const maskHelperSecrets = session.helperMasker();
  onExact?.(toToolResult(raw, maskHelperSecrets), maskAll);
  return toToolResult(raw, exact ? maskHelperSecrets : maskAll);
}

/** Explains why a call failed. Returns a `SessionExpired` if it is safe to call again. */
function callFailure({ session, list }: ServerConnection, toolName: string, error: unknown): UserError {
  const hasServerStopped = !session.client.transport;
  const stderr = hasServerStopped ? session.stderr() : undefined;
  // A task may have started before one of its later requests was rejected.
  const isSafeToRepeat = session.isExpired(error) && !list.taskOnly.has(toolName);
  const message = withStderr(`The call to "${toolName}" failed. ${session.explain(error).reason}`, stderr);
  return isSafeToRepeat ? new SessionExpired('failed', message) : new UserError('failed', message);
}

export const withStderr = (message: string, stderr: string | undefined): string =>
  stderr ? `${message}\nThe end of its stderr:\n${stderr}` : message;

/** Sends a tool call in the way that the server's revision of MCP needs, and returns the result unchecked. */
async function sendCall(
  { session: { client }, list }: ServerConnection,
  params: { name: string; arguments: Record<string, unknown> },
  settings: RequestOptions,
): Promise<Record<string, unknown>> {
  const { name } = params;
  // In the new revision, a tool's schema may ask for arguments to be sent as HTTP headers too. Only `callTool` does that.
  const usesNewRevision = client.getProtocolEra() === 'modern';
  if (usesNewRevision) {
    const inputSchema = list.tools.find((tool) => tool.name === name)?.inputSchema;
    // With an output schema, the SDK could reject a result after the tool has acted.
    const withoutOutputSchema = { name, inputSchema } as Tool;
    return client.callTool(params, { ...settings, toolDefinition: withoutOutputSchema });
  }
  const mustRunAsBackgroundTask = list.taskOnly.has(name);
  if (mustRunAsBackgroundTask) return runAsTask(client, params, settings);
  // A plain request accepts a result with content of an unknown type, which `callTool` would reject whole.
  return client.request({ method: 'tools/call', params }, specTypeSchemas.Result, settings);
}

/** A timer that can be paused. It runs only while each `pause` has had its `resume`. */
function countdown(ms: number, onEnd: () => void): { pause(): void; resume(): void; end(): void } {
  // `setTimeout` fires at once if its delay is longer than `NEVER_MS`.
  let msLeft = Math.min(ms, NEVER_MS);
  let resumedAt = 0;
  let timer: NodeJS.Timeout | undefined;
  // It begins paused, and the `resume` below starts it.
  let pauses = 1;
  function pause(): void {
    if (pauses === 0) msLeft -= Date.now() - resumedAt;
    pauses += 1;
    clearTimeout(timer);
  }
  function resume(): void {
    pauses -= 1;
    if (pauses > 0) return;
    resumedAt = Date.now();
    timer = setTimeout(onEnd, Math.max(msLeft, 0));
  }
  resume();
  // `end` is a pause that is never resumed, so the timer stays stopped even if an earlier pause is resumed later.
  return { pause, resume, end: pause };
}
