import { UserError } from '../workflow/errors.ts';
import type { ToolSnapshot } from '../workflow/mcp/action.ts';
import { checkArguments } from '../workflow/mcp/arguments/check.ts';
import { summarize } from '../workflow/mcp/arguments/fields.ts';
import { type HubCallOptions, withHub } from './hub.ts';
import type { ToolResult } from './types.ts';

type JsonObject = Record<string, unknown>;

const MAX_ERRORS_SHOWN = 5;

export interface OneCall extends Pick<HubCallOptions, 'timeoutSeconds' | 'signal' | 'onProgress' | 'exact'> {
  server: string;
  tool: string;
  /** The arguments, or a function that makes them from the tool's current schema. */
  arguments: JsonObject | ((inputSchema: JsonObject | undefined) => JsonObject);
}

/**
 * Connects with remembered inputs and tokens, checks the arguments against the tool's current schema, calls it, and
 * disconnects. The timeout (default 30 s) covers all of it. An untrusted server is never started.
 * A tool's own failure is a result with `isError`; any other failure is a `UserError`. Secrets are masked in both.
 */
export function callOnce(root: string, { server, tool, arguments: given, ...options }: OneCall): Promise<ToolResult> {
  // It has no prototype, so that assigning an argument named `__proto__` sets no prototype either.
  const args: JsonObject = Object.create(null);
  function beforeCall(live: ToolSnapshot): void {
    Object.assign(args, typeof given === 'function' ? given(live.inputSchema) : given);
    assertArgumentsFit(live, { ...args });
  }
  return withHub(root, (hub) => hub.call(server, tool, args, { ...options, beforeCall }));
}

function assertArgumentsFit({ name, inputSchema = {} }: ToolSnapshot, args: JsonObject): void {
  const errors = checkArguments(inputSchema, args, false)
    .slice(0, MAX_ERRORS_SHOWN)
    .map((issue) => summarize([issue]));
  if (errors.length === 0) return;
  throw new UserError(
    'failed',
    `"${name}" was not called, because the arguments do not fit its schema. ${errors.join(' ')}`,
  );
}
