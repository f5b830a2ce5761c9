// Makes the calls of detailed hooks and direct steps.
import type { HookOutcome } from '../engine/events.ts';
import type { RunDirectCall } from '../engine/plan.ts';
import { callChecked } from '../mcp/call-once.ts';
import { McpHub } from '../mcp/hub.ts';
import { resultText } from '../mcp/result.ts';
import { messageOf } from '../workflow/errors.ts';
import { fillArguments } from '../workflow/mcp/arguments/fill.ts';
import type { OpenRun } from './store.ts';

const MAX_ERROR_LENGTH = 1500;

interface CallEnding {
  outcome: HookOutcome;
  /** The arguments, after they were converted to the tool's schema. */
  sent?: Record<string, unknown>;
}

/** Keeps each server connected from its first call until `close`. */
export class ToolCaller {
  readonly #run: OpenRun;
  readonly #hub: McpHub;

  constructor(run: OpenRun) {
    this.#run = run;
    this.#hub = new McpHub(run.root);
  }

  async call(
    { call, timeoutSeconds }: RunDirectCall,
    variables: Record<string, unknown>,
    owner: 'hook' | 'step',
  ): Promise<CallEnding> {
    const { server, tool = '', arguments: written = {} } = call;
    // The arguments depend on the tool's schema, which `callChecked` has only once it has connected.
    let sent: CallEnding['sent'];
    function argumentsFor(schema?: Record<string, unknown>): Record<string, unknown> {
      sent = fillArguments(written, ({ path }) => variables[path], schema);
      return sent;
    }
    try {
      const reply = await callChecked(this.#hub, {
        server,
        tool,
        arguments: argumentsFor,
        timeoutSeconds,
        // The result is not masked here, because later steps use it.
        exact: true,
        signal: this.#run.signal,
      });
      const result = resultText(reply);
      if (!reply.isError) return { sent, outcome: { status: 'passed', result, data: reply.structuredContent } };
      const quoted = JSON.stringify(this.#run.redact.text(result).slice(0, MAX_ERROR_LENGTH));
      const error = `"${tool}" reported an error: ${quoted}. Fix its cause, or the ${owner}'s arguments.`;
      return { sent, outcome: { status: 'failed', error } };
    } catch (error) {
      return { sent, outcome: { status: 'failed', error: messageOf(error) } };
    }
  }

  close(): Promise<void> {
    return this.#hub.close();
  }
}
