import { envNamesIn } from '../command-text.ts';
import type { FlowId, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { allFlows, flowOf, nodeOf } from '../flows.ts';
import { type McpHook, mapHookText } from '../hooks.ts';
import { isEnvName } from '../kinds/shell.ts';
import { choicesOf, commandOf, mapNodeText, titleOf, type WorkflowNode } from '../node.ts';
import { mapOnlyIfText } from '../only-if.ts';
import { escapeRegExp, groupBy, type MapText, mapKeeping } from '../values.ts';
import { findVariables } from '../variables.ts';
import { withEnvRenamed } from './command-env.ts';
import { editFlow } from './flow.ts';
import { updateNodeData } from './nodes.ts';

/** A text that a step's author wrote, and its path in the step's data. */
export interface TextField {
  path: string[];
  text: string;
}

/** Fields that the author writes, but in which variables have no effect. */
const FIELDS_WITHOUT_VARIABLES = ['label', 'description', 'command', 'text'];

/** Copies a step's data, a hook or a condition, and applies `map` to each text that may contain variables. */
type MapTexts = (map: MapText) => unknown;

/**
 * Lists the texts in `value` that may contain variables. Only `mapTexts` knows which those are, so it is made to change
 * them all, and its result is compared with `value`.
 */
function textsWithVariables(value: unknown, mapTexts: MapTexts, path: string[]): TextField[] {
  const changedCopy = mapTexts((text) => `${text}.`);
  return findChangedTexts(value, changedCopy, path);
}

/** Lists each text in `original` that differs in `copy`. `path` leads to `original`. */
function findChangedTexts(original: unknown, copy: unknown, path: string[]): TextField[] {
  if (original === copy) return [];
  if (typeof original === 'string') return [{ path, text: original }];
  if (typeof original !== 'object' || original === null) return [];
  return Object.entries(original).flatMap(([key, value]) =>
    findChangedTexts(value, Reflect.get(Object(copy), key), [...path, key]),
  );
}

/** Lists the texts that the author wrote in a step's data or in a hook, in the order of its fields. */
function authorTextsIn(owner: object, mapTexts: MapTexts): TextField[] {
  const withVariablesByField = groupBy(textsWithVariables(owner, mapTexts, []), ({ path }) => path[0]);
  return Object.entries(owner).flatMap(([key, value]) => {
    if (typeof value === 'string' && FIELDS_WITHOUT_VARIABLES.includes(key)) return [{ path: [key], text: value }];
    return withVariablesByField.get(key) ?? [];
  });
}

/** Lists the texts that the author wrote in a step's data. */
export function textFieldsOf(node: WorkflowNode): TextField[] {
  const fields = authorTextsIn(node.data, (map) => mapNodeText(node, map).data);
  // A question's options may hold variables in their labels, and are found above. A branch's label is plain text.
  const branches = 'branches' in node.data ? choicesOf(node) : [];
  return [
    ...fields,
    ...branches.map(({ label }, index) => ({ path: ['branches', String(index), 'label'], text: label })),
  ];
}

/** A text that is not in a step's data. Its path starts at the workflow. */
export interface OuterText extends TextField {
  title: string;
  /** The step that it belongs to, if any. */
  nodeId?: string;
  flowId?: FlowId;
  /** The hook that it belongs to, if any. */
  hookId?: string;
}

/** A step's texts outside its data: when it runs, and what its result fields hold. `nodePath` leads to the step. */
function outerTextsOfNode(node: WorkflowNode, nodePath: string[]): OuterText[] {
  const { onlyIf, outputs = [] } = node;
  const conditions = textsWithVariables(onlyIf, (map) => onlyIf && mapOnlyIfText(onlyIf, map), [...nodePath, 'onlyIf']);
  const descriptions = outputs.map(({ name, description = '' }, index) => ({
    title: `${titleOf(node)} · Field ${name}: What it holds`,
    path: [...nodePath, 'outputs', String(index), 'description'],
    text: description,
  }));
  return [...conditions.map((field) => ({ ...field, title: `${titleOf(node)} · Only if` })), ...descriptions];
}

/** The label of a text in a hook's action or rule. `path` starts at the hook. */
function hookTextLabel([part, field, ...keys]: string[]): string {
  if (part === 'expect') return 'Passes if';
  return field === 'parameterValues' ? keys.join('.') : 'Task';
}

/** The texts that a hook's author writes. `hookPath` leads to the hook. */
function textsInHook(hook: McpHook, hookPath: string[]): OuterText[] {
  const foundTexts = authorTextsIn(hook, (map) => mapHookText(hook, map));
  const fields = [
    { label: 'Name', path: ['name'], text: hook.name },
    ...foundTexts.map((field) => ({ ...field, label: hookTextLabel(field.path) })),
    { label: 'It fails if', path: ['failureCriteria'], text: hook.failureCriteria ?? '' },
  ];
  return fields.map(({ label, path, text }) => ({
    title: `Hook ${hook.name} · ${label}`,
    path: [...hookPath, ...path],
    text,
    hookId: hook.id,
  }));
}

function ownTextsOf({ description = '', instructions = '', inputs = [], results = {} }: Workflow): OuterText[] {
  return [
    { title: 'Description', path: ['description'], text: description },
    { title: 'Instructions', path: ['instructions'], text: instructions },
    ...inputs.map((input, index) => ({
      title: `Input ${input.name} · What it is`,
      path: ['inputs', String(index), 'description'],
      text: input.description ?? '',
    })),
    ...Object.entries(results).map(([name, text]) => ({ title: `Result ${name}`, path: ['results', name], text })),
  ];
}

function outerTextsOfSteps(workflow: Workflow): OuterText[] {
  return allFlows(workflow).flatMap(({ flow, flowId }, flowIndex) => {
    // The main flow comes first, and is the workflow itself.
    const flowPath = flowId === undefined ? [] : ['subAgentFlows', String(flowIndex - 1)];
    return flow.nodes.flatMap((node, nodeIndex) => {
      const texts = outerTextsOfNode(node, [...flowPath, 'nodes', String(nodeIndex)]);
      return texts.map((text) => ({ ...text, nodeId: node.id, flowId }));
    });
  });
}

/** The texts of the workflow itself and of its hooks, and those of its steps that `textFieldsOf` leaves out. */
export function outerTextsOf(workflow: Workflow): OuterText[] {
  const { mcpHooks = [] } = workflow;
  const hookTexts = mcpHooks.flatMap((hook, index) => textsInHook(hook, ['mcpHooks', String(index)]));
  return [...ownTextsOf(workflow), ...outerTextsOfSteps(workflow), ...hookTexts];
}

/** A copy of `value` with `text` at a path. */
function withText<Value>(value: Value, [key, ...rest]: string[], text: string): Value {
  if (key === undefined) return text as Value;
  const inner = withText(Reflect.get(Object(value), key), rest, text);
  if (Array.isArray(value)) return value.with(Number(key), inner) as Value;
  return { ...value, [key]: inner };
}

export function setText(workflow: Workflow, nodeId: string, { path, text }: TextField, flowId?: FlowId): Workflow {
  const { data } = nodeOf(flowOf(workflow, flowId), nodeId);
  return updateNodeData(workflow, nodeId, withText(data, path, text), flowId);
}

export interface Search {
  find: string;
  matchCase: boolean;
}

const isCommandPath = (path: string[]): boolean => path.join() === 'command';

/** The environment variables that the step sets, if `path` leads to its command. */
export function envNamesAt(node: WorkflowNode, path: string[]): string[] {
  return isCommandPath(path) ? Object.keys(commandOf(node)?.env ?? {}) : [];
}

const withoutDollar = (text: string): string => text.replace(/^\$/, '');

/**
 * Where the words occur in a text. A match inside a variable, or inside a command's use of one of `envNames`, is left
 * out, because replacing it would break the reference. To get those, search for the braces or for the whole name.
 */
export function matchesIn(
  text: string,
  { find, matchCase }: Search,
  envNames: string[] = [],
): [from: number, to: number][] {
  if (!find) return [];
  const searchesForBraces = /\{\{|\}\}/.test(find);
  const variables = searchesForBraces ? [] : findVariables(text).map(({ raw }) => escapeRegExp(raw));
  const envUses = envNames
    .filter((name) => name !== withoutDollar(find))
    .map((name) => `\\$\\{?${escapeRegExp(name)}\\b`);
  const skipped = new Set([...variables, ...envUses]);
  // The skipped parts come first in the pattern and use up their text. Only the words themselves are captured.
  const pattern = new RegExp([...skipped, `(${escapeRegExp(find)})`].join('|'), matchCase ? 'gu' : 'giu');
  const ranges: [number, number][] = [];
  for (const match of text.matchAll(pattern)) {
    const [, words] = match;
    if (words) ranges.push([match.index, match.index + words.length]);
  }
  return ranges;
}

/** Replaces each match that `matchesIn` finds. `envNames` are the environment variables whose uses must not break. */
export function replaceMatches(text: string, search: Search, by: string, envNames?: string[]): string {
  let result = '';
  let copiedUpTo = 0;
  for (const [start, end] of matchesIn(text, search, envNames)) {
    result += text.slice(copiedUpTo, start) + by;
    copiedUpTo = end;
  }
  return result + text.slice(copiedUpTo);
}

/**
 * `before` and `after` are one step, before and after a replacement in its command. If the replaced words were the name
 * of an environment variable that the step sets, this renames that variable too.
 */
function withEnvNameReplaced(before: WorkflowNode, after: WorkflowNode, { find }: Search, by: string): WorkflowNode {
  const settings = commandOf(after);
  const oldName = withoutDollar(find);
  const newName = withoutDollar(by);
  if (!settings?.env || oldName === newName) return after;
  if (!Object.hasOwn(settings.env, oldName) || !usesEnvName(before, oldName)) return after;
  // With `$NAME` replaced by plain text, the command just no longer uses the variable.
  const dropsDollar = find.startsWith('$') && !by.startsWith('$');
  if (dropsDollar) return after;

  // Replacing `OLD` with `$NEW` would turn `$OLD` into `$$NEW`.
  const addsDollar = !find.startsWith('$') && by.startsWith('$');
  const isFreeName = isEnvName(newName) && !Object.hasOwn(settings.env, newName);
  if (addsDollar || !isFreeName) {
    throw new UserError(
      'invalid',
      `"${titleOf(before)}" sets the environment variable ${oldName}, which cannot be renamed to "${by}". Give a free name of letters, digits and _.`,
    );
  }
  return { ...after, data: { ...after.data, ...withEnvRenamed(settings, oldName, newName) } } as WorkflowNode;
}

function usesEnvName(node: WorkflowNode, name: string): boolean {
  return envNamesIn(commandOf(node)?.command ?? '').includes(name);
}

function replaceInField(node: WorkflowNode, { path, text }: TextField, search: Search, by: string): WorkflowNode {
  const envNames = envNamesAt(node, path);
  const newText = replaceMatches(text, search, by, envNames);
  if (newText === text) return node;
  const newNode = withText(node, ['data', ...path], newText);
  return envNames.length > 0 ? withEnvNameReplaced(node, newNode, search, by) : newNode;
}

/** Replaces in one text of one step. */
export function replaceInText(
  workflow: Workflow,
  place: { nodeId: string; flowId?: FlowId; field: TextField },
  search: Search,
  by: string,
): Workflow {
  const { nodeId, flowId, field } = place;
  const { data } = replaceInField(nodeOf(flowOf(workflow, flowId), nodeId), field, search, by);
  return updateNodeData(workflow, nodeId, { ...data }, flowId);
}

export function replaceInOuterText(
  workflow: Workflow,
  { path, text }: TextField,
  search: Search,
  by: string,
): Workflow {
  const newText = replaceMatches(text, search, by);
  return newText === text ? workflow : withText(workflow, path, newText);
}

function replaceInNodeData(node: WorkflowNode, search: Search, by: string): WorkflowNode {
  const fields = textFieldsOf(node);
  // The command comes last, because it may rename an environment variable, whose old name is in another field's path.
  const commandLast = [
    ...fields.filter(({ path }) => !isCommandPath(path)),
    ...fields.filter(({ path }) => isCommandPath(path)),
  ];
  return commandLast.reduce((result, field) => replaceInField(result, field, search, by), node);
}

/** Replaces in the workflow's own texts, in its hooks, and in every step of every flow. */
export function replaceEverywhere(workflow: Workflow, search: Search, by: string): Workflow {
  let result = workflow;
  for (const field of outerTextsOf(workflow)) result = replaceInOuterText(result, field, search, by);
  for (const { flow, flowId } of allFlows(result)) {
    const nodes = mapKeeping(flow.nodes, (node) => replaceInNodeData(node, search, by));
    result = editFlow(result, flowId, () => ({ nodes }));
  }
  return result;
}
