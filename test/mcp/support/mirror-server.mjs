// Offers the tools in the file that it is given, and answers each call with the request, as text and as a structure.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const tools = JSON.parse(readFileSync(process.argv[2], 'utf8'));

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const serverInfo = { name: 'mirror', version: '1' };
  const results = {
    initialize: JSON.stringify({ protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo }),
    'tools/list': JSON.stringify({ tools }),
    'tools/call': `{"content": [${JSON.stringify({ type: 'text', text: line })}], "structuredContent": {"id": 1234567890123456789}}`,
  };
  if (id !== undefined)
    console.log(`{"jsonrpc": "2.0", "id": ${JSON.stringify(id)}, "result": ${results[method] ?? '{}'}}`);
}
