import { canonicalJson, isRecord, patched, unlessEmpty } from '../values.ts';
import type { McpAction, ToolParameter, ToolSnapshot } from './action.ts';
import { checkArguments } from './arguments/check.ts';
import { summarize } from './arguments/fields.ts';
import { checkValues } from './arguments/problems.ts';
import { type Dropped, refit } from './arguments/refit.ts';
import { argumentsSchema, propertiesOf, type Schema } from './arguments/shapes.ts';
import { checkAction } from './check.ts';
import { stringsIn } from './server-text.ts';
import {
  allowsType,
  inputSchemaOf,
  isReadOnly,
  localReference,
  parametersOf,
  toolsOf,
  withAvailableTools,
  withTool,
} from './tools.ts';

export interface DriftChange {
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
  changes: DriftChange[];
  /** The action's tools that are missing or no longer read-only. */
  staleTools: string[];
}

/** A saved tool is stale once the server no longer has it, or it is no longer read-only. */
const isStale = (saved: ToolSnapshot, live: ToolSnapshot | undefined): boolean =>
  !live || (isReadOnly(saved) && !isReadOnly(live));

const isBreaking = ({ weight }: DriftChange): boolean => weight === 'breaking';

/** Compares the tools that an action has saved with those that its server has now. */
export function driftOf(action: McpAction, liveTools: ToolSnapshot[]): Drift {
  const live = new Map(liveTools.map((tool) => [tool.name, tool]));
  const saved = toolsOf(action);
  const changes = saved.flatMap((before) => changesOfSavedTool(before, live.get(before.name), action));
  const staleTools = saved.filter((before) => isStale(before, live.get(before.name))).map(({ name }) => name);
  if (action.mode !== 'fullNaturalLanguage') {
    return { ...driftOfOneTool(action, live.get(action.toolName ?? ''), changes), staleTools };
  }
  const status = !changes.some(isBreaking) && fitsSnapshot(action) ? 'valid' : 'invalid';
  return { status, changes: [...changes, ...newTools(saved, liveTools)], staleTools };
}

/** Judges an action that calls one tool. If its values no longer fit that tool, their faults are added to `changes`. */
function driftOfOneTool(
  action: McpAction,
  liveTool: ToolSnapshot | undefined,
  changes: DriftChange[],
): Pick<Drift, 'status' | 'changes'> {
  if (action.toolName && !liveTool) return { status: 'missing', changes };
  if (changes.some(isBreaking)) return { status: 'invalid', changes };
  const updated = liveTool ? withTool(action, liveTool) : action;
  if (fitsSnapshot(updated)) return { status: 'valid', changes };
  return { status: 'invalid', changes: [...newValueFaults(action, updated), ...changes] };
}

/** In full natural-language mode an action has several tools, so each message then starts with the tool's name. */
function changesOfSavedTool(before: ToolSnapshot, after: ToolSnapshot | undefined, action: McpAction): DriftChange[] {
  if (!after) return [{ weight: 'breaking', message: `The server no longer has the tool "${before.name}".` }];
  const changes = [...toolChanges(before, after, action)];
  if (action.mode !== 'fullNaturalLanguage') return changes;
  return changes.map((change) => ({ ...change, message: `${before.name}: ${change.message}` }));
}

/** Reports values that fit the saved tool but not the live one. Even a change that looks harmless can cause that. */
function newValueFaults(saved: McpAction, updated: McpAction): DriftChange[] {
  if (!fitsSnapshot(saved)) return [];
  const fault = remainingFault(updated);
  return fault ? [{ weight: 'breaking', message: `Your values no longer fit. ${fault}` }] : [];
}

function newTools(saved: ToolSnapshot[], liveTools: ToolSnapshot[]): DriftChange[] {
  const known = new Set(saved.map(({ name }) => name));
  const added = liveTools
    .filter(({ name }) => !known.has(name))
    .map((tool) => `${tool.name} (${isReadOnly(tool) ? 'read-only' : 'may write'})`);
  return added.length > 0 ? [{ weight: 'minor', message: `New on the server: ${added.join(', ')}.` }] : [];
}

/** Whether the author's settings are complete, and valid for the stored tool. */
export function fitsSnapshot(action: McpAction): boolean {
  const findings = [...checkAction(action), ...checkValues(action, checkArguments)];
  // An empty list of tools is not the author's fault. It is filled in from the server.
  return findings.every(({ code }) => code === 'MCP_FULL_NL_NO_TOOLS');
}

/** Says what the author must still fix in a detailed action's values. */
export function remainingFault(action: McpAction): string | undefined {
  if (action.mode !== 'detailed') return undefined;
  return summarize(checkArguments(inputSchemaOf(action), action.parameterValues ?? {}));
}

function* toolChanges(before: ToolSnapshot, after: ToolSnapshot, action: McpAction): Iterable<DriftChange> {
  const live = parametersOf(after.inputSchema ?? {});
  const saved = savedParameters(before, action, live);
  const hasSavedSchema = Boolean(before.inputSchema);
  yield* parameterChanges(saved, live, hasSavedSchema);
  if (before.inputSchema) yield* innerChanges(before.inputSchema, after.inputSchema ?? {});
  if (isReadOnly(before) && !isReadOnly(after)) yield { weight: 'notable', message: 'It is no longer read-only.' };
  yield* descriptionChange('The description', before.description, after.description, hasSavedSchema);
}

/**
 * The parameters that the tool had when the step was saved. An older file may have no record of them. The `live`
 * parameters then stand in, so that no change is reported, except for what a detailed action's values reveal.
 */
function savedParameters(before: ToolSnapshot, action: McpAction, live: ToolParameter[]): ToolParameter[] {
  if (before.inputSchema) return parametersOf(before.inputSchema);
  // The action's flat list describes a single tool, so it is of no use in full natural-language mode.
  if (action.parameters && action.mode !== 'fullNaturalLanguage') return action.parameters;
  if (action.mode !== 'detailed') return live;
  // The values show which parameters the step knew. Only those count as formerly required, so that a required
  // parameter with no value is reported as "now required".
  const values = action.parameterValues ?? {};
  return live.map((parameter) => ({ ...parameter, required: Object.hasOwn(values, parameter.name) }));
}

/** Minor changes are reported only with `hasSavedSchema`, because an older file's flat list is not exact. */
function* parameterChanges(
  saved: ToolParameter[],
  live: ToolParameter[],
  hasSavedSchema: boolean,
): Iterable<DriftChange> {
  for (const parameter of live) {
    const { name, required } = parameter;
    const before = saved.find((candidate) => candidate.name === name);
    if (before) yield* changesInParameter(before, parameter, hasSavedSchema);
    else if (required) yield { weight: 'breaking', message: `"${name}" is a new required parameter.` };
    else if (hasSavedSchema) yield { weight: 'minor', message: `"${name}" is a new optional parameter.` };
  }
  for (const { name } of saved) {
    const isGone = !live.some((current) => current.name === name);
    if (isGone) yield { weight: 'breaking', message: `The parameter "${name}" is gone.` };
  }
}

function* changesInParameter(
  before: ToolParameter,
  after: ToolParameter,
  hasSavedSchema: boolean,
): Iterable<DriftChange> {
  const { name, required, description } = after;
  if (required && !before.required) yield { weight: 'breaking', message: `"${name}" is now required.` };
  // An older file has no saved schema, and its list of parameters is too inexact to report a minor change from.
  if (before.required && !required && hasSavedSchema) yield { weight: 'minor', message: `"${name}" is now optional.` };
  yield* typeChange(before, after, hasSavedSchema);
  yield* descriptionChange(`The description of "${name}"`, before.description, description, hasSavedSchema);
}

function* typeChange(before: ToolParameter, after: ToolParameter, hasSavedSchema: boolean): Iterable<DriftChange> {
  const message = `"${after.name}" changed from ${before.type} to ${after.type}.`;
  const stillFits = before.type.split(' | ').every((one) => allowsType(after.type, one));
  // An older file has no saved schema, and names one type even where the tool allows several.
  const isKnownToDiffer = hasSavedSchema && before.type !== after.type;
  if (!stillFits) yield { weight: 'breaking', message };
  else if (isKnownToDiffer) yield { weight: 'minor', message };
}

/** Finds the changes that the flat list of parameters does not show. */
function* innerChanges(before: Schema, after: Schema): Iterable<DriftChange> {
  const liveTypes = new Map(parametersOf(after).map(({ name, type }) => [name, type]));
  for (const { name, type } of parametersOf(before)) {
    // A parameter that is gone or has another type shows in the flat list, and is not reported twice.
    const hasSameType = liveTypes.get(name) === type;
    if (hasSameType && parameterRules(before, name) !== parameterRules(after, name)) {
      yield { weight: 'notable', message: `The limits, choices or inner fields of "${name}" changed.` };
    }
  }
  if (overallRules(before) !== overallRules(after)) {
    yield { weight: 'notable', message: 'The rules for its arguments as a whole changed.' };
  }
}

/** The rules of a schema that belong to no single parameter, as text that can be compared. */
function overallRules({ properties, required, $defs, definitions, $schema, ...rules }: Schema): string {
  return canonicalJson(rules);
}

/** A parameter's schema and all that it refers to, without its own description, as text that can be compared. */
function parameterRules(root: Schema, name: string): string {
  const own = isRecord(root.properties) ? root.properties[name] : undefined;
  const withoutDescription = isRecord(own) ? { ...own, description: undefined } : own;
  const parts = new Set<unknown>([withoutDescription]);
  // The loop also visits the parts that it adds. References are sorted, so that the order of keys makes no difference.
  for (const part of parts) {
    const references = stringsIn(part).filter((text) => text.startsWith('#/'));
    for (const reference of references.sort()) parts.add(localReference(reference, root));
  }
  return canonicalJson([...parts]);
}

/** An added description is reported only with `hasSavedSchema`, because an older file may have left it out. */
function* descriptionChange(
  subject: string,
  saved: string | null | undefined,
  live: string | null | undefined,
  hasSavedSchema: boolean,
): Iterable<DriftChange> {
  const before = saved ?? '';
  const after = live ?? '';
  const isBeforeKnown = hasSavedSchema || before !== '';
  if (isBeforeKnown && before !== after) {
    yield { weight: 'notable', message: `${subject} changed.`, text: { before, after } };
  }
}

/** Whether an older file stored a tool without its schema, and the server has not changed since. */
function canAddSchemas(action: McpAction, liveTools: ToolSnapshot[]): boolean {
  const lacksSchema = toolsOf(action).some(({ inputSchema }) => !inputSchema);
  return lacksSchema && driftOf(action, liveTools).changes.length === 0;
}

/**
 * Copies from the live server what is safe to take without asking: schemas that an older file lacks, and the tool list
 * of full natural-language mode if it is still empty.
 */
export function withLiveSnapshot(action: McpAction, liveTools: ToolSnapshot[] | undefined): McpAction {
  if (!liveTools) return action;
  if (action.mode !== 'fullNaturalLanguage') {
    const tool = liveTools.find(({ name }) => name === action.toolName);
    return tool && canAddSchemas(action, liveTools) ? withTool(action, tool) : action;
  }
  const takesLiveTools = toolsOf(action).length === 0 || canAddSchemas(action, liveTools);
  const updated = takesLiveTools ? withAvailableTools(action, liveTools) : action;
  // The agent chooses the tool in this mode, so the action must not name one.
  return { ...updated, toolName: '' };
}

export interface Update {
  action: McpAction;
  dropped: Dropped[];
}

const parameterNames = (action: McpAction): string[] =>
  Object.keys(propertiesOf(argumentsSchema(inputSchemaOf(action))));

/** Points an action at another tool, or a later version of its tool, and keeps the values that still fit. */
export function moveToTool(action: McpAction, tool: ToolSnapshot): Update {
  const updated = withTool(action, tool);
  if (action.mode !== 'detailed') return { action: updated, dropped: [] };
  const written = action.parameterValues ?? {};
  // For the same tool, only the values of removed parameters are dropped, and a key that it never declared stays.
  // For another tool, every key that it does not declare is dropped.
  const isSameTool = tool.name === action.toolName;
  const droppableKeys = isSameTool ? parameterNames(action) : Object.keys(written);
  const declared = new Set(parameterNames(updated));
  const keysToDrop = droppableKeys.filter((name) => !declared.has(name));
  const { values, dropped } = refit(tool.inputSchema ?? {}, written, keysToDrop);
  return { action: { ...updated, parameterValues: values }, dropped };
}

/** Updates the stored snapshot from the live server. If the tool is missing, nothing changes. */
export function acceptDrift(action: McpAction, liveTools: ToolSnapshot[]): Update {
  if (action.mode === 'fullNaturalLanguage') {
    const stillApproved = action.preApprovedTools?.filter((name) => liveTools.some((tool) => tool.name === name));
    const preApprovedTools = unlessEmpty(stillApproved);
    return { action: patched(withAvailableTools(action, liveTools), { preApprovedTools }), dropped: [] };
  }
  const tool = liveTools.find(({ name }) => name === action.toolName);
  return tool ? moveToTool(action, tool) : { action, dropped: [] };
}
