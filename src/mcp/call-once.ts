import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { UserError } from '../workflow/errors.ts';
import type { ToolSnapshot } from '../workflow/mcp/action.ts';
import { type HubCallOptions, withHub } from './hub.ts';
import type { ToolResult } from './types.ts';

type JsonObject = Record<string, unknown>;

export interface OneCall extends Pick<HubCallOptions, 'timeoutSeconds' | 'signal' | 'onProgress' | 'exact'> {
  server: string;
  tool: string;
  /** Or a function that makes them from the tool's current schema. */
  arguments: JsonObject | ((inputSchema: JsonObject | undefined) => JsonObject);
}

/**
 * Connects with remembered inputs and tokens, checks the arguments against the tool's current schema, calls it, and
 * disconnects. The timeout (default 30 s) covers all of it. An untrusted server is never started.
 * A tool's own failure is a result with `isError`; any other is a `UserError`. Secrets are masked in both.
 */
export function callOnce(root: string, { server, tool, arguments: given, ...options }: OneCall): Promise<ToolResult> {
  // It has no prototype, so that assigning an argument named `__proto__` sets no prototype either.
  const args: JsonObject = Object.create(null);
  function beforeCall(live: ToolSnapshot): void {
    Object.assign(args, typeof given === 'function' ? given(live.inputSchema) : given);
    checkArguments(live, { ...args });
  }
  return withHub(root, (hub) => hub.call(server, tool, args, { ...options, beforeCall }));
}

function checkArguments({ name, inputSchema = {} }: ToolSnapshot, args: Record<string, unknown>): void {
  const { $schema, ...schema } = inputSchema;
  const Validator = /draft-0[467]/.test(String($schema)) ? Ajv : Ajv2020;
  const ajv = new Validator({
    strict: false,
    allErrors: true,
    validateFormats: false,
    validateSchema: false,
    unicodeRegExp: false,
    ownProperties: true,
    logger: false,
  });
  try {
    if (ajv.validate(schema, args)) return;
  } catch {
    // The server is the judge of a schema that we cannot compile.
    return;
  }
  const faults = (ajv.errors ?? []).slice(0, 5).map(({ instancePath, message, params }) => {
    const detail = params.additionalProperty ?? params.allowedValues?.join(', ');
    return `${instancePath ? `"${instancePath.slice(1)}"` : 'they'} ${message}${detail ? ` (${detail})` : ''}`;
  });
  throw new UserError(
    'failed',
    `"${name}" was not called, as the arguments do not fit its schema: ${faults.join('; ')}.`,
  );
}
