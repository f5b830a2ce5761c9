import { Transform } from 'node:stream';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { parseJson } from '../workflow/mcp/arguments/values.ts';
import { roundingIn, tooLong } from '../workflow/numbers.ts';
import { recordOf } from '../workflow/values.ts';

/** Stdio that refuses a call with a number that parsing would round. Afterwards, nothing could tell. */
export function exactTransport(): StdioServerTransport {
  function passes(line: string): boolean {
    const numeral = roundingIn(line);
    const { id, method } = recordOf(numeral && parseJson(line, undefined));
    if (!numeral || method !== 'tools/call' || (typeof id !== 'number' && typeof id !== 'string')) return true;
    const text = `${tooLong(numeral)} Give it in quotes. Nothing was changed.`;
    void transport.send({ jsonrpc: '2.0', id, result: { isError: true, content: [{ type: 'text', text }] } });
    return false;
  }

  let rest = '';
  const checked = new Transform({
    decodeStrings: false,
    transform(chunk: string, _encoding, done) {
      const [first = '', ...others] = chunk.split('\n');
      const lines = [rest + first, ...others];
      rest = lines.pop() ?? '';
      for (const line of lines.filter(passes)) this.push(`${line}\n`);
      done();
    },
  });
  const transport = new StdioServerTransport(process.stdin.setEncoding('utf8').pipe(checked));
  return transport;
}
