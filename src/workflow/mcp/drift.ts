import { canonicalJson, isRecord } from '../values.ts';
import type { McpAction, ToolParameter, ToolSnapshot } from './action.ts';
import { stringsIn } from './server-text.ts';
import {
  allowsType,
  isReadOnly,
  localReference,
  parametersOf,
  toolsOf,
  withAvailableTools,
  withTool,
} from './tools.ts';

type Schema = Record<string, unknown>;

export interface Change {
  /** `breaking`: the call may fail. `notable`: the author should look. `minor`: the server only offers more. */
  weight: 'breaking' | 'notable' | 'minor';
  message: string;
  /** Present when a description changed. */
  text?: { before: string; after: string };
}

/** How a live server differs from what the author saw. */
export interface Drift {
  /** The `validationStatus` that the action has against this server. */
  status: 'valid' | 'missing' | 'invalid';
  changes: Change[];
}

export function driftOf(action: McpAction, liveTools: ToolSnapshot[]): Drift {
  const isFull = action.mode === 'fullNaturalLanguage';
  const live = new Map(liveTools.map((tool) => [tool.name, tool]));
  const saved = toolsOf(action);
  const changes = saved.flatMap((before): Change[] => {
    const after = live.get(before.name);
    if (!after) return [{ weight: 'breaking', message: `The server no longer has the tool "${before.name}".` }];
    const found = [...toolChanges(before, after, action)];
    return isFull ? found.map((change) => ({ ...change, message: `${before.name}: ${change.message}` })) : found;
  });
  if (isFull) {
    const known = new Set(saved.map(({ name }) => name));
    const added = liveTools.map(({ name }) => name).filter((name) => !known.has(name));
    if (added.length > 0) changes.push({ weight: 'minor', message: `New on the server: ${added.join(', ')}.` });
  } else if (action.toolName && !live.has(action.toolName)) return { status: 'missing', changes };
  return { status: changes.some(({ weight }) => weight === 'breaking') ? 'invalid' : 'valid', changes };
}

function* toolChanges(before: ToolSnapshot, after: ToolSnapshot, action: McpAction): Iterable<Change> {
  const listed = action.mode === 'fullNaturalLanguage' ? undefined : action.parameters;
  const saved = before.inputSchema ? parametersOf(before.inputSchema) : listed;
  const live = parametersOf(after.inputSchema ?? {});
  const values = action.mode === 'detailed' ? (action.parameterValues ?? {}) : undefined;
  // With no snapshot of the parameters, only the values can be compared.
  const given = values && live.map((now) => ({ ...now, required: Object.hasOwn(values, now.name) }));
  yield* parameterChanges(saved ?? given ?? live, live, Boolean(before.inputSchema));
  if (before.inputSchema) yield* innerChanges(before.inputSchema, after.inputSchema ?? {});
  if (isReadOnly(before) && !isReadOnly(after)) yield { weight: 'notable', message: 'It is no longer read-only.' };
  yield* descriptionChange('The description', before.description, after.description);
}

function* parameterChanges(saved: ToolParameter[], live: ToolParameter[], isExact: boolean): Iterable<Change> {
  for (const { name, type, required, description } of live) {
    const before = saved.find((parameter) => parameter.name === name);
    if (required && !before?.required) {
      const message = before ? `"${name}" is now required.` : `"${name}" is a new required parameter.`;
      yield { weight: 'breaking', message };
    } else if (!before && isExact) yield { weight: 'minor', message: `"${name}" is a new optional parameter.` };
    if (!before) continue;
    if (before.required && !required && isExact) yield { weight: 'minor', message: `"${name}" is now optional.` };
    const stillFits = before.type.split(' | ').every((one) => allowsType(type, one));
    // An older file names one type even where the schema allows several.
    if (!stillFits || (isExact && before.type !== type)) {
      const message = `"${name}" changed from ${before.type} to ${type}.`;
      yield { weight: stillFits ? 'minor' : 'breaking', message };
    }
    yield* descriptionChange(`The description of "${name}"`, before.description, description);
  }
  for (const { name } of saved) {
    if (!live.some((now) => now.name === name))
      yield { weight: 'breaking', message: `The parameter "${name}" is gone.` };
  }
}

/** What the flat list of parameters does not show. */
function* innerChanges(before: Schema, after: Schema): Iterable<Change> {
  const liveTypes = new Map(parametersOf(after).map(({ name, type }) => [name, type]));
  for (const { name, type } of parametersOf(before)) {
    if (liveTypes.get(name) === type && rulesOf(before, name) !== rulesOf(after, name)) {
      yield { weight: 'notable', message: `The limits, choices or inner fields of "${name}" changed.` };
    }
  }
  if (overallRules(before) !== overallRules(after)) {
    yield { weight: 'notable', message: 'The rules for its arguments as a whole changed.' };
  }
}

function overallRules({ properties, required, $defs, definitions, $schema, ...rules }: Schema): string {
  return canonicalJson(rules);
}

/** A parameter's schema and all that it refers to, without its own description. */
function rulesOf(root: Schema, name: string): string {
  const own = isRecord(root.properties) ? root.properties[name] : undefined;
  const parts = new Set<unknown>([isRecord(own) ? { ...own, description: undefined } : own]);
  for (const part of parts) {
    for (const text of stringsIn(part).sort()) if (text.startsWith('#/')) parts.add(localReference(text, root));
  }
  return canonicalJson([...parts]);
}

function* descriptionChange(subject: string, before?: string | null, after?: string | null): Iterable<Change> {
  if (before && before !== after) {
    yield { weight: 'notable', message: `${subject} changed.`, text: { before, after: after ?? '' } };
  }
}

/**
 * What an author who is looking at an action may take from the live server unasked: the tools of full mode,
 * and the whole schema of an unchanged tool of which an older file kept only the outline.
 */
export function withLiveSnapshot(action: McpAction, liveTools: ToolSnapshot[] | undefined): McpAction {
  if (!liveTools) return action;
  if (action.mode === 'fullNaturalLanguage') return { ...withAvailableTools(action, liveTools), toolName: '' };
  const tool = action.inputSchema ? undefined : liveTools.find(({ name }) => name === action.toolName);
  return tool && driftOf(action, liveTools).changes.length === 0 ? withTool(action, tool) : action;
}

/** The names of the values that a schema rejects. */
export type FindMisfits = (schema: Schema, values: Record<string, unknown>) => string[];

/** Takes the live server's snapshot, and keeps the values that still fit. A tool that is gone changes nothing. */
export function acceptDrift(
  action: McpAction,
  liveTools: ToolSnapshot[],
  findMisfits: FindMisfits,
): { action: McpAction; dropped: string[] } {
  if (action.mode === 'fullNaturalLanguage') return { action: withAvailableTools(action, liveTools), dropped: [] };
  const tool = liveTools.find(({ name }) => name === action.toolName);
  if (!tool) return { action, dropped: [] };
  const updated = withTool(action, tool);
  if (action.mode !== 'detailed') return { action: updated, dropped: [] };
  const values = action.parameterValues ?? {};
  const declares = ({ parameters = [] }: McpAction, name: string): boolean =>
    parameters.some((parameter) => parameter.name === name);
  const misfits = findMisfits(tool.inputSchema ?? {}, values);
  const dropped = Object.keys(values).filter(
    (name) => misfits.includes(name) || (declares(action, name) && !declares(updated, name)),
  );
  const parameterValues = Object.fromEntries(Object.entries(values).filter(([name]) => !dropped.includes(name)));
  return { action: { ...updated, parameterValues }, dropped };
}
