import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { CLI } from './sandbox.ts';

/** A real SDK client on `runsheet mcp`. `call` gives a tool's reply, parsed, and throws its error. */
export async function connectAgent({ root, env }, entry = { command: process.execPath, args: [CLI, 'mcp'] }) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ ...entry, cwd: root, env }));
  async function call(name, args = {}) {
    const { isError, content } = await client.callTool({ name, arguments: args });
    if (isError) throw new Error(content[0].text);
    return /^[[{]/.test(content[0].text) ? JSON.parse(content[0].text) : content[0].text;
  }
  async function edit(file, ...edits) {
    const { revision } = await call('read_workflow', { file });
    return call('edit_workflow', { file, revision, edits });
  }
  return { client, call, edit };
}
