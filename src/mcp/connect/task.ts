import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, type RequestOptions, specTypeSchemas } from '@modelcontextprotocol/client';
import { recordOf } from '../../workflow/values.ts';

const DEFAULT_POLL_MS = 1000;

/** Calls a tool that runs only as a task of revision 2025-11-25, for which the client has no method. */
export async function runAsTask(
  client: Client,
  call: { name: string; arguments: Record<string, unknown> },
  settings: RequestOptions,
): Promise<Record<string, unknown>> {
  const { signal, onprogress } = settings;
  const send = (method: string, params: Record<string, unknown>, options?: RequestOptions) =>
    client.request({ method, params }, specTypeSchemas.Result, options);

  const started = await send('tools/call', { ...call, task: {} }, settings);
  const { taskId } = recordOf(started.task);
  // The server answered at once with the result, and started no task.
  if (taskId === undefined) return started;
  signal?.addEventListener('abort', () => send('tasks/cancel', { taskId }).catch(() => undefined));

  for (let polls = 1; ; polls++) {
    const { status, statusMessage, pollInterval } = await send('tasks/get', { taskId }, settings);
    onprogress?.({ progress: polls, message: typeof statusMessage === 'string' ? statusMessage : undefined });
    if (status === 'cancelled') throw new Error('The server cancelled its task. Look at its log, then try again.');
    // The task has ended or needs input. In the second case, it asks for the input while `tasks/result` waits.
    if (status !== 'working') return send('tasks/result', { taskId }, settings);
    await sleep(Number(pollInterval) || DEFAULT_POLL_MS, undefined, { signal });
  }
}
