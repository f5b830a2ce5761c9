import { UserError } from '../workflow/errors.ts';
import type { ToolSnapshot } from '../workflow/mcp/action.ts';
import { checkArguments } from '../workflow/mcp/arguments/check.ts';
import { summarize } from '../workflow/mcp/arguments/fields.ts';
import type { JsonObject } from '../workflow/values.ts';
import { type HubCallOptions, type McpHub, withHub } from './hub.ts';
import type { ToolResult } from './types.ts';

const MAX_ERRORS_SHOWN = 5;

interface OneCall extends Pick<HubCallOptions, 'timeoutSeconds' | 'signal' | 'onProgress' | 'exact'> {
  server: string;
  tool: string;
  /** The arguments, or a function that makes them from the tool's current schema. */
  arguments: JsonObject | ((inputSchema: JsonObject | undefined) => JsonObject);
}

/** Connects with remembered inputs and tokens, makes one checked call, and disconnects. */
export function callOnce(root: string, call: OneCall): Promise<ToolResult> {
  return withHub(root, (hub) => callChecked(hub, call));
}

/**
 * Checks the arguments against the tool's current schema, and calls it. The timeout (default 30 s) includes connecting.
 * An untrusted server is never started. A tool's own failure is a result with `isError`; any other failure is a
 * `UserError`. Secrets are masked in both, unless `exact` asks for the result as it is.
 */
export function callChecked(hub: McpHub, { server, tool, arguments: given, ...options }: OneCall): Promise<ToolResult> {
  // The arguments may depend on the tool's schema, so `beforeCall` fills this in once that is known.
  // It has no prototype, so that assigning an argument named `__proto__` sets no prototype either.
  const args: JsonObject = Object.create(null);
  function beforeCall(live: ToolSnapshot): void {
    const values = typeof given === 'function' ? given(live.inputSchema) : given;
    Object.assign(args, values);
    // Ajv also compares the constructors of objects, so it gets a copy with the usual prototype.
    assertArgumentsFit(live, { ...args });
  }
  return hub.call(server, tool, args, { ...options, beforeCall });
}

function assertArgumentsFit({ name, inputSchema = {} }: ToolSnapshot, args: JsonObject): void {
  const allowsVariables = false;
  const issues = checkArguments(inputSchema, args, allowsVariables);
  if (issues.length === 0) return;
  const sentences = issues.slice(0, MAX_ERRORS_SHOWN).map((issue) => summarize([issue]));
  throw new UserError(
    'failed',
    `"${name}" was not called, because the arguments do not fit its schema. ${sentences.join(' ')}`,
  );
}
