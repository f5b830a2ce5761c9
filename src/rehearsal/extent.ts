import type { Report } from '../engine/events.ts';
import { exitsOf, loopKey, needsBranch, type RunPlan, type RunStep } from '../engine/plan.ts';
import { itemInTurn, newRun, numberOf, roundsAround, stepOf } from '../engine/run.ts';
import type { RunState } from '../engine/state.ts';
import { transition } from '../engine/transition.ts';
import { startsAgent } from '../workflow/node.ts';
import { groupBy } from '../workflow/values.ts';
import type { Stage } from './stage.ts';
import { NOWHERE } from './walk.ts';

/** Beyond one for each step. */
const MAX_POSITIONS = 5000;
/** A count that still grows after this many passes is in a loop with no bound. */
const MAX_PASSES = 20;

/** `fewest` is of a run that completes, and is `Infinity` if none can. `most` is `Infinity` if nothing bounds it. */
export interface Range {
  fewest: number;
  most: number;
}

export interface Extent {
  steps: Range;
  subAgents: Range;
}

/** Where a run can stand, with all that its future depends on. */
interface Position {
  isComplete: boolean;
  step?: RunStep;
  /** For how many items of the for-each steps around it the step stands. */
  times: number;
  next: Position[];
}

/** Every rule, command and list becomes a free choice. */
function opened(plan: RunPlan): RunPlan {
  const steps = plan.steps.map((step) => ({
    ...step,
    ...{ command: undefined, outputs: undefined, needsOutput: undefined },
    forEach: step.forEach && { ...step.forEach, list: undefined },
    exits: step.exits.map((exit) => ({ ...exit, rule: undefined })),
  }));
  return { ...plan, steps, hooks: [] };
}

function reportsOf(step: RunStep): Report[] {
  const failure = step.failure?.to.length ? [{ step, failed: true }] : [];
  if (needsBranch(step)) return [...step.exits.map((exit) => ({ step, exit })), ...failure];
  // Two items stand for the longest list: the first for all but the last, which may leave the body early.
  const lists = step.forEach && ['[]', '[1]', '[1,2]'].slice(0, step.forEach.maxItems + 1);
  return [...(lists?.map((output) => ({ step, output })) ?? [{ step }]), ...failure];
}

/** By the key of each count that limits a run: the steps from which it can still matter. */
function reachOfCounts({ steps }: RunPlan): Map<string, Set<string>> {
  const wires = steps.flatMap((step) =>
    exitsOf(step).flatMap(({ to }) => to.map((target) => ({ id: step.id, target }))),
  );
  const into = groupBy(wires, ({ target }) => target.step);
  const counts = [
    ...wires.flatMap(({ id, target }) => (target.maxIterations === undefined ? [] : [{ id, key: loopKey(target) }])),
    ...steps.flatMap(({ id, runsOnce }) => (runsOnce ? [{ id, key: id }] : [])),
  ];
  return new Map(
    counts.map(({ id, key }) => {
      const reach = new Set([id]);
      for (const step of reach) {
        for (const wire of into.get(step) ?? []) if (!wire.target.resets?.includes(key)) reach.add(wire.id);
      }
      return [key, reach];
    }),
  );
}

/** The start, with all that the engine can come to from it. Nothing if that is too much. */
function explore(plan: RunPlan): Position | undefined {
  const reach = reachOfCounts(plan);
  const known = new Map<string, { position: Position; state: RunState }>();

  function positionOf({ record, progress }: RunState): Position {
    const { current, status } = record;
    const rounds = progress.rounds?.map(({ step, item, count }) => ({ step, later: count - item })) ?? [];
    const active = [...current, ...progress.arrivals.map(({ to }) => to), ...rounds.map(({ step }) => step)];
    const counts = Object.entries(progress.loops).filter(([key]) => active.some((id) => reach.get(key)?.has(id)));
    const inHand = current.toSorted((a, b) => numberOf(plan, a) - numberOf(plan, b));
    const key = status === 'running' ? JSON.stringify([inHand, progress.arrivals, rounds, counts.sort()]) : status;
    const entry = known.get(key) ?? {
      position: {
        isComplete: status === 'completed',
        step: status === 'running' ? stepOf(plan, inHand[0]) : undefined,
        times: 1,
        next: [],
      },
      state: {
        record: { ...record, steps: [], wires: [], done: [] },
        progress: { ...progress, loops: Object.fromEntries(counts) },
        values: {},
      },
    };
    known.set(key, entry);
    return entry.position;
  }

  const start = positionOf(newRun(plan, 'extent', NOWHERE.now));
  for (const { position, state } of known.values()) {
    if (known.size > MAX_POSITIONS + plan.steps.length) return undefined;
    if (!position.step) continue;
    const repeated = roundsAround({ ...state, plan }, position.step.id).filter(({ item, count }) => item < count - 1);
    for (const { step, count } of repeated) position.times *= (stepOf(plan, step)?.forEach?.maxItems ?? count) - 1;
    // What ends a for-each can happen to only one item, the last.
    const goesOn = ({ record, progress }: RunState): boolean =>
      repeated.every(
        ({ step }) => record.status === 'running' && progress.rounds?.some((round) => round.step === step),
      );
    const item = itemInTurn({ ...state, plan }, position.step.id);
    position.next = reportsOf(position.step)
      .map((report) => transition(plan, state, { type: 'report', report: { ...report, item } }, NOWHERE).state)
      .filter(goesOn)
      .map(positionOf);
  }
  return start;
}

/** Each after all that follow it, loops aside, so that one pass settles a run without loops. */
function lastFirst(start: Position): Position[] {
  const [order, seen] = [[] as Position[], new Set([start])];
  const path = [start];
  for (let top = path.at(-1); top; top = path.at(-1)) {
    const next = top.next.find((one) => !seen.has(one));
    if (next) {
      seen.add(next);
      path.push(next);
    } else order.push(...path.splice(-1));
  }
  return order;
}

function rangeOf(order: Position[], counts: (step: RunStep) => boolean): Range {
  function settle(pick: (...values: number[]) => number, initial: (position: Position) => number): number {
    const values = new Map(order.map((position) => [position, initial(position)]));
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      let [hasChanged, value] = [false, 0];
      for (const position of order.filter(({ step }) => step)) {
        const own = position.step && counts(position.step) ? position.times : 0;
        value = own + pick(...position.next.map((next) => values.get(next) ?? 0));
        hasChanged ||= value !== values.get(position);
        values.set(position, value);
      }
      if (!hasChanged) return value;
    }
    return Infinity;
  }
  return { fewest: settle(Math.min, ({ isComplete }) => (isComplete ? 0 : Infinity)), most: settle(Math.max, () => 0) };
}

/** How long a run can be, taking every branch as possible. Nothing if it has too many ways to go through them all. */
export function extentOf({ plan, flow }: Stage): Extent | undefined {
  const start = explore(opened(plan));
  if (!start) return undefined;
  const order = lastFirst(start);
  const agents = new Set(flow.steps.filter(({ node }) => startsAgent(node)).map(({ node }) => node.id));
  return {
    steps: rangeOf(order, (step) => step !== start.step),
    subAgents: rangeOf(order, ({ id }) => agents.has(id)),
  };
}
