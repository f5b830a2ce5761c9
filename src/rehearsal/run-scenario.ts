import { MAX_UNATTENDED_ROUNDS } from '../engine/path.ts';
import { exitsOf, loopKey, type RunStep } from '../engine/plan.ts';
import { stepOf } from '../engine/run.ts';
import type { RunStatus } from '../engine/state.ts';
import { UserError } from '../workflow/errors.ts';
import type { Ask } from './answers.ts';
import { hookNamed } from './names.ts';
import { type Move, play, type Rehearsal } from './rehearse.ts';
import { type Mistake, mistakeIn, type Scenario, type Visit } from './scenario.ts';
import type { Stage } from './stage.ts';
import { Walk } from './walk.ts';

/** Bounded loops in one another can outlast any patience without being endless. */
const MAX_MOVES = 100_000;

export interface ScenarioResult {
  name: string;
  passed: boolean;
  status: RunStatus;
  path: string[];
  /** Why it did not pass. */
  message?: string;
  /** It names what the workflow does not have, and was not run. */
  mistake?: Mistake;
  /** `at` is the place in the path, and the first `moves` of `rehearsal.taken` lead to just before it. */
  departure?: { at: number; moves: number; nodeId?: string };
  rehearsal: Rehearsal;
}

export function runScenario(stage: Stage, scenario: Scenario): ScenarioResult {
  const mistake = mistakeIn(stage, scenario);
  if (!mistake) return playScenario(stage, scenario);
  const { name, inputs = {} } = scenario;
  const rehearsal = { inputs, walk: new Walk(stage), taken: [] };
  return { name, passed: false, status: 'running', path: [], rehearsal, mistake, message: mistake.message };
}

/** Passes over what the workflow does not have, so that a scenario can still be opened and put right. */
export function playScenario(stage: Stage, scenario: Scenario): ScenarioResult {
  const { name, inputs = {}, expect: expected = {} } = scenario;
  const walk = new Walk(stage);
  const rehearsal = play(walk, inputs, scriptOf(walk, scenario));
  const { path } = walk;
  const { status, reason } = walk.state.record;
  const result = { name, passed: false, status, path, rehearsal };

  const wanted = expected.path ?? path;
  const differs = path.findIndex((step, index) => step !== wanted[index]);
  const at = differs < 0 ? path.length : differs;
  // A loop of rules asks for no answer, so it is the engine that stops it.
  const isEndless = (walk.state.progress.unattended ?? 0) > MAX_UNATTENDED_ROUNDS;
  const faults = [
    rehearsal.refusal,
    isEndless && expected.status === undefined && 'It never ends.',
    !rehearsal.refusal && at < Math.max(path.length, wanted.length) && departureInWords(path, wanted, at),
    !rehearsal.refusal && (expected.status ?? status) !== status && `The run is ${status}, not ${expected.status}.`,
  ].filter(Boolean);
  if (faults.length === 0) return { ...result, passed: true };
  // It opens at the step that led astray, or else at the one that got no answer.
  const isStuck = rehearsal.refusal !== undefined && differs < 0;
  const last = isStuck ? at : Math.max(0, at - 1);
  const later = rehearsal.taken.findIndex((taken) => taken.at >= last);
  const nodeId = walk.steps[last + 1]?.nodeId ?? walk.state.record.current[0];
  const departure = { at, moves: later < 0 ? rehearsal.taken.length : later, nodeId };
  return { ...result, departure, message: [...faults, reason].filter(Boolean).join(' ') };
}

function departureInWords(path: string[], wanted: string[], at: number): string {
  const after = at === 0 ? 'After the start' : `After "${path[at - 1]}"`;
  if (at === path.length) return `${after} the run ends, and does not go to "${wanted[at]}".`;
  return `${after} the run goes to "${path[at]}", ${at === wanted.length ? 'instead of ending' : `not to "${wanted[at]}"`}.`;
}

function movesOf({ id, kind }: Ask, visit: Visit): Move[] {
  const isHook = kind === 'hook';
  if (!visit.calls && !visit.stops) return [{ id, isHook, answer: visit }];
  const { calls = [], stops = 0, ...answer } = visit;
  const stopping = Array<Move>(Math.min(stops, MAX_MOVES)).fill({ id, stop: true });
  return [...calls.map((call) => ({ id, call })), ...stopping, { id, isHook, answer }];
}

/** Gives a scenario's moves as they are asked for. */
function scriptOf(walk: Walk, scenario: Scenario): Parameters<typeof play>[2] {
  const { workflow } = walk.stage;
  const steps = new Map(Object.entries(scenario.steps ?? {}));
  const hooks = new Map(
    Object.entries(scenario.hooks ?? {}).map(([name, all]) => [hookNamed(workflow, name)?.id, all]),
  );
  const places = new Map<Visit[], number>();
  const begun = new Map<RunStep | string, Move[]>();
  const checkForEnd = endlessWatch(walk);
  let [progress, count] = [0, 0];

  function nextVisit(ask: Ask): Visit {
    const visits = (ask.kind === 'hook' ? hooks.get(ask.id) : steps.get(ask.step.name)) ?? [];
    const place = places.get(visits) ?? 0;
    if (place < visits.length - 1) {
      places.set(visits, place + 1);
      progress++;
    }
    return visits[place] ?? {};
  }

  return (asks) => {
    // Parallel paths may go in any order, so they go in the expected one.
    const expected = scenario.expect?.path?.[walk.steps.length - 1];
    const ask = asks.find((one) => one.kind !== 'hook' && one.step.name === expected) ?? asks[0];
    if (!ask) return undefined;
    checkForEnd(progress, ++count);
    const key = ask.kind === 'hook' ? `hook ${ask.id}` : ask.step;
    const moves = begun.get(key) ?? movesOf(ask, nextVisit(ask));
    const move = moves.shift();
    if (moves.length > 0) begun.set(key, moves);
    else begun.delete(key);
    return move && { ask, move };
  };
}

/** A run never ends if a loop with no bound brings it back to where it was, with no new entry of the scenario used. */
function endlessWatch(walk: Walk): (progress: number, moves: number) => void {
  const { plan } = walk.stage;
  const seen = new Set<string>();
  let before = walk.state.progress.loops;

  return (progress, moves) => {
    const { record, values, progress: now } = walk.state;
    if (now.loops === before && moves <= MAX_MOVES) return;
    const loops = plan.steps.flatMap((from) =>
      exitsOf(from).flatMap(({ to }) => to.filter(({ loops }) => loops).map((target) => ({ from, target }))),
    );
    const unbounded = loops.filter(({ target }) => target.maxIterations === undefined);
    const taken = unbounded.find(({ target }) => (now.loops[loopKey(target)] ?? 0) > (before[loopKey(target)] ?? 0));
    before = now.loops;
    const named = ({ from, target }: (typeof loops)[number]): string =>
      `loop from "${from.name}" back to "${stepOf(plan, target.step)?.name}"`;
    if (moves > MAX_MOVES) {
      const loop = loops.findLast(({ target }) => now.loops[loopKey(target)]);
      const where = loop ? `, in the ${named(loop)}` : '';
      throw new UserError('failed', `It was stopped after ${MAX_MOVES.toLocaleString('en')} answers${where}.`);
    }
    if (!taken) return;
    const counts = { ...now.loops, ...Object.fromEntries(unbounded.map(({ target }) => [loopKey(target), 0])) };
    const place = JSON.stringify([progress, record.current, now.arrivals, now.rounds, counts, values]);
    if (seen.has(place)) {
      const remedy = 'Give the loop a bound, or end the scenario with an entry that leaves it.';
      throw new UserError('failed', `It never ends: the ${named(taken)} goes round for ever. ${remedy}`);
    }
    seen.add(place);
  };
}
