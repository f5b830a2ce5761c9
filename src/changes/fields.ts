import type { Workflow } from '../workflow/document.ts';
import { allFlows } from '../workflow/flows.ts';
import { portsOf } from '../workflow/node.ts';
import type { PathPart } from '../workflow/three-way.ts';
import { isRecord } from '../workflow/values.ts';

/** Fields that say nothing of what a workflow does. A difference in them is never a clash, and never listed. */
const INCIDENTAL = new Set<unknown>([
  'position',
  'style',
  'outputPorts',
  'validationStatus',
  'createdAt',
  'updatedAt',
  'schemaVersion',
]);

/** A tool's arguments may have any name, and a list among them means whatever the tool says. */
export const isInArguments = (path: PathPart[]): boolean =>
  path.includes('parameterValues') || path.includes('default');

/** Deeper down, as in `env` or the frontmatter, the same names are the author's own. */
export function isIncidental(path: PathPart[]): boolean {
  const holder = path.at(-2);
  const isOurs = typeof holder !== 'string' || holder === 'data' || holder === 'action';
  return isOurs && INCIDENTAL.has(path.at(-1)) && !isInArguments(path);
}

export function withoutIncidental(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const fields = Object.entries(value).filter(([key]) => !INCIDENTAL.has(key));
  return Object.fromEntries(fields.map(([key, field]) => [key, key === 'data' ? withoutIncidental(field) : field]));
}

const ITEMS: Record<string, string> = {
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

/** Holders that a reader does not think of. */
const UNSPOKEN = new Set(['data', 'action', 'slashCommandOptions']);

/** Names a place in the document, and shows a value there with steps and ports by name in place of their ids. */
export function placeInWords(
  path: PathPart[],
  versions: Workflow[],
): { place: string; shown(value: unknown): unknown } {
  const nodes = versions.flatMap(allFlows).flatMap(({ flow }) => flow.nodes);
  const nameOf = (id: unknown): unknown =>
    nodes.find((node) => node.id === id)?.name ?? nodes.flatMap(portsOf).find((port) => port.id === id)?.label ?? id;
  const words = path.flatMap((part, index) => {
    if (typeof part === 'string') return UNSPOKEN.has(part) || typeof path[index + 1] === 'object' ? [] : part;
    const { name, label, hook, from } = part.item;
    const title = from === undefined ? `"${name ?? label ?? hook ?? part.key}"` : `from "${nameOf(from)}"`;
    return `${ITEMS[String(path[index - 1])] ?? path[index - 1]} ${title}`;
  });
  const holdsIds =
    ['from', 'to', 'fromPort', 'parentId', 'nodeId', 'branches', 'options'].includes(String(path.at(-1))) &&
    path.at(-2) !== 'rule';
  return {
    place: words.join(', '),
    shown: (value) => (!holdsIds ? withoutIncidental(value) : Array.isArray(value) ? value.map(nameOf) : nameOf(value)),
  };
}
