import type { FlowId, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { allFlows, flowOf, nodeOf } from '../flows.ts';
import { type McpHook, mapHookText } from '../hooks.ts';
import { isEnvName } from '../kinds/shell.ts';
import { choicesOf, commandOf, mapNodeText, titleOf, type WorkflowNode } from '../node.ts';
import { mapOnlyIfText } from '../only-if.ts';
import { mapKeeping } from '../values.ts';
import { findVariables } from '../variables.ts';
import { envNamesIn, withEnvRenamed } from './command-env.ts';
import { editFlow } from './flow.ts';
import { updateNodeData } from './nodes.ts';

/** A text that a step's author wrote, and its path in the step's data. */
export interface TextField {
  path: string[];
  text: string;
}

/** The author writes these fields too, but they cannot contain variables. */
const PLAIN_TEXTS = ['label', 'description', 'command', 'text'];

/** Changes a text in an arbitrary way. Comparing the changed copy with the original then shows where the texts are. */
const markChanged = (text: string): string => `${text}.`;

/** Lists each text in `value` that differs from the one at the same path in `other`, and each of the `PLAIN_TEXTS`. */
function differences(value: unknown, other: unknown, path: string[]): TextField[] {
  if (typeof value === 'string') {
    const isPlain = path.length === 1 && PLAIN_TEXTS.includes(path[0] ?? '');
    return value !== other || isPlain ? [{ path, text: value }] : [];
  }
  if (typeof value !== 'object' || value === null) return [];
  // The top level is searched even if it is unchanged, because the plain texts are there.
  if (value === other && path.length > 0) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    differences(item, Reflect.get(Object(other), key), [...path, key]),
  );
}

export function textFieldsOf(node: WorkflowNode): TextField[] {
  // A kind exposes its texts only through `mapNodeText`, so this changes them all and looks for the differences.
  const fields = differences(node.data, mapNodeText(node, markChanged).data, []);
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
  const conditions = differences(onlyIf, onlyIf && mapOnlyIfText(onlyIf, markChanged), [...nodePath, 'onlyIf']);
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
  const textsWithVariables = differences(hook, mapHookText(hook, markChanged), []);
  const fields = [
    { label: 'Name', path: ['name'], text: hook.name },
    ...textsWithVariables.map((field) => ({ ...field, label: hookTextLabel(field.path) })),
    { label: 'It fails if', path: ['failureCriteria'], text: hook.failureCriteria ?? '' },
  ];
  return fields.map(({ label, path, text }) => ({
    title: `Hook ${hook.name} · ${label}`,
    path: [...hookPath, ...path],
    text,
    hookId: hook.id,
  }));
}

/** The texts of the workflow itself and of its hooks, and those of its steps that `textFieldsOf` leaves out. */
export function outerTextsOf(workflow: Workflow): OuterText[] {
  const { description = '', instructions = '', inputs = [], results = {}, mcpHooks = [] } = workflow;
  const ownTexts = [
    { title: 'Description', path: ['description'], text: description },
    { title: 'Instructions', path: ['instructions'], text: instructions },
    ...inputs.map((input, index) => ({
      title: `Input ${input.name} · What it is`,
      path: ['inputs', String(index), 'description'],
      text: input.description ?? '',
    })),
    ...Object.entries(results).map(([name, text]) => ({ title: `Result ${name}`, path: ['results', name], text })),
  ];
  const stepTexts = allFlows(workflow).flatMap(({ flow, flowId }, flowIndex) => {
    // The main flow comes first, and is the workflow itself.
    const flowPath = flowId === undefined ? [] : ['subAgentFlows', String(flowIndex - 1)];
    return flow.nodes.flatMap((node, nodeIndex) => {
      const texts = outerTextsOfNode(node, [...flowPath, 'nodes', String(nodeIndex)]);
      return texts.map((text) => ({ ...text, nodeId: node.id, flowId }));
    });
  });
  const hookTexts = mcpHooks.flatMap((hook, index) => textsInHook(hook, ['mcpHooks', String(index)]));
  return [...ownTexts, ...stepTexts, ...hookTexts];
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

const escapeRegExp = (words: string): string => words.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

/** The environment variables that the step sets, if `path` leads to its command. */
export function envNamesAt(node: WorkflowNode, path: string[]): string[] {
  return path.join() === 'command' ? Object.keys(commandOf(node)?.env ?? {}) : [];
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

export function replaced(text: string, search: Search, by: string, envNames?: string[]): string {
  let result = '';
  let from = 0;
  for (const [start, end] of matchesIn(text, search, envNames)) {
    result += text.slice(from, start) + by;
    from = end;
  }
  return result + text.slice(from);
}

/** Replacing the name of an environment variable that the step sets renames that variable. */
function withEnvNameReplaced(
  node: WorkflowNode,
  replacedNode: WorkflowNode,
  { find }: Search,
  by: string,
): WorkflowNode {
  const script = commandOf(replacedNode);
  const from = withoutDollar(find);
  const to = withoutDollar(by);
  if (!script?.env || from === to) return replacedNode;
  const isSetAndUsed = Object.hasOwn(script.env, from) && envNamesIn(commandOf(node)?.command ?? '').includes(from);
  // With `$NAME` replaced by plain text, the command just no longer uses the variable.
  const dropsDollar = find.startsWith('$') && !by.startsWith('$');
  if (!isSetAndUsed || dropsDollar) return replacedNode;

  const addsDollar = !find.startsWith('$') && by.startsWith('$');
  const isFreeName = isEnvName(to) && !Object.hasOwn(script.env, to);
  if (addsDollar || !isFreeName) {
    throw new UserError(
      'invalid',
      `"${titleOf(node)}" sets the environment variable ${from}, which cannot be renamed to "${by}". Give a free name of letters, digits and _.`,
    );
  }
  return { ...replacedNode, data: { ...replacedNode.data, ...withEnvRenamed(script, from, to) } } as WorkflowNode;
}

function replacedInField(node: WorkflowNode, { path, text }: TextField, search: Search, by: string): WorkflowNode {
  const envNames = envNamesAt(node, path);
  const next = replaced(text, search, by, envNames);
  if (next === text) return node;
  const result = withText(node, ['data', ...path], next);
  return envNames.length > 0 ? withEnvNameReplaced(node, result, search, by) : result;
}

/** Replaces in one text of one step. */
export function replaceInText(
  workflow: Workflow,
  place: { nodeId: string; flowId?: FlowId; field: TextField },
  search: Search,
  by: string,
): Workflow {
  const { nodeId, flowId, field } = place;
  const { data } = replacedInField(nodeOf(flowOf(workflow, flowId), nodeId), field, search, by);
  return updateNodeData(workflow, nodeId, { ...data }, flowId);
}

export function replaceInOuterText(
  workflow: Workflow,
  { path, text }: TextField,
  search: Search,
  by: string,
): Workflow {
  const next = replaced(text, search, by);
  return next === text ? workflow : withText(workflow, path, next);
}

/** Replaces in the outer texts and in every step of every flow. */
export function replaceEverywhere(workflow: Workflow, search: Search, by: string): Workflow {
  function inNode(node: WorkflowNode): WorkflowNode {
    // The command comes last, because it may rename the environment variables, whose names are in other paths.
    const rankOf = ({ path }: TextField): number => (path.join() === 'command' ? 1 : 0);
    const fields = textFieldsOf(node).sort((a, b) => rankOf(a) - rankOf(b));
    return fields.reduce((result, field) => replacedInField(result, field, search, by), node);
  }
  let result = workflow;
  for (const field of outerTextsOf(workflow)) result = replaceInOuterText(result, field, search, by);
  for (const { flow, flowId } of allFlows(result)) {
    const nodes = mapKeeping(flow.nodes, inNode);
    result = editFlow(result, flowId, () => ({ nodes }));
  }
  return result;
}
