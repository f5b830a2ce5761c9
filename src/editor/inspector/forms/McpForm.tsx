import type { ReactNode } from 'react';
import type { NodeOf } from '../../../workflow/node.ts';

export function McpForm({ node }: { node: NodeOf<'mcp'> }): ReactNode {
  return <p>{node.data.toolName}</p>;
}
