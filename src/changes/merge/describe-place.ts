// Puts the place and the values of a conflict into words.
import type { Workflow } from '../../workflow/document.ts';
import { allFlows } from '../../workflow/flows.ts';
import { portsOf, titleOf, type WorkflowNode } from '../../workflow/node.ts';
import type { PathPart } from '../../workflow/three-way.ts';
import { isRecord } from '../../workflow/values.ts';
import { INCIDENTAL, isInArguments } from '../fields.ts';

/** What to call an item of each list. */
const ITEM_WORDS: Record<string, string> = {
  nodes: 'step',
  connections: 'wire',
  mcpHooks: 'hook',
  subAgentFlows: 'sub-flow',
  requiredChecks: 'required check',
  branches: 'branch',
  options: 'option',
  inputs: 'input',
  outputs: 'field',
  attachments: 'attached file',
};

/** These only wrap other fields, and the editor never shows their names. */
const HIDDEN_FIELDS = new Set(['data', 'action', 'slashCommandOptions']);

const FIELD_WORDS = new Map([
  ['fromPort', 'branch'],
  ['label', 'title'],
  ['maxIterations', 'limit'],
  ['mcpHooks', 'hooks'],
  ['onlyIf', 'only if'],
  ['parameterValues', 'arguments'],
  ['parentId', 'group'],
  ['serverId', 'server'],
  ['toolName', 'tool'],
]);

const ID_FIELDS = new Set<unknown>(['from', 'to', 'fromPort', 'parentId', 'nodeId']);

/** The steps and hooks of all versions, in which ids are looked up. */
interface Elements {
  nodes: WorkflowNode[];
  hooks: { id: string; name: string }[];
}

/** The title of the step, hook or port with this id. An unknown id is returned as it is. */
function titleById(id: string, { nodes, hooks }: Elements): string {
  const node = nodes.find((candidate) => candidate.id === id);
  if (node) return titleOf(node);
  const hook = hooks.find((candidate) => candidate.id === id);
  if (hook) return hook.name;
  const port = nodes.flatMap(portsOf).find((candidate) => candidate.id === id);
  return port?.label ?? id;
}

/** A value with no members, as text. An id is shown as the title of what it refers to. */
function textOfLeaf(value: unknown, path: PathPart[], elements: Elements): string {
  // An empty text is shown as `""`, so that it can be seen.
  if (typeof value !== 'string' || value === '') return JSON.stringify(value);
  // In a rule, `to` is the value to compare with, and not the id of a step.
  const isInRule = path.includes('rule') || path.includes('expect');
  const isId = ID_FIELDS.has(path.at(-1)) && !isInArguments(path) && !isInRule;
  return isId ? titleById(value, elements) : value;
}

function wordForKey(key: string): string {
  if (HIDDEN_FIELDS.has(key)) return '';
  return FIELD_WORDS.get(key) ?? key;
}

/** What to call a member of `parent`. List items are counted from 1, and a tool's arguments keep their names. */
function wordForMember(parent: unknown, key: string, path: PathPart[]): string {
  if (Array.isArray(parent)) return String(Number(key) + 1);
  return isInArguments(path) ? key : wordForKey(key);
}

/** A value as lines of `field: text`. Internal fields are left out, except in a tool's arguments. */
function linesOf(value: unknown, path: PathPart[], elements: Elements, label = ''): string[] {
  const members = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  if (members.length === 0) {
    const text = textOfLeaf(value, path, elements);
    return [label ? `${label}: ${text}` : text];
  }
  return members.flatMap(([key, member]) => {
    if (member === undefined) return [];
    const isInternal = key === 'id' || key === 'toPort' || INCIDENTAL.has(key);
    if (isInternal && !isInArguments(path)) return [];
    const memberLabel = `${label} ${wordForMember(value, key, path)}`.trim();
    return linesOf(member, [...path, key], elements, memberLabel);
  });
}

/** Returns undefined for a side that has no value there. */
function describeValueAt(path: PathPart[], value: unknown, elements: Elements): string | undefined {
  if (value === undefined) return undefined;
  const endsAtList = Object.hasOwn(ITEM_WORDS, String(path.at(-1)));
  // In a conflict about the order of a list, the value is the ids of its items.
  const isOrder = endsAtList && Array.isArray(value) && !value.some(isRecord);
  const lines = isOrder ? value.map((id) => titleById(id, elements)) : linesOf(value, path, elements);
  return lines.join('\n');
}

function describeWire({ from, fromPort }: Record<string, unknown>, elements: Elements): string {
  const source = elements.nodes.find(({ id }) => id === from);
  const branch = source && portsOf(source).find(({ id }) => id === fromPort)?.label;
  const wire = `wire from "${titleById(String(from), elements)}"`;
  return branch ? `${wire} (${branch})` : wire;
}

/** Names an item of a list, such as `step "Build"`. */
function describeItem(list: string, { key, item }: Exclude<PathPart, string>, elements: Elements): string {
  if (list === 'connections') return describeWire(item, elements);
  // Most items have a `name`. A branch or an option has a `label`, and a required check names its `hook`.
  const title = list === 'nodes' ? titleById(key, elements) : (item.name ?? item.label ?? item.hook ?? key);
  return `${ITEM_WORDS[list] ?? list} "${title}"`;
}

/** Puts a path into words, such as `step "Build", title`. The names of a tool's arguments stay as they are. */
function describePath(path: PathPart[], elements: Elements): string {
  const words = path.flatMap((part, index) => {
    if (typeof part !== 'string') return describeItem(String(path[index - 1]), part, elements);
    if (isInArguments(path.slice(0, index))) return part;
    // A list is named along with its item, which is the next part.
    const isList = typeof path[index + 1] === 'object';
    return isList || HIDDEN_FIELDS.has(part) ? [] : wordForKey(part);
  });
  return words.join(', ');
}

/** Names a place in the document, and shows a value there as text. Steps, ports and hooks appear by title. */
export function describePlace(
  path: PathPart[],
  versions: Workflow[],
): { place: string; describeValue(value: unknown): string | undefined } {
  const elements = {
    nodes: versions.flatMap(allFlows).flatMap(({ flow }) => flow.nodes),
    hooks: versions.flatMap(({ mcpHooks = [] }) => mcpHooks),
  };
  return { place: describePath(path, elements), describeValue: (value) => describeValueAt(path, value, elements) };
}
