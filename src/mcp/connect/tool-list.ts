import { ProtocolError, ProtocolErrorCode, specTypeSchemas } from '@modelcontextprotocol/client';
import { type ParsedToolList, toolListOf } from '../../workflow/mcp/tool-list.ts';
import type { McpSession } from './session.ts';

const MAX_PAGES = 1000;

/**
 * Lists the server's tools, without those that its config leaves out. The SDK's `listTools` is not used, because it
 * stops at 64 pages, and rejects the whole list if one tool is malformed.
 */
export async function listTools(session: McpSession): Promise<ParsedToolList> {
  const { includeTools, excludeTools } = session.launch;
  function isLeftOut(name: string): boolean {
    if (excludeTools.includes(name)) return true;
    // A tool with no name is kept here, so that it is reported as malformed.
    if (!name || !includeTools) return false;
    return !includeTools.includes(name);
  }
  const listed = await allPages(session);
  // A workflow stores these tools, so a value that may be harmless is not masked.
  return toolListOf(listed, session.masker({ certainOnly: true }), isLeftOut);
}

async function allPages({ client }: McpSession): Promise<unknown[]> {
  const pages: unknown[][] = [];
  const seen = new Set<string>();
  let cursor: string | undefined;
  while (seen.size < MAX_PAGES) {
    const request = { method: 'tools/list', params: { cursor } };
    const page = await client.request(request, specTypeSchemas.Result).catch((error) => {
      const offersNoTools = error instanceof ProtocolError && error.code === ProtocolErrorCode.MethodNotFound;
      if (offersNoTools) return { tools: [], nextCursor: undefined };
      throw error;
    });
    if (!Array.isArray(page.tools)) {
      throw new Error('Its answer to tools/list has no list of tools. Report that to its authors.');
    }
    pages.push(page.tools);
    // An empty string is a cursor like any other.
    if (typeof page.nextCursor !== 'string') return pages.flat();
    if (seen.has(page.nextCursor)) break;
    cursor = page.nextCursor;
    seen.add(cursor);
  }
  throw new Error(
    'Its tool list never ends: the page cursor does not advance to a last page. Report that to its authors.',
  );
}
