// Puts the place and the values of a conflict into words.
import type { Workflow } from '../../workflow/document.ts';
import { allFlows } from '../../workflow/flows.ts';
import { portsOf, titleOf } from '../../workflow/node.ts';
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

/** A value with no members, as text. An id is shown as the title of what it refers to. */
function textOfLeaf(value: unknown, path: PathPart[], titleById: (id: string) => string): string {
  if (typeof value !== 'string' || value === '') return JSON.stringify(value);
  const isInRule = path.includes('rule') || path.includes('expect');
  const isId = ID_FIELDS.has(path.at(-1)) && !isInArguments(path) && !isInRule;
  return isId ? titleById(value) : value;
}

function wordForKey(key: string): string {
  if (HIDDEN_FIELDS.has(key)) return '';
  return FIELD_WORDS.get(key) ?? key;
}

/** A value as lines of `field: text`. A tool's arguments are shown exactly, under their own names. */
function linesOf(value: unknown, path: PathPart[], titleById: (id: string) => string, label = ''): string[] {
  const isExact = isInArguments(path);
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  if (entries.length === 0) {
    const text = textOfLeaf(value, path, titleById);
    return [label ? `${label}: ${text}` : text];
  }
  return entries.flatMap(([key, inner]) => {
    const isInternal = key === 'id' || key === 'toPort' || INCIDENTAL.has(key);
    if (inner === undefined || (isInternal && !isExact)) return [];
    let word = key;
    if (Array.isArray(value)) word = String(Number(key) + 1);
    else if (!isExact) word = wordForKey(key);
    return linesOf(inner, [...path, key], titleById, `${label} ${word}`.trim());
  });
}

/** Names a place in the document, and shows a value there as text. Steps, ports and hooks appear by title. */
export function describePlace(
  path: PathPart[],
  versions: Workflow[],
): { place: string; describeValue(value: unknown): string | undefined } {
  const nodes = versions.flatMap(allFlows).flatMap(({ flow }) => flow.nodes);

  function titleById(id: string): string {
    const node = nodes.find((candidate) => candidate.id === id);
    if (node) return titleOf(node);
    const hook = versions.flatMap(({ mcpHooks = [] }) => mcpHooks).find((candidate) => candidate.id === id);
    return hook?.name ?? nodes.flatMap(portsOf).find((port) => port.id === id)?.label ?? id;
  }

  function describeWire({ from, fromPort }: Record<string, unknown>): string {
    const source = nodes.find(({ id }) => id === from);
    const branch = source && portsOf(source).find(({ id }) => id === fromPort)?.label;
    const wire = `wire from "${titleById(String(from))}"`;
    return branch ? `${wire} (${branch})` : wire;
  }

  function describePart(part: PathPart, index: number): string[] {
    return typeof part === 'string' ? describeField(part, index) : describeItem(part, String(path[index - 1]));
  }

  function describeField(field: string, index: number): string[] {
    if (isInArguments(path.slice(0, index))) return [field];
    // A list is named along with its item, which is the next part.
    const isList = typeof path[index + 1] === 'object';
    if (isList || HIDDEN_FIELDS.has(field)) return [];
    return [wordForKey(field)];
  }

  function describeItem(part: Exclude<PathPart, string>, list: string): string[] {
    if (list === 'connections') return [describeWire(part.item)];
    const { name, label, hook } = part.item;
    const title = list === 'nodes' ? titleById(part.key) : (name ?? label ?? hook ?? part.key);
    return [`${ITEM_WORDS[list] ?? list} "${title}"`];
  }

  function describeValue(value: unknown): string | undefined {
    if (value === undefined) return undefined;
    // In a conflict about the order of a list, the value is the ids of its items.
    const isOrder = Array.isArray(value) && Object.hasOwn(ITEM_WORDS, String(path.at(-1))) && !value.some(isRecord);
    return (isOrder ? value.map(titleById) : linesOf(value, path, titleById)).join('\n');
  }

  return { place: path.flatMap(describePart).join(', '), describeValue };
}
