import { ErrorCode, McpError, ResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { MAX_NESTING } from '../../workflow/limits.ts';
import type { ToolSnapshot } from '../../workflow/mcp/action.ts';
import { outputsIn } from '../../workflow/mcp/outputs.ts';
import type { Output } from '../../workflow/results.ts';
import { excerpt, isRecord, nestsDeeper, recordOf } from '../../workflow/values.ts';
import type { Session } from './session.ts';

const MAX_PAGES = 1000;
/** A snapshot stands some levels deep in a workflow, which must stay within the format's limit. */
const MAX_SCHEMA_DEPTH = MAX_NESTING - 20;
const HINTS = ['readOnlyHint', 'destructiveHint', 'idempotentHint', 'openWorldHint'];

export interface ToolList {
  tools: ToolSnapshot[];
  skipped: string[];
  /** The names of tools that can only be run as a task. */
  taskOnly: Set<string>;
  outputs: Map<string, Output[]>;
}

export const noTools = (): ToolList => ({ tools: [], skipped: [], taskOnly: new Set(), outputs: new Map() });

/** Not the SDK's `listTools`, which reads one page and refuses all of it for one malformed tool. */
export async function listTools(session: Session): Promise<ToolList> {
  const { includeTools, excludeTools } = session.launch;
  const listed = await allPages(session);
  const mask = session.masker(true);
  const list = noTools();
  const names = new Set<string>();
  for (const [index, item] of listed.entries()) {
    const tool = recordOf(item);
    const name = typeof tool.name === 'string' ? tool.name : '';
    if (excludeTools.includes(name) || (name && includeTools && !includeTools.includes(name))) continue;
    const fault = names.has(name) ? 'another tool has the same name' : faultOf(name, tool.inputSchema);
    if (fault) {
      list.skipped.push(`${name ? `"${excerpt(mask(name), 80)}"` : `Tool ${index + 1}`} was left out: ${fault}.`);
      continue;
    }
    names.add(name);
    list.tools.push({ name, ...snapshotFields(tool, mask) });
    if (!nestsDeeper(tool.outputSchema, MAX_SCHEMA_DEPTH)) list.outputs.set(name, outputsIn(tool.outputSchema));
    if (recordOf(tool.execution).taskSupport === 'required') list.taskOnly.add(name);
  }
  return list;
}

async function allPages({ client }: Session): Promise<unknown[]> {
  const pages: unknown[][] = [];
  const seen = new Set<string>();
  let cursor: string | undefined;
  while (seen.size < MAX_PAGES) {
    const page = await client.request({ method: 'tools/list', params: { cursor } }, ResultSchema).catch((error) => {
      if (error instanceof McpError && error.code === ErrorCode.MethodNotFound)
        return { tools: [], nextCursor: undefined };
      throw error;
    });
    if (!Array.isArray(page.tools))
      throw new Error('Its answer to tools/list has no list of tools. Report that to its authors.');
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

function faultOf(name: string, inputSchema: unknown): string | undefined {
  if (!name) return 'it has no name';
  const schema = inputSchema ?? {};
  if (!isRecord(schema) || ![schema.type ?? 'object'].flat().includes('object'))
    return 'its input schema does not describe an object';
  return nestsDeeper(schema, MAX_SCHEMA_DEPTH) ? 'its input schema is nested too deeply' : undefined;
}

/** The schema decides what can be sent, so it is never masked. */
function snapshotFields(tool: Record<string, unknown>, mask: (text: string) => string): Omit<ToolSnapshot, 'name'> {
  const annotations = Object.entries(recordOf(tool.annotations)).filter(([key, value]) =>
    key === 'title' ? typeof value === 'string' : HINTS.includes(key) && typeof value === 'boolean',
  );
  return {
    description: typeof tool.description === 'string' ? mask(tool.description) : '',
    inputSchema: { type: 'object', ...recordOf(tool.inputSchema) },
    ...(annotations.length > 0 && { annotations: Object.fromEntries(annotations) }),
  };
}
