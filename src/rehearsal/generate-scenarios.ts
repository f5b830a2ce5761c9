// Picks a few runs that together cover what the saved scenarios do not.
import { nameClaimer } from '../workflow/names.ts';
import { isLive } from '../workflow/run-status.ts';
import { groupBy } from '../workflow/values.ts';
import { type CoverageItem, coverageOf, coveredKeys, describeItem, passedSimulations } from './coverage.ts';
import type { PreparedWorkflow } from './prepare.ts';
import { rehearse } from './rehearse.ts';
import { runScenario } from './run-scenario.ts';
import { type ExploredState, exploreRuns, type RunChoice } from './run-states.ts';
import { type Scenario, scenarioOf } from './scenario.ts';

interface GeneratedScenarios {
  scenarios: Scenario[];
  /** The items for which the search found no run that ends. */
  uncovered: CoverageItem[];
}

type StateTest = (state: ExploredState) => boolean;

const isCompleted: StateTest = ({ status }) => status === 'completed';
const hasEnded: StateTest = (state) => !isLive(state);

/** Returns the states from which a run can reach one that passes `isAcceptedEnd`. */
function statesLeadingTo(start: ExploredState, isAcceptedEnd: StateTest): Set<ExploredState> {
  // Both loops also visit the states that they add. The first goes forward from the start, the second back from ends.
  const states = new Set([start]);
  for (const state of states) {
    for (const { next } of state.choices) states.add(next);
  }
  const links = [...states].flatMap((from) => from.choices.map(({ next }) => ({ from, to: next })));
  const linksInto = groupBy(links, ({ to }) => to);
  const leading = new Set([...states].filter(isAcceptedEnd));
  for (const state of leading) {
    for (const { from } of linksInto.get(state) ?? []) leading.add(from);
  }
  return leading;
}

/** For each state that a search has reached, the choice that led there. The first state has none. */
type Arrivals = Map<ExploredState, { previous: ExploredState; choice: RunChoice } | undefined>;

function routeTo(state: ExploredState, arrivals: Arrivals): RunChoice[] {
  const route: RunChoice[] = [];
  let arrival = arrivals.get(state);
  while (arrival) {
    route.push(arrival.choice);
    arrival = arrivals.get(arrival.previous);
  }
  return route.reverse();
}

/** Returns the shortest list of choices that stays within `allowed` and ends with a wanted choice. */
function shortestRoute(
  from: ExploredState,
  allowed: Set<ExploredState>,
  isWanted: (choice: RunChoice) => boolean,
): RunChoice[] | undefined {
  const arrivals: Arrivals = new Map([[from, undefined]]);
  // This is a breadth-first search: the loop also visits the states that it adds.
  for (const state of arrivals.keys()) {
    const wanted = state.choices.find((choice) => isWanted(choice) && allowed.has(choice.next));
    if (wanted) return [...routeTo(state, arrivals), wanted];
    for (const choice of state.choices) {
      const isNew = allowed.has(choice.next) && !arrivals.has(choice.next);
      if (isNew) arrivals.set(choice.next, { previous: state, choice });
    }
  }
  return undefined;
}

/** Starts a route, and keeps extending it to the nearest choice that covers one more of the coverage `keys`. */
function routeThroughKeys(
  start: ExploredState,
  allowed: Set<ExploredState>,
  keys: ReadonlySet<string>,
): { route: RunChoice[]; keysLeft: ReadonlySet<string> } {
  const keysLeft = new Set(keys);
  const coversKeyLeft = ({ covers }: RunChoice): boolean => covers.some((key) => keysLeft.has(key));
  const route: RunChoice[] = [];
  while (true) {
    const nextChoices = shortestRoute(route.at(-1)?.next ?? start, allowed, coversKeyLeft);
    if (!nextChoices) return { route, keysLeft };
    for (const choice of nextChoices) {
      route.push(choice);
      for (const key of choice.covers) keysLeft.delete(key);
    }
  }
}

/** Finds routes from the start to an accepted end of the run, until no further route covers one of the coverage `keys`. */
function coveringRoutes(
  start: ExploredState,
  isAcceptedEnd: StateTest,
  keys: ReadonlySet<string>,
): { routes: RunChoice[][]; uncoveredKeys: ReadonlySet<string> } {
  const allowed = statesLeadingTo(start, isAcceptedEnd);
  const routes: RunChoice[][] = [];
  let uncoveredKeys = keys;
  while (true) {
    const { route, keysLeft } = routeThroughKeys(start, allowed, uncoveredKeys);
    const lastChoice = route.at(-1);
    if (!lastChoice) return { routes, uncoveredKeys };
    // This is empty if the run has ended already.
    const routeToEnd = shortestRoute(lastChoice.next, allowed, ({ next }) => isAcceptedEnd(next)) ?? [];
    routes.push([...route, ...routeToEnd]);
    uncoveredKeys = keysLeft;
  }
}

/** Returns routes that together cover as many of the keys as possible. */
function chooseRoutes(prepared: PreparedWorkflow, keys: Iterable<string>): RunChoice[][] {
  const start = exploreRuns(prepared);
  const completing = coveringRoutes(start, isCompleted, new Set(keys));
  // A run that fails is used only for what no completed run covers.
  const failing = coveringRoutes(start, hasEnded, completing.uncoveredKeys);
  return [...completing.routes, ...failing.routes];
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
