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

/** Reads the `tools` of a `tools/list` reply. A malformed tool is left out, and the rest are kept. */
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
    const fault = names.has(name) ? 'another tool has the same name' : faultOf(name, tool.inputSchema);
    if (fault) {
      list.skipped.push(`${name ? `"${excerpt(mask(name), 80)}"` : `Tool ${index + 1}`} was left out: ${fault}.`);
      continue;
    }
    names.add(name);
    list.tools.push({ name, ...snapshotFields(tool, mask) });
    if (!nestsDeeper(tool.outputSchema, MAX_SCHEMA_DEPTH))
      list.outputs.set(name, outputsIn(maskSchema(tool.outputSchema, mask)));
    if (recordOf(tool.execution).taskSupport === 'required') list.taskOnly.add(name);
  }
  return list;
}

function faultOf(name: string, inputSchema: unknown): string | undefined {
  if (!name) return 'it has no name';
  const schema = inputSchema ?? {};
  if (!isRecord(schema) || ![schema.type ?? 'object'].flat().includes('object'))
    return 'its input schema does not describe an object';
  return nestsDeeper(schema, MAX_SCHEMA_DEPTH) ? 'its input schema is nested too deeply' : undefined;
}

const maskTokens = (text: string): string =>
  findSecrets(text).reduce((masked, { value }) => masked.replaceAll(value, MASK), text);

const SCHEMA_MAPS = ['properties', 'patternProperties', 'dependentSchemas', 'definitions', '$defs'];
const SAMPLES = ['default', 'example', 'examples'];
const PROSE = ['title', 'description', 'markdownDescription', '$comment'];

/**
 * Masks secrets in a schema's descriptions, and drops a default or an example that contains one: the server applies
 * its own default anyway. Keywords that decide which values are valid, such as `enum`, are never changed.
 */
function maskSchema(schema: unknown, mask: MapText): unknown {
  if (Array.isArray(schema)) return schema.map((item) => maskSchema(item, mask));
  if (!isRecord(schema)) return schema;
  const entries = Object.entries(schema).flatMap(([key, value]) => {
    if (key === 'enum' || key === 'const') return [[key, value]];
    if (SAMPLES.includes(key)) {
      const isChoice = listOf(schema.enum).includes(value);
      return isChoice || mapStrings(value, mask) === value ? [[key, value]] : [];
    }
    if (PROSE.includes(key)) return [[key, mapStrings(value, mask)]];
    if (!SCHEMA_MAPS.includes(key) || !isRecord(value)) return [[key, maskSchema(value, mask)]];
    const members = Object.entries(value).map(([name, member]) => [name, maskSchema(member, mask)]);
    return [[key, Object.fromEntries(members)]];
  });
  return Object.fromEntries(entries);
}

function snapshotFields(tool: Record<string, unknown>, mask: MapText): Omit<ToolSnapshot, 'name'> {
  const annotations = Object.entries(recordOf(tool.annotations)).filter(([key, value]) =>
    key === 'title' ? typeof value === 'string' : HINTS.includes(key) && typeof value === 'boolean',
  );
  return {
    description: typeof tool.description === 'string' ? mask(tool.description) : '',
    inputSchema: { type: 'object', ...recordOf(maskSchema(tool.inputSchema, mask)) },
    ...(annotations.length > 0 && { annotations: mapStrings(Object.fromEntries(annotations), mask) }),
  };
}
