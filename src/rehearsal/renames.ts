import type { Workflow } from '../workflow/document.ts';
import { isChoice, portsOf, type WorkflowNode } from '../workflow/node.ts';
import { isRecord } from '../workflow/values.ts';
import { branchName, hookName } from './names.ts';
import type { Place, Scenario } from './scenario.ts';

/** New names by old ones. */
type Names = Map<string, string>;

export interface Renames {
  inputs: Names;
  steps: Names;
  hooks: Names;
  /** By a step's old name. */
  within: Map<string, { branches: Names; outputs: Names }>;
}

function byId<Item extends { id: string }>(
  before: Item[],
  after: Item[],
  nameOf: (item: Item, all: Item[]) => string,
): Names {
  const now = new Map(after.map((item) => [item.id, nameOf(item, after)]));
  const pairs = before.map((item) => [nameOf(item, before), now.get(item.id) ?? nameOf(item, before)] as const);
  return new Map(pairs.filter(([old, name]) => old !== name));
}

/** Inputs and outputs have no ids, so a new name in the place of one that has gone counts as its rename. */
function byPlace(before: { name: string }[] = [], after: { name: string }[] = []): Names {
  const [old, now] = [before.map(({ name }) => name), after.map(({ name }) => name)];
  const pairs = old.length === now.length ? old.map((name, index) => [name, now[index] ?? name] as const) : [];
  return new Map(pairs.filter(([from, to]) => !now.includes(from) && !old.includes(to)));
}

const branchesOf = (node: WorkflowNode): { id: string; port: string; label?: string }[] =>
  portsOf(node)
    .filter(isChoice)
    .map(({ id, label }) => ({ id, port: id, label }));

/** What scenarios must now call by another name, if anything. */
export function renamesBetween(before: Workflow, after: Workflow): Renames | undefined {
  const nodes = new Map(after.nodes.map((node) => [node.id, node]));
  const within = before.nodes.flatMap((old) => {
    const node = nodes.get(old.id) ?? old;
    const branches = byId(branchesOf(old), branchesOf(node), (branch, all) => branchName(all, branch));
    const outputs = byPlace(old.outputs, node.outputs);
    return branches.size + outputs.size > 0 ? [[old.name, { branches, outputs }] as const] : [];
  });
  const renames = {
    inputs: byPlace(before.inputs, after.inputs),
    steps: byId(before.nodes, after.nodes, ({ name }) => name),
    hooks: byId(before.mcpHooks ?? [], after.mcpHooks ?? [], (hook, mcpHooks) => hookName({ mcpHooks }, hook)),
    within: new Map(within),
  };
  return Object.values(renames).some(({ size }) => size > 0) ? renames : undefined;
}

export interface Renaming {
  place: Place;
  /** Whether the name is the last key of the place, or the value there. */
  isKey: boolean;
  name: string;
}

/** A key stays if its new name is that of a leftover entry, since one of the two would be lost. */
function keysAt(place: Place, record: unknown, names: Names): Renaming[] {
  const keys = isRecord(record) ? Object.keys(record) : [];
  return keys.flatMap((key) => {
    const name = names.get(key);
    const isFree = name !== undefined && (!keys.includes(name) || names.has(name));
    return isFree ? [{ place: [...place, key], isKey: true, name }] : [];
  });
}

function valueAt(place: Place, name: string | undefined): Renaming[] {
  return name === undefined ? [] : [{ place, isKey: false, name }];
}

export function renamingsIn({ inputs, steps = {}, hooks, expect }: Scenario, renames: Renames): Renaming[] {
  const inVisits = [...renames.within].flatMap(([step, { branches, outputs }]) =>
    (Object.hasOwn(steps, step) ? (steps[step] ?? []) : []).flatMap(({ branch, output }, index) => {
      const isNamed = (old: string): boolean => old.toLowerCase() === branch?.toLowerCase();
      const name = branches.get(branch ?? '') ?? [...branches].find(([old]) => isNamed(old))?.[1];
      return [
        ...valueAt(['steps', step, index, 'branch'], name),
        ...keysAt(['steps', step, index, 'output'], output, outputs),
      ];
    }),
  );
  return [
    ...keysAt(['inputs'], inputs, renames.inputs),
    ...keysAt(['steps'], steps, renames.steps),
    ...keysAt(['hooks'], hooks, renames.hooks),
    ...inVisits,
    ...(expect?.path ?? []).flatMap((step, index) => valueAt(['expect', 'path', index], renames.steps.get(step))),
  ];
}
