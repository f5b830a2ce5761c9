import type { Flow } from '../workflow/document.ts';
import type { PathPart } from '../workflow/three-way.ts';
import { isRecord } from '../workflow/values.ts';

export const EMPTY_FLOW: Flow = { nodes: [], connections: [] };

/** Fields that have no effect on what a workflow does. A difference in them is never a conflict, and never listed. */
export const INCIDENTAL = new Set<unknown>([
  'autoLayout',
  'position',
  'style',
  'outputPorts',
  'validationStatus',
  'createdAt',
  'updatedAt',
  'schemaVersion',
]);

/** Whether the path leads into a tool's arguments or a default value. The keys and lists there can mean anything. */
export const isInArguments = (path: PathPart[]): boolean =>
  path.includes('parameterValues') || path.includes('default');

/** Whether the path leads to one of the `INCIDENTAL` fields, and not to a key of the author's with the same name. */
export function isIncidental(path: PathPart[]): boolean {
  const parent = path.at(-2);
  const isOfWorkflow = parent === undefined;
  // In a path, a field is a string and an item of a list, such as a step, is an object.
  const isOfListItem = typeof parent === 'object';
  // Under any other field, such as `env` or the frontmatter, the author may have chosen the names.
  const isFormatField = isOfWorkflow || isOfListItem || parent === 'data' || parent === 'action';
  return isFormatField && INCIDENTAL.has(path.at(-1)) && !isInArguments(path);
}

/**
 * Leaves out the `INCIDENTAL` fields of a value and of its `data`, where a step keeps its settings. Other nested
 * objects stay whole, since their keys may be the author's.
 */
export function withoutIncidental(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const fields = Object.entries(value).filter(([key]) => !INCIDENTAL.has(key));
  return Object.fromEntries(fields.map(([key, field]) => [key, key === 'data' ? withoutIncidental(field) : field]));
}

/** Leaves out the settings that an MCP step keeps for its other modes, since they have no effect. */
export function withoutOtherModes(action: Record<string, unknown>): Record<string, unknown> {
  const { preservedDetailedConfig, preservedNaturalLanguageParamConfig, preservedFullNaturalLanguageConfig, ...rest } =
    action;
  return rest;
}
