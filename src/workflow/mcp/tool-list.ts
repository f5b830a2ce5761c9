import { findSecrets } from '../../secrets/find.ts';
import { MASK } from '../../secrets/mask.ts';
import { MAX_NESTING } from '../limits.ts';
import type { Output } from '../results.ts';
import { excerpt, isRecord, listOf, type MapText, mapStrings, nestsDeeper, recordOf } from '../values.ts';
import type { ToolSnapshot } from './action.ts';
import { outputsIn } from './outputs.ts';

/** A snapshot is stored several levels deep in a workflow, which must stay within the format's nesting limit. */
const MAX_SCHEMA_DEPTH = MAX_NESTING - 20;
const HINTS = ['readOnlyHint', 'destructiveHint', 'idempotentHint', 'openWorldHint'];

export interface ParsedToolList {
  tools: ToolSnapshot[];
  skipped: string[];
  /** The names of tools that can only be run as a task. */
  taskOnly: Set<string>;
  outputs: Map<string, Output[]>;
}

export const noTools = (): ParsedToolList => ({ tools: [], skipped: [], taskOnly: new Set(), outputs: new Map() });

/**
 * Reads the `tools` of a `tools/list` reply. A malformed tool is left out, and the rest are kept. `maskKnown` hides the
 * secrets that the caller knows of. A tool for which `isLeftOut` is true is dropped without a message.
 */
export function toolListOf(
  listed: unknown[],
  maskKnown = (text: string): string => text,
  isLeftOut?: (name: string) => boolean,
): ParsedToolList {
  const mask = (text: string): string => maskTokens(maskKnown(text));
  const list = noTools();
  const names = new Set<string>();
  for (const [index, item] of listed.entries()) {
    const tool = recordOf(item);
    const name = typeof tool.name === 'string' ? tool.name : '';
    if (isLeftOut?.(name)) continue;
    const fault = names.has(name) ? 'another tool has the same name' : whyUnusable(name, tool.inputSchema);
    if (fault) {
      const subject = name ? `"${excerpt(mask(name), 80)}"` : `Tool ${index + 1}`;
      list.skipped.push(`${subject} was left out: ${fault}.`);
      continue;
    }
    names.add(name);
    addTool(list, name, tool, mask);
  }
  return list;
}

/** Adds a valid tool to the list. If its output schema is nested too deeply, the tool is added without outputs. */
function addTool(list: ParsedToolList, name: string, tool: Record<string, unknown>, mask: MapText): void {
  list.tools.push({ name, ...snapshotFields(tool, mask) });
  if (!nestsDeeper(tool.outputSchema, MAX_SCHEMA_DEPTH)) {
    list.outputs.set(name, outputsIn(maskSchema(tool.outputSchema, mask)));
  }
  if (recordOf(tool.execution).taskSupport === 'required') list.taskOnly.add(name);
}

/** Says why a listed tool cannot be used. Returns undefined if it can. */
function whyUnusable(name: string, inputSchema: unknown): string | undefined {
  if (!name) return 'it has no name';
  const schema = inputSchema ?? {};
  if (!describesObject(schema)) return 'its input schema does not describe an object';
  return nestsDeeper(schema, MAX_SCHEMA_DEPTH) ? 'its input schema is nested too deeply' : undefined;
}

/** Whether the schema allows an object. One that names no type does. */
function describesObject(schema: unknown): boolean {
  if (!isRecord(schema)) return false;
  const type = schema.type ?? 'object';
  return Array.isArray(type) ? type.includes('object') : type === 'object';
}

const maskTokens = (text: string): string =>
  findSecrets(text).reduce((masked, { value }) => masked.replaceAll(value, MASK), text);

const NAMED_SCHEMA_KEYWORDS = ['properties', 'patternProperties', 'dependentSchemas', 'definitions', '$defs'];
const SAMPLE_KEYWORDS = ['default', 'example', 'examples'];
const PROSE_KEYWORDS = ['title', 'description', 'markdownDescription', '$comment'];

/**
 * Masks secrets in a schema's descriptions, and drops a default or an example that contains one: the server applies
 * its own default anyway. Keywords that decide which values are valid, such as `enum`, are never changed.
 */
function maskSchema(schema: unknown, mask: MapText): unknown {
  if (Array.isArray(schema)) return schema.map((item) => maskSchema(item, mask));
  if (!isRecord(schema)) return schema;
  const choices = listOf(schema.enum);
  function isSecretSample(keyword: string, value: unknown): boolean {
    // A sample that is one of the `enum` values is kept, because the `enum` shows that value anyway.
    if (!SAMPLE_KEYWORDS.includes(keyword) || choices.includes(value)) return false;
    // `mapStrings` returns the same value unless the mask has changed a text in it.
    return mapStrings(value, mask) !== value;
  }
  const kept = Object.entries(schema).filter(([keyword, value]) => !isSecretSample(keyword, value));
  return Object.fromEntries(kept.map(([keyword, value]) => [keyword, maskKeyword(keyword, value, mask)]));
}

function maskKeyword(keyword: string, value: unknown, mask: MapText): unknown {
  // Masking `enum` or `const` would change which values are valid. `maskSchema` has already dropped the secret samples.
  if (keyword === 'enum' || keyword === 'const' || SAMPLE_KEYWORDS.includes(keyword)) return value;
  if (PROSE_KEYWORDS.includes(keyword)) return mapStrings(value, mask);
  if (NAMED_SCHEMA_KEYWORDS.includes(keyword) && isRecord(value)) {
    // The keys here are names, not keywords.
    return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, maskSchema(member, mask)]));
  }
  return maskSchema(value, mask);
}

function isKnownAnnotation([key, value]: [string, unknown]): boolean {
  if (key === 'title') return typeof value === 'string';
  return HINTS.includes(key) && typeof value === 'boolean';
}

/** What a workflow stores of a tool besides its name, with secrets masked. */
function snapshotFields(tool: Record<string, unknown>, mask: MapText): Omit<ToolSnapshot, 'name'> {
  const description = typeof tool.description === 'string' ? mask(tool.description) : '';
  // A server may leave out the schema or its type, but arguments are always an object.
  const inputSchema = { type: 'object', ...recordOf(maskSchema(tool.inputSchema, mask)) };
  const annotations = Object.entries(recordOf(tool.annotations)).filter(isKnownAnnotation);
  if (annotations.length === 0) return { description, inputSchema };
  return { description, inputSchema, annotations: mapStrings(Object.fromEntries(annotations), mask) };
}
