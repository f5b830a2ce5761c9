import type { CallToolResult, ToolAnnotations } from '@modelcontextprotocol/sdk/types.js';

export const READS: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };

export function writes(hints: Pick<Required<ToolAnnotations>, 'destructiveHint' | 'idempotentHint'>): ToolAnnotations {
  return { readOnlyHint: false, openWorldHint: false, ...hints };
}

export function reply(value: object | string): CallToolResult {
  return { content: [{ type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) }] };
}
