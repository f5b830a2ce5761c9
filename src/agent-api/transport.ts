import { Transform } from 'node:stream';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { parseJson } from '../workflow/mcp/arguments/values.ts';
import { findInexactNumeral, tooManyDigitsMessage } from '../workflow/numbers.ts';
import { recordOf } from '../workflow/values.ts';

/** A stdio transport that refuses a tool call with a number that JSON parsing would round unnoticed. */
export function exactTransport(): StdioServerTransport {
  /** Answers such a call with an error, and returns true if it did. */
  function refuseIfRounded(line: string): boolean {
    const numeral = findInexactNumeral(line);
    if (!numeral) return false;
    const { id, method } = recordOf(parseJson(line, undefined));
    const hasId = typeof id === 'number' || typeof id === 'string';
    if (method !== 'tools/call' || !hasId) return false;
    const text = `${tooManyDigitsMessage(numeral)} Give it in quotes. Nothing was changed.`;
    void transport.send({ jsonrpc: '2.0', id, result: { isError: true, content: [{ type: 'text', text }] } });
    return true;
  }

  // Each message is one line. A chunk may end in the middle of a line, so that part waits for the next chunk.
  let partialLine = '';
  const checked = new Transform({
    decodeStrings: false,
    transform(chunk: string, _encoding, done) {
      const [first = '', ...others] = chunk.split('\n');
      const lines = [partialLine + first, ...others];
      partialLine = lines.pop() ?? '';
      for (const line of lines) {
        if (!refuseIfRounded(line)) this.push(`${line}\n`);
      }
      done();
    },
  });
  const transport = new StdioServerTransport(process.stdin.setEncoding('utf8').pipe(checked));
  return transport;
}
