import type { FlowId, Workflow } from '../document.ts';
import { allFlows, flowOf, nodeOf } from '../flows.ts';
import { mapNodeText, type WorkflowNode } from '../node.ts';
import { mapKeeping } from '../values.ts';
import { findVariables } from '../variables.ts';
import { editFlow } from './flow.ts';
import { updateNodeData } from './nodes.ts';

/** A text that a step's author wrote, and where it stands in the step's data. */
export interface TextField {
  path: string[];
  text: string;
}

/** Written by the author too, though they hold no variables. */
const PLAIN_TEXTS = ['label', 'description', 'command', 'text'];

export function textFieldsOf(node: WorkflowNode): TextField[] {
  // A kind says which texts it has by changing them.
  const changed = mapNodeText(node, (text) => `${text}.`).data;
  function differences(value: unknown, other: unknown, path: string[]): TextField[] {
    const isPlain = PLAIN_TEXTS.includes(path[0] ?? '') && path.length === 1;
    if (typeof value === 'string') return value !== other || isPlain ? [{ path, text: value }] : [];
    if (value === null || typeof value !== 'object' || (value === other && path.length > 0)) return [];
    return Object.entries(value).flatMap(([key, item]) =>
      differences(item, Reflect.get(Object(other), key), [...path, key]),
    );
  }
  return differences(node.data, changed, []);
}

function withText<Value>(value: Value, [key, ...rest]: string[], text: string): Value {
  if (key === undefined) return text as Value;
  const inner = withText(Reflect.get(Object(value), key), rest, text);
  return (Array.isArray(value) ? value.with(Number(key), inner) : { ...value, [key]: inner }) as Value;
}

export function setText(workflow: Workflow, nodeId: string, { path, text }: TextField, flowId?: FlowId): Workflow {
  return updateNodeData(workflow, nodeId, withText(nodeOf(flowOf(workflow, flowId), nodeId).data, path, text), flowId);
}

export interface Search {
  find: string;
  matchCase: boolean;
}

/**
 * Where the words stand in a text. Those inside a variable are left out, unless braces are looked for: replacing them would
 * break the reference, which renaming the step or the input does not.
 */
export function matchesIn(text: string, { find, matchCase }: Search): [from: number, to: number][] {
  if (!find) return [];
  const literal = (words: string): string => words.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  const variables = /\{\{|\}\}/.test(find) ? [] : [...new Set(findVariables(text).map(({ raw }) => literal(raw)))];
  const pattern = new RegExp([...variables, `(${literal(find)})`].join('|'), matchCase ? 'gu' : 'giu');
  return [...text.matchAll(pattern)].flatMap(({ 1: found, index }) =>
    found ? [[index, index + found.length] as [number, number]] : [],
  );
}

export function replaced(text: string, search: Search, by: string): string {
  let [result, from] = ['', 0];
  for (const [start, end] of matchesIn(text, search)) [result, from] = [result + text.slice(from, start) + by, end];
  return result + text.slice(from);
}

/** Replaces in the instructions and in every step of every flow. */
export function replaceEverywhere(workflow: Workflow, search: Search, by: string): Workflow {
  const inNode = (node: WorkflowNode): WorkflowNode =>
    textFieldsOf(node).reduce((result, { path, text }) => {
      const next = replaced(text, search, by);
      return next === text ? result : withText(result, ['data', ...path], next);
    }, node);
  const { instructions } = workflow;
  return allFlows(workflow).reduce(
    (result, { flowId }) => editFlow(result, flowId, ({ nodes }) => ({ nodes: mapKeeping(nodes, inNode) })),
    instructions ? { ...workflow, instructions: replaced(instructions, search, by) } : workflow,
  );
}
