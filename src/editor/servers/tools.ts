import type { ServerInfo } from '../../server/contract.ts';
import type { ToolSnapshot } from '../../workflow/mcp/action.ts';
import type { ServersState } from './store.ts';

/**
 * Finds the tools that contain every word of the query, in their own text or in `server`. An exact name comes first,
 * then the names that contain every word, and then the rest.
 */
export function searchTools(tools: ToolSnapshot[], query: string, server = ''): ToolSnapshot[] {
  const words = query.toLowerCase().split(/\s+/);
  const containsAllWords = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  function rank({ name }: ToolSnapshot): number {
    if (name === query.trim()) return 0;
    return containsAllWords(name) ? 1 : 2;
  }
  return tools
    .filter(({ name, description = '', annotations }) =>
      containsAllWords(`${server} ${name} ${annotations?.title ?? ''} ${description}`),
    )
    .sort((a, b) => rank(a) - rank(b));
}

/** Whether nothing is wrong with a server, and its tools are just not listed yet. */
export function awaitsTools({ name, status }: ServerInfo, toolLists: ServersState['toolLists']): boolean {
  return !toolLists.has(name) && (status === 'idle' || status === 'connecting' || status === 'available');
}
