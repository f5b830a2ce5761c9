import { UserError } from '../errors.ts';
import { MAX_FILE_BYTES } from '../limits.ts';
import { parseKeepingDigits } from '../numbers.ts';
import { recordOf } from '../values.ts';
import { type ParsedToolList, toolListOf } from './tool-list.ts';

/** Reads a pasted `tools/list` reply: the whole message, its result, its list, or an HTTP server's event. */
export function readPastedTools(text: string): ParsedToolList {
  if (text.length > MAX_FILE_BYTES) throw new UserError('invalid', 'That is over the limit of 20 MB.');
  // An HTTP server may send several events, each with a `data:` line. The reply is the one with tools or an error.
  const dataOfEvent = /^data: ?(.*"(?:tools|error)".*)/m.exec(text)?.[1];
  const message = parse(dataOfEvent ?? text);
  // The user may have pasted only an inner part, so each level that is missing defaults to the one around it.
  const { result = message, error } = recordOf(message);
  if (error) throw new UserError('invalid', 'That reply is an error. Ask the server for its tools again.');
  const { tools = result, nextCursor } = recordOf(result);
  if (!Array.isArray(tools)) throw new UserError('invalid', 'That has no "tools" list. Paste the reply to tools/list.');
  const list = toolListOf(tools);
  if (list.tools.length === 0) throw new UserError('invalid', list.skipped[0] ?? 'That list has no tools.');
  if (typeof nextCursor === 'string') list.skipped.push('The server has more tools than this one page of its list.');
  return list;
}

function parse(text: string): unknown {
  try {
    return parseKeepingDigits(text.trim());
  } catch {
    throw new UserError('invalid', 'That is not complete JSON. Copy the reply from its first bracket to its last.');
  }
}
