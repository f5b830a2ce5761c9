import type { Connection, Flow, FlowId, Workflow } from '../workflow/document.ts';
import { editFlow } from '../workflow/edits/flow.ts';
import { renameNodes } from '../workflow/edits/rename.ts';
import { allFlows, findFlow, flowOf, nodesById } from '../workflow/flows.ts';
import { textsOfHook } from '../workflow/hooks.ts';
import { nameClaimer } from '../workflow/names.ts';
import { portsOf, subFlowIdOf, textsOf } from '../workflow/node.ts';
import { isSame, type MergeRules, mergeValues, type PathPart, type Sides } from '../workflow/three-way.ts';
import { canonicalJson, groupBy, isRecord, patched, recordOf } from '../workflow/values.ts';
import { findVariables } from '../workflow/variables.ts';
import { isInArguments, isIncidental, placeInWords, withoutIncidental } from './fields.ts';
import { wiresRestored } from './revert-step.ts';

export type Side = 'ours' | 'theirs';

/** Something that both sides changed, each in its own way. A side that removed it has no value. */
export interface Clash {
  key: string;
  place: string;
  ours?: unknown;
  theirs?: unknown;
}

export interface Merge {
  workflow: Workflow;
  clashes: Clash[];
  /** What the merge had to change besides. */
  notes: string[];
}

/** Lists whose order says nothing that is worth a question. */
const UNORDERED = new Set<PathPart | undefined>([
  'nodes',
  'connections',
  'subAgentFlows',
  'requiredChecks',
  'attachments',
]);

const keyOfPart = (part: PathPart | undefined): string | undefined => (typeof part === 'object' ? part.key : part);

/** For a choice that does not matter, but must be the same whichever side is ours. */
const either = <Value>({ ours, theirs }: Sides<Value>): Value =>
  canonicalJson([ours]) < canonicalJson([theirs]) ? ours : theirs;

/**
 * Merges by step, wire, hook and field. `choose` settles each clash, by default for our side.
 * Without a `base`, nothing counts as removed: whatever either side has is kept.
 */
export function mergeWorkflows(
  given: Omit<Sides<Workflow>, 'base'> & { base?: Workflow },
  choose: (key: string) => Side = () => 'ours',
): Merge {
  const notes: string[] = [];
  const clashes: Clash[] = [];
  const sides = withNamesAgreed(given, notes);
  const needs = { ours: newlyUsed(sides.ours, sides.base), theirs: newlyUsed(sides.theirs, sides.base) };

  function ask<Value>(path: PathPart[], values: Sides<Value>, what = ''): Value {
    const key = JSON.stringify([...path.map(keyOfPart), what]);
    const { place, shown } = placeInWords(path, [sides.ours, sides.theirs]);
    clashes.push({ key, place: what + place, ours: shown(values.ours), theirs: shown(values.theirs) });
    return values[choose(key)];
  }

  const rules: MergeRules = {
    isWhole: (path, values) =>
      isIncidental(path) || (isInArguments(path) && Array.isArray(values.ours ?? values.theirs)) || cannotMix(values),
    isNeeded: (path, by) =>
      [path.slice(-1), [path.at(-4), path.at(-1)]].some(
        (parts) => typeof path.at(-1) === 'object' && needs[by].has(parts.map(keyOfPart).join(' ')),
      ),
    reordered: (path, orders) => (UNORDERED.has(path.at(-1)) ? either(orders) : ask(path, orders, 'the order of ')),
    clash(path, values) {
      const { base, ours, theirs } = values;
      if (isIncidental(path)) return either(values);
      const kept = ours === undefined ? 'theirs' : theirs === undefined ? 'ours' : undefined;
      const wasOnlyMoved =
        kept && isSame(withoutIncidental(base), withoutIncidental(values[kept])) && !rules.isNeeded?.(path, kept);
      return wasOnlyMoved ? undefined : ask(path, values);
    },
  };
  const merged = withWiresOfKept(mergeValues(sides, rules) as Workflow, sides);
  const workflow = withoutForks(withoutStrays(merged, sides, notes), sides, ask);
  return { workflow, clashes, notes };
}

/** Where each side drew its own wire from a port, keeping both would run two steps side by side, which neither meant. */
function withoutForks(
  merged: Workflow,
  sides: Omit<Sides<Workflow>, 'base'>,
  ask: (path: PathPart[], targets: Sides<string>) => string,
): Workflow {
  const byPort = (flow: Flow | undefined): Map<string, Connection[]> =>
    groupBy(flow?.connections ?? [], ({ from, fromPort }) => `${from} ${fromPort}`);
  return allFlows(merged).reduce((workflow, { flowId, flow }) => {
    const drawn = [sides.ours, sides.theirs].map((side) => byPort(findFlow(side, flowId)));
    const dropped = [...byPort(flow)].flatMap(([port, wires]) => {
      const [ours, theirs] = drawn.map((side) => {
        const [only, other] = side.get(port) ?? [];
        return other ? undefined : wires.find(({ id }) => id === only?.id);
      });
      if (!ours || !theirs || ours.to === theirs.to) return [];
      const path = ['connections', { key: `${flowId} ${port}`, item: ours }, 'to'];
      return ask(path, { base: '', ours: ours.to, theirs: theirs.to }) === ours.to ? theirs : ours;
    });
    if (dropped.length === 0) return workflow;
    return editFlow(workflow, flowId, () => ({
      connections: flow.connections.filter((wire) => !dropped.includes(wire)),
    }));
  }, merged);
}

/** A step's data belongs to its kind, and a call's arguments to its tool. */
function cannotMix({ base, ours, theirs }: Sides): boolean {
  const identity = (value: unknown): unknown[] => {
    const { type, data, serverId, mode, toolName } = recordOf(value);
    return [data && type, serverId, serverId && mode, serverId && toolName];
  };
  const call = (value: unknown): unknown => ({ ...recordOf(withoutIncidental(value)), label: undefined });
  return (
    isRecord(ours) &&
    !isSame(identity(ours), identity(theirs)) &&
    !isSame(call(base), call(ours)) &&
    !isSame(call(base), call(theirs))
  );
}

function referencesIn(workflow: Workflow, flow: Flow): [user: string, used: string | undefined][] {
  const ids = new Map(flow.nodes.map(({ id, name }) => [name, id]));
  const hooks = flow === workflow ? (workflow.mcpHooks ?? []) : [];
  const users = [
    ...flow.nodes.map((node) => [node.id, textsOf(node)] as const),
    ...hooks.map((hook) => [hook.id, textsOfHook(hook)] as const),
  ];
  return users.flatMap(([id, texts]) =>
    texts
      .flatMap(findVariables)
      .map(({ scope, name }): [string, string | undefined] => [id, scope === 'steps' ? ids.get(name) : undefined]),
  );
}

/** The steps, ports, groups and sub-flows that a side has begun to rely on. Removing one of them is a clash. */
function newlyUsed(workflow: Workflow, base: Workflow | undefined): Set<string> {
  const usesIn = (version: Workflow): [user: string, used: string | undefined][] => [
    ...(version.mcpHooks ?? []).map(({ id, when }): [string, string | undefined] => [id, when.nodeId]),
    ...allFlows(version).flatMap(({ flow }) => [
      ...flow.nodes.flatMap((node) =>
        [node.parentId, subFlowIdOf(node)].map((used): [string, string | undefined] => [node.id, used]),
      ),
      ...referencesIn(version, flow),
      ...flow.connections.flatMap(({ id, from, fromPort, to }) =>
        [from, `${from} ${fromPort}`, to].map((used): [string, string] => [id, used]),
      ),
    ]),
  ];
  const old = new Set(base && usesIn(base).map(String));
  return new Set(usesIn(workflow).flatMap((use) => (old.has(String(use)) ? [] : (use[1] ?? []))));
}

/**
 * Text refers to a step by its name, so names are settled before texts are compared: a rename on one side is made on the
 * other and in the base too, and of two new steps with one name, one gets a number.
 */
function withNamesAgreed(
  given: Omit<Sides<Workflow>, 'base'> & { base?: Workflow },
  notes: string[],
): typeof given & { base: Workflow | undefined } {
  const sides = { base: given.base, ours: given.ours, theirs: given.theirs };
  const nodesOn = (side: keyof Sides, flowId: FlowId): Flow['nodes'] =>
    (sides[side] && findFlow(sides[side], flowId)?.nodes) ?? [];

  for (const { flowId } of allFlows(given.ours)) {
    const [base, ours, theirs] = (['base', 'ours', 'theirs'] as const).map(
      (side) => new Map(nodesOn(side, flowId).map(({ id, name }) => [id, name])),
    );
    if (!base || !ours || !theirs) continue;
    const claim = nameClaimer([...base.values(), ...ours.values(), ...theirs.values()]);
    const theirIds = new Map([...theirs].map(([id, name]) => [name, id]));
    for (const [id, name] of ours) {
      const twin = theirIds.get(name);
      if (twin === undefined || twin === id || base.get(id) === name || base.get(twin) === name) continue;
      const [names, loser] = id > twin ? [ours, id] : [theirs, twin];
      const numbered = claim(name);
      names.set(loser, numbered);
      notes.push(`Both sides have a new step named "${name}". One is now "${numbered}".`);
    }
    for (const [id, was] of base) {
      const [ourName, theirName] = [ours.get(id), theirs.get(id)];
      const name = ourName === was ? theirName : theirName === was ? ourName : undefined;
      if (name !== undefined) for (const names of [base, ours, theirs]) names.set(id, name);
    }
    sides.base &&= renameNodes(sides.base, base, flowId);
    sides.ours = renameNodes(sides.ours, ours, flowId);
    sides.theirs = renameNodes(sides.theirs, theirs, flowId);
  }
  return sides;
}

/** A step that is kept, although one side removed it, gets its wires back in place of those that joined its neighbours. */
function withWiresOfKept(merged: Workflow, { base, ours, theirs }: ReturnType<typeof withNamesAgreed>): Workflow {
  let result = merged;
  for (const { flowId, flow } of allFlows(merged)) {
    const has = (side: Workflow | undefined, id: string): boolean =>
      nodesById((side && findFlow(side, flowId)) ?? { nodes: [] }).has(id);
    for (const { id } of flow.nodes.filter(
      (node) => has(base, node.id) && has(ours, node.id) !== has(theirs, node.id),
    )) {
      const keeper = flowOf(has(ours, id) ? ours : theirs, flowId);
      result = editFlow(result, flowId, (now) => ({ connections: wiresRestored(now, keeper, id, true) }));
    }
  }
  return result;
}

/** Drops a wire that both sides drew, and what is left hanging once a clash is settled for a removal. */
function withoutStrays(merged: Workflow, sides: Omit<Sides<Workflow>, 'base'>, notes: string[]): Workflow {
  const hadStep = (id: string, flowId: FlowId): boolean =>
    [sides.ours, sides.theirs].some((side) => nodesById(findFlow(side, flowId) ?? side).has(id));
  return allFlows(merged).reduce(
    (workflow, { flowId }) =>
      editFlow(workflow, flowId, (flow) => {
        const nodes = nodesById(flow);
        const isGone = (id: string | undefined): boolean => id !== undefined && !nodes.has(id) && hadStep(id, flowId);
        const idsOn = (side: Workflow): Set<string> => new Set(findFlow(side, flowId)?.connections.map(({ id }) => id));
        const [ours, theirs] = [idsOn(sides.ours), idsOn(sides.theirs)];
        const drawn = new Set<string>();
        const connections = flow.connections.filter(({ id, ...wire }) => {
          const isTwin = drawn.has(canonicalJson(wire));
          drawn.add(canonicalJson(wire));
          if (ours.has(id) && theirs.has(id)) return !isGone(wire.from) && !isGone(wire.to);
          const source = nodes.get(wire.from);
          const hangs =
            isGone(wire.from) ||
            isGone(wire.to) ||
            (source && !portsOf(source).some((port) => port.id === wire.fromPort));
          if (hangs) notes.push('A new wire is left out, because its step or branch is removed.');
          return !hangs && !isTwin;
        });
        return {
          connections,
          nodes: flow.nodes.map((node) => (isGone(node.parentId) ? patched(node, { parentId: undefined }) : node)),
        };
      }),
    merged,
  );
}
