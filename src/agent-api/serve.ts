import { once } from 'node:events';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { version } from '../../package.json';
import { withHub } from '../mcp/hub.ts';
import { registerPolicyTool } from './policy-tool.ts';
import { registerReadTools } from './read-tools.ts';
import { registerServerTools } from './server-tools.ts';
import { exactTransport } from './transport.ts';
import { registerWriteTools } from './write-tools.ts';

const instructions =
  "Edits this project's Runsheet workflows: graphs of steps that export as skills. Use these tools rather than editing " +
  '.runsheet/workflows/*.json by hand. Read a workflow, then send one batch of edits with its revision. Refer to steps by name; ' +
  'they are placed on the canvas for you. Only the user can trust a server or a hook, or pre-approve a tool.';

/** Serves Runsheet's tools on stdio until the client disconnects. */
export function serveAgentApi(root: string): Promise<void> {
  return withHub(root, async (hub) => {
    const server = new McpServer({ name: 'runsheet', title: 'Runsheet', version }, { instructions });
    registerReadTools(server, root);
    registerServerTools(server, hub);
    registerWriteTools(server, root, hub);
    registerPolicyTool(server, root);
    await server.connect(exactTransport());
    await once(process.stdin, 'end');
  });
}
