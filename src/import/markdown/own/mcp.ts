import { MCP } from '../../../export/wording.ts';
import type { McpAction, ToolParameter, ToolSnapshot } from '../../../workflow/mcp/action.ts';
import { placeName, TYPE_NOUNS } from '../../../workflow/mcp/arguments/values.ts';
import { callableName, parametersOf } from '../../../workflow/mcp/tools.ts';
import { isRecord, recordOf } from '../../../workflow/values.ts';
import { VARIABLE_TYPES, wholeVariable, withType } from '../../../workflow/variables.ts';
import { jsonIn, type Line } from './line.ts';
import type { Passage } from './passage.ts';

export const READ_ONLY = { readOnlyHint: true };

function firstIn(lines: Line[], phrase: string): Line | undefined {
  for (const line of lines) {
    const slots = line.takeWhole(phrase);
    if (slots) return slots[0] ?? line;
  }
}

/** A quote has lost its indentation, which the comment still has, unless only the quote was edited. */
function intentIn(passage: Passage): string {
  const quoted = passage.takeQuote() ?? '';
  const comment = firstIn(passage.comments, MCP.intent)?.source ?? '';
  const exact = /^"(?:[^"\\]|\\["\\bfnrtu])*"$/.test(comment) ? String(jsonIn(comment)) : '';
  return exact.replace(/[\s\u0085]+/g, '') === quoted.replace(/\s+/g, '') ? exact : quoted;
}

function withTypes(values: unknown, notes: Line[]): unknown {
  const nouns = new Map(
    notes.map((note) => note.takeWhole(MCP.type) ?? []).map(([at, noun]) => [at?.code, noun?.text]),
  );
  function typed(value: unknown, path: string[]): unknown {
    if (Array.isArray(value)) return value.map((item, index) => typed(item, [...path, String(index)]));
    if (isRecord(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, typed(item, [...path, key])]));
    const variable = wholeVariable(value);
    const type = variable && VARIABLE_TYPES.find((one) => TYPE_NOUNS[one] === nouns.get(placeName(path)));
    return variable && type ? withType(variable, type) : value;
  }
  return typed(values, []);
}

function parameterOf(line: Line): ToolParameter[] {
  const [name, type, need] = line.take(MCP.parameter) ?? [];
  const description = name && line.takeWhole(MCP.about)?.[0]?.text;
  return name && type ? [{ name: name.code, type: type.text, required: need?.text === 'required', description }] : [];
}

function detailed(passage: Passage): Partial<McpAction> & { validationStatus?: string } {
  const values = jsonIn(passage.takeFence('json') ?? '{}');
  const parameterValues = recordOf(withTypes(values, passage.takeList(MCP.types)));
  const facts = passage.takeList(MCP.reference);
  const parameters = facts.flatMap(parameterOf);
  const isStored = firstIn(facts, MCP.noParameters) || parameters.length > 0;
  firstIn(facts, MCP.unknownParameters);
  const status = firstIn(facts, MCP.status);
  status?.takeLast(MCP.lastChecked);
  return {
    mode: 'detailed',
    serverId: firstIn(facts, MCP.server)?.code,
    toolName: firstIn(facts, MCP.tool)?.code,
    toolDescription: firstIn(facts, MCP.description)?.text,
    parameters: isStored ? parameters : undefined,
    parameterValues,
    validationStatus: status?.text,
  };
}

function described(passage: Passage): Partial<McpAction> {
  const { comments } = passage;
  const schema = firstIn(comments, MCP.schema);
  const inputSchema = schema && recordOf(jsonIn(schema.source));
  passage.take(MCP.schemaIsData);
  firstIn(comments, MCP.describedMode);
  return {
    mode: 'naturalLanguageParam',
    serverId: firstIn(comments, MCP.server)?.source,
    toolName: firstIn(comments, MCP.tool)?.source,
    parameters: inputSchema && parametersOf(inputSchema),
    inputSchema,
    naturalLanguageParamConfig: { description: intentIn(passage) },
  };
}

function delegated(passage: Passage, serverId: string): McpAction {
  const { items, comments } = passage;
  const readers = new Set(firstIn(items, MCP.readers)?.codes);
  for (const phrase of [MCP.writers, MCP.unlisted]) firstIn(items, phrase);
  for (const phrase of [MCP.fullMode, MCP.server, MCP.available]) firstIn(comments, phrase);
  passage.take(MCP.toolsAreData);
  const availableTools = comments.flatMap((comment): ToolSnapshot[] => {
    const [name, about] = comment.takeWhole(MCP.listed)?.map(({ source }) => source) ?? [];
    if (name === undefined) return [];
    const annotations = readers.has(name) || readers.has(callableName(serverId, name)) ? READ_ONLY : undefined;
    return [{ name, description: about === MCP.undescribed ? undefined : about, annotations }];
  });
  const fullNaturalLanguageConfig = { taskDescription: intentIn(passage), availableTools };
  return { serverId, mode: 'fullNaturalLanguage', fullNaturalLanguageConfig };
}

export function splitCallable(name: string): { serverId: string; toolName: string } {
  const [, serverId = '', toolName = name] = /^mcp__(.+?)__(.*)$/.exec(name) ?? [];
  return { serverId, toolName };
}

/** The call of a step or of a hook. */
export function readAction(passage: Passage): McpAction | undefined {
  const { lead } = passage;
  const [chosenFrom] = lead.take(MCP.choose) ?? [];
  if (chosenFrom) return delegated(passage, chosenFrom.code);
  const [tool] =
    (passage.find(MCP.reference) ||
    passage.find(MCP.schemaIsData) ||
    lead.startsWith(MCP.call + MCP.readOnly) ||
    lead.startsWith(MCP.call + MCP.writes)
      ? lead.take(MCP.call)
      : []) ?? [];
  if (!tool) return undefined;
  const server = lead.take(MCP.onServer)?.[0]?.code;
  const annotations = lead.take(MCP.readOnly) && READ_ONLY;
  lead.take(MCP.writes);
  const isDescribed = lead.take(MCP.derive) || (!lead.take(MCP.exactly) && passage.find(MCP.schemaIsData));
  const { serverId = '', toolName = '', ...rest } = isDescribed ? described(passage) : detailed(passage);
  // Claude Code's name for a tool has lost some characters, so it counts only where it names another tool.
  const qualified = callableName(serverId, toolName) === tool.code ? { serverId, toolName } : splitCallable(tool.code);
  return {
    ...(server ? { serverId: server, toolName: tool.code } : qualified),
    mode: 'detailed',
    ...rest,
    annotations,
  };
}
