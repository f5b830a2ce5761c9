import type { McpAction, ToolParameter, ToolSnapshot } from '../workflow/mcp/action.ts';
import { approvedText, stringsIn, withoutHidden } from '../workflow/mcp/server-text.ts';
import { inputSchemaOf, parametersOf } from '../workflow/mcp/tools.ts';
import { excerpt, isRecord } from '../workflow/values.ts';

const MAX_DESCRIPTION_LENGTH = 200;
const MAX_SUMMARY_LENGTH = 100;
/** The capital letter keeps most abbreviations, such as "e.g. a file", inside their sentence. */
const BETWEEN_SENTENCES = /(?<=[.!?]) (?=\p{Lu})/u;
const PROSE_KEYWORDS = new Set(['description', 'title']);
const VALUE_KEYWORDS = new Set(['const', 'default', 'enum', 'examples']);
const NAMED_SCHEMA_KEYWORDS = new Set(['properties', 'patternProperties', '$defs', 'definitions']);
const UNHELPFUL_KEYWORD = /^(?:\$schema|\$comment|markdownDescription|x-.*)$/;

/** A server's description as it is exported: approved, on one line, and short. */
export function shortDescription(action: McpAction, description: string | null | undefined): string | undefined {
  return excerpt(withoutHidden(approvedText(action, description) ?? ''), MAX_DESCRIPTION_LENGTH) || undefined;
}

/**
 * A description for a list of tools: its first sentence, and those after it that fit a short line. The agent has the
 * rest from the server. A text that the user has reviewed is not shortened further.
 */
export function toolSummary(action: McpAction, description: string | null | undefined): string | undefined {
  const short = shortDescription(action, description);
  const isReviewed = action.reviewedDescriptions?.some(({ original }) => original === description);
  if (!short || isReviewed) return short;
  const [first = '', ...later] = short.split(BETWEEN_SENTENCES);
  let summary = first;
  for (const sentence of later) {
    const longer = `${summary} ${sentence}`;
    if (longer.length > MAX_SUMMARY_LENGTH) break;
    summary = longer;
  }
  return summary;
}

/** Whether a tool's parameters are known. An injected hook stores only its tools' names. */
export const storesParameters = (action: McpAction, tool: ToolSnapshot): boolean =>
  Boolean(tool.inputSchema ?? (action.mode !== 'fullNaturalLanguage' && action.parameters));

const isApprovedAsItIs = (action: McpAction, text: string): boolean =>
  text === '' || approvedText(action, text) === text;

/**
 * A tool's parameters as they are exported. Names and types come from the server, so a parameter is left out if either
 * is flagged as suspicious and the user has not accepted it.
 */
export function exportedParameters(action: McpAction, tool: ToolSnapshot): ToolParameter[] {
  // `action.parameters` describes one fixed tool, so it does not apply where the agent chooses the tool.
  const stored = action.mode === 'fullNaturalLanguage' ? undefined : action.parameters;
  const parameters = stored?.length ? stored : parametersOf(tool.inputSchema ?? {});
  return parameters.filter(({ name, type }) => isApprovedAsItIs(action, name) && isApprovedAsItIs(action, type));
}

/** The tool's stored schema with short descriptions, and without any text that is flagged and not reviewed. */
export function exportedSchema(action: McpAction): unknown {
  const isApproved = (value: unknown): boolean => stringsIn(value).every((text) => isApprovedAsItIs(action, text));

  function mapEntries(record: object, change: (key: string, value: unknown) => unknown): unknown {
    const entries = Object.entries(record).filter(([key]) => isApproved(key));
    return Object.fromEntries(entries.map(([key, value]) => [key, change(key, value)]));
  }

  /** Returns undefined for a keyword that is left out. */
  function cleanKeyword(key: string, value: unknown): unknown {
    if (UNHELPFUL_KEYWORD.test(key)) return undefined;
    if (PROSE_KEYWORDS.has(key)) return typeof value === 'string' ? shortDescription(action, value) : undefined;
    if (VALUE_KEYWORDS.has(key)) return isApproved(value) ? value : undefined;
    if (NAMED_SCHEMA_KEYWORDS.has(key) && isRecord(value)) return mapEntries(value, (_, schema) => clean(schema));
    return clean(value);
  }

  function clean(schema: unknown): unknown {
    if (Array.isArray(schema)) return schema.map(clean).filter((item) => item !== undefined);
    if (isRecord(schema)) return mapEntries(schema, cleanKeyword);
    return isApproved(schema) ? schema : undefined;
  }

  return clean(withoutUnusedDefinitions(inputSchemaOf(action)));
}

/** Removes the `$defs` that the schema does not refer to. Some servers repeat every shared definition in every tool. */
function withoutUnusedDefinitions(schema: Record<string, unknown>): Record<string, unknown> {
  const { $defs, ...rest } = schema;
  if (!isRecord($defs)) return schema;
  const used = new Map<string, unknown>();
  // The loop also visits the definitions that it adds, since they may refer to others.
  const pending: unknown[] = [rest];
  for (const part of pending) {
    for (const text of stringsIn(part)) {
      const name = /^#\/\$defs\/([^/]+)/.exec(text)?.[1];
      if (name === undefined || used.has(name)) continue;
      // This reference cannot be followed, so it is not safe to remove any definition.
      if (!Object.hasOwn($defs, name)) return schema;
      used.set(name, $defs[name]);
      pending.push($defs[name]);
    }
  }
  return used.size > 0 ? { ...rest, $defs: Object.fromEntries(used) } : rest;
}
