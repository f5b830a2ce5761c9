import type { Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { allFlows, nodesById } from '../flows.ts';
import { portsOf } from '../node.ts';
import { canonicalJson, groupBy, isRecord } from '../values.ts';

type Identified = { id: string };

const isSame = (a: unknown, b: unknown): boolean => a === b || canonicalJson(a) === canonicalJson(b);
const hasIds = (value: unknown): value is Identified[] =>
  Array.isArray(value) && value.every((item) => isRecord(item) && typeof item.id === 'string');
const byId = (items: Identified[]): Map<string, Identified> => new Map(items.map((item) => [item.id, item]));

function refuse(): never {
  throw new UserError(
    'conflict',
    'A later edit builds on that one. Undo the later edits first, with Undo in the top bar.',
  );
}

function reverted(before: unknown, after: unknown, now: unknown): unknown {
  if (before === after) return now;
  if (after === now) return before;
  if (hasIds(before) && hasIds(after) && hasIds(now)) return revertedList(before, after, now);
  if (isRecord(before) && isRecord(after) && isRecord(now)) {
    const keys = Object.keys({ ...now, ...before });
    const entries = keys.map((key) => [
      key,
      key === 'updatedAt' ? now[key] : reverted(before[key], after[key], now[key]),
    ]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
  if (isSame(before, after) || isSame(before, now)) return now;
  return isSame(after, now) ? before : refuse();
}

/** What comes back stands after the item that it used to follow, since the order of hooks and branches counts. */
function revertedList(before: Identified[], after: Identified[], now: Identified[]): unknown[] {
  const [first, second, third] = [byId(before), byId(after), byId(now)];
  let anchor: string | undefined;
  const returning = groupBy(first.keys(), (id) => {
    if (third.has(id)) anchor = id;
    return anchor;
  });
  const keepsOrder = after.length === now.length && after.every(({ id }, index) => now[index]?.id === id);
  const ids = keepsOrder
    ? new Set([...first.keys(), ...third.keys()])
    : [...(returning.get(undefined) ?? []), ...now.flatMap(({ id }) => returning.get(id) ?? id)];
  return [...ids].flatMap((id) => reverted(first.get(id), second.get(id), third.get(id)) ?? []);
}

/** Names used twice, and wires, members and hooks whose step is gone. */
function brokenLinks(workflow: Workflow): number {
  const strayHooks = workflow.mcpHooks?.filter(({ when }) => when.nodeId && !nodesById(workflow).has(when.nodeId));
  return allFlows(workflow).reduce((count, { flow }) => {
    const nodes = nodesById(flow);
    const twins = flow.nodes.length - new Set(flow.nodes.map(({ name }) => name)).size;
    const strays = flow.nodes.filter(({ parentId }) => parentId && !nodes.has(parentId));
    const loose = flow.connections.filter(({ from, fromPort, to }) => {
      const source = nodes.get(from);
      return !source || !nodes.has(to) || !portsOf(source).some(({ id }) => id === fromPort);
    });
    return count + twins + strays.length + loose.length;
  }, strayHooks?.length ?? 0);
}

/** Takes back the edit that led from `before` to `after`, and keeps all that was done since. */
export function revertEdit(now: Workflow, before: Workflow, after: Workflow): Workflow {
  const result = reverted(before, after, now) as Workflow;
  return brokenLinks(result) > Math.max(brokenLinks(now), brokenLinks(before)) ? refuse() : result;
}
