import { isRecord } from '../values.ts';
import type { McpAction, ToolParameter, ToolSnapshot } from './action.ts';
import { isReadOnly, parametersOf, toolsOf, withAvailableTools, withTool } from './tools.ts';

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
  const changes = [...parameterChanges(saved ?? given ?? live, live, Boolean(before.inputSchema))];
  yield* changes;
  if (changes.length === 0 && before.inputSchema && canonical(before.inputSchema) !== canonical(after.inputSchema)) {
    yield { weight: 'notable', message: 'The limits, choices or inner fields of its parameters changed.' };
  }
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
    const [was, now] = [before.type.split(' | '), type.split(' | ')];
    const stillFits = type === 'any' || was.every((one) => now.includes(one));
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

function* descriptionChange(subject: string, before?: string | null, after?: string | null): Iterable<Change> {
  if (before && before !== after) {
    yield { weight: 'notable', message: `${subject} changed.`, text: { before, after: after ?? '' } };
  }
}

/** JSON in which the order of keys does not count. */
function canonical(schema: unknown): string {
  return JSON.stringify(schema, (_, value) =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
}

/** The names of the values that a schema rejects. */
export type FindMisfits = (schema: Record<string, unknown>, values: Record<string, unknown>) => string[];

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
