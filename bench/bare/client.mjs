// Starts the server that its arguments name, and makes the calls of the benchmark's for-each with the SDK alone.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

const [count, command, ...args] = process.argv.slice(2);
const client = new Client({ name: 'bare', version: '1.0.0' });
await client.connect(new StdioClientTransport({ command, args, stderr: 'ignore' }));
for (let item = 0; item < Number(count); item++) {
  await client.callTool({ name: 'echo', arguments: { message: `Item ${item}` } });
}
await client.close();
