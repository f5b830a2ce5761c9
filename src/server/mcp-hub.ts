import type { McpHub } from '../mcp/hub.ts';
import type { ServerContext } from './context.ts';

const hubs = new WeakMap<ServerContext, Promise<McpHub>>();

/** The one hub of a running editor. The MCP SDK is slow to load, so that waits until the first use. */
export function mcpHub(context: ServerContext): Promise<McpHub> {
  let hub = hubs.get(context);
  if (!hub) {
    hub = import('../mcp/hub.ts').then(
      ({ McpHub }) => new McpHub(context.root, (subject) => context.events.publish({ topic: 'servers', subject })),
    );
    hubs.set(context, hub);
    context.onClose(async () => (await hub)?.close());
  }
  return hub;
}
