// Picks a few runs that together cover what the saved scenarios do not.
import { nameClaimer } from '../workflow/names.ts';
import { isLive } from '../workflow/run-status.ts';
import { groupBy } from '../workflow/values.ts';
import { type CoverageItem, coverageOf, coveredKeys, describeItem, passedSimulations } from './coverage.ts';
import type { PreparedWorkflow } from './prepare.ts';
import { rehearse } from './rehearse.ts';
import { runScenario } from './run-scenario.ts';
import { exploreRuns, type RunChoice, type RunPoint } from './run-states.ts';
import { type Scenario, scenarioOf } from './scenario.ts';

interface GeneratedScenarios {
  scenarios: Scenario[];
  /** The items for which the search found no run that ends. */
  uncovered: CoverageItem[];
}

type PointTest = (point: RunPoint) => boolean;

const isCompleted: PointTest = ({ status }) => status === 'completed';
const hasEnded: PointTest = (point) => !isLive(point);

/** Returns the points from which a run can reach one that passes `isGoal`. */
function pointsLeadingTo(start: RunPoint, isGoal: PointTest): Set<RunPoint> {
  // Both loops also visit the points that they add. The first goes forward from the start, the second back from goals.
  const points = new Set([start]);
  for (const point of points) {
    for (const { next } of point.choices) points.add(next);
  }
  const links = [...points].flatMap((from) => from.choices.map(({ next }) => ({ from, to: next })));
  const linksInto = groupBy(links, ({ to }) => to);
  const leading = new Set([...points].filter(isGoal));
  for (const point of leading) {
    for (const { from } of linksInto.get(point) ?? []) leading.add(from);
  }
  return leading;
}

/** For each point that a search has reached, the choice that led there. The first point has none. */
type Arrivals = Map<RunPoint, { previous: RunPoint; choice: RunChoice } | undefined>;

function routeTo(point: RunPoint, arrivals: Arrivals): RunChoice[] {
  const route: RunChoice[] = [];
  let arrival = arrivals.get(point);
  while (arrival) {
    route.push(arrival.choice);
    arrival = arrivals.get(arrival.previous);
  }
  return route.reverse();
}

/** Returns the shortest list of choices that stays within `allowed` and ends with a wanted choice. */
function shortestRoute(
  from: RunPoint,
  allowed: Set<RunPoint>,
  isWanted: (choice: RunChoice) => boolean,
): RunChoice[] | undefined {
  const arrivals: Arrivals = new Map([[from, undefined]]);
  // This is a breadth-first search: the loop also visits the points that it adds.
  for (const point of arrivals.keys()) {
    const wanted = point.choices.find((choice) => isWanted(choice) && allowed.has(choice.next));
    if (wanted) return [...routeTo(point, arrivals), wanted];
    for (const choice of point.choices) {
      const isNew = allowed.has(choice.next) && !arrivals.has(choice.next);
      if (isNew) arrivals.set(choice.next, { previous: point, choice });
    }
  }
  return undefined;
}

/** Keeps heading for the nearest key of `wanted`, until none can be reached. Removes the keys that it covers. */
function routeThroughWanted(start: RunPoint, allowed: Set<RunPoint>, wanted: Set<string>): RunChoice[] {
  const coversWanted = ({ covers }: RunChoice): boolean => covers.some((key) => wanted.has(key));
  const route: RunChoice[] = [];
  while (true) {
    const nextChoices = shortestRoute(route.at(-1)?.next ?? start, allowed, coversWanted);
    if (!nextChoices) return route;
    for (const choice of nextChoices) {
      route.push(choice);
      for (const key of choice.covers) wanted.delete(key);
    }
  }
}

/** Yields routes from the start to a goal, until no route covers a key of `wanted`. Removes the keys that they cover. */
function* coveringRoutes(start: RunPoint, isGoal: PointTest, wanted: Set<string>): Iterable<RunChoice[]> {
  const allowed = pointsLeadingTo(start, isGoal);
  while (true) {
    const route = routeThroughWanted(start, allowed, wanted);
    const last = route.at(-1);
    if (!last) return;
    // No ending is found if the route has already reached a goal.
    const ending = shortestRoute(last.next, allowed, ({ next }) => isGoal(next)) ?? [];
    yield [...route, ...ending];
  }
}

/** Returns routes that together cover as many of the keys as possible. */
function chooseRoutes(prepared: PreparedWorkflow, keys: Iterable<string>): RunChoice[][] {
  const wanted = new Set(keys);
  const start = exploreRuns(prepared);
  // A run that fails is used only for what no completed run covers.
  return [...coveringRoutes(start, isCompleted, wanted), ...coveringRoutes(start, hasEnded, wanted)];
}

/** Makes scenarios for what the passing ones among `existing` do not cover, and lists what is still uncovered. */
export function generateScenarios(prepared: PreparedWorkflow, existing: Scenario[]): GeneratedScenarios {
  const simulations = passedSimulations(existing.map((scenario) => runScenario(prepared, scenario)));
  const uncovered = new Map(coverageOf(prepared, simulations).uncovered.map((item) => [item.key, item]));
  const claimName = nameClaimer(existing.map(({ name }) => name));
  const scenarios: Scenario[] = [];
  for (const route of chooseRoutes(prepared, uncovered.keys())) {
    // The search merges similar states, so only a replay from the start shows whether a route ends and what it covers.
    const moves = route.flatMap((choice) => choice.moves);
    const rehearsal = rehearse(prepared, route[0]?.inputs ?? {}, moves);
    const isUnfinished = isLive(rehearsal.simulation.state.record);
    if (isUnfinished) continue;
    const newItems = coveredKeys(rehearsal.simulation).flatMap((key) => uncovered.get(key) ?? []);
    // A scenario is named after the first branch or failure path that it newly covers, or else after such a step.
    const titleItem = newItems.find(({ kind }) => kind !== 'step') ?? newItems[0];
    // A route that covers nothing new needs no scenario.
    if (!titleItem) continue;
    for (const { key } of newItems) uncovered.delete(key);
    scenarios.push(scenarioOf(claimName(`Takes ${describeItem(titleItem)}`), rehearsal));
  }
  return { scenarios, uncovered: [...uncovered.values()] };
}
