import type { RunStatus } from '../engine/record.ts';
import { MAX_UNATTENDED_ROUNDS } from '../engine/wires.ts';
import { patched } from '../workflow/values.ts';
import { chosenBranch, type Pending } from './answers.ts';
import { checkScenario, type ScenarioError } from './check-scenario.ts';
import { endlessLoopCheck, MAX_MOVES } from './endless-loops.ts';
import { findHook } from './names.ts';
import { type PreparedWorkflow, preparedForNames } from './prepare.ts';
import { answerMove, type Move, type Player, play, type Rehearsal } from './rehearse.ts';
import type { Scenario, Visit } from './scenario.ts';
import { Simulation } from './simulation.ts';

/** Where a failing scenario leaves its expected path. */
interface Mismatch {
  /** The first index at which the two paths differ. */
  index: number;
  /** How many of the played moves come before the step that caused it. */
  movesBefore: number;
  nodeId?: string;
}

export interface ScenarioResult {
  name: string;
  passed: boolean;
  status: RunStatus;
  path: string[];
  /** Why it did not pass. */
  message?: string;
  /** Set if the scenario does not fit the workflow. It was then not run. */
  error?: ScenarioError;
  mismatch?: Mismatch;
  rehearsal: Rehearsal;
}

/** A scenario answers a call as one step, unless it names a step or a hook inside it. */
function preparedFor(prepared: PreparedWorkflow, { steps = {}, hooks = {}, expect }: Scenario): PreparedWorkflow {
  return preparedForNames(prepared, [...Object.keys(steps), ...Object.keys(hooks), ...(expect?.path ?? [])]);
}

/** Checks that a scenario fits the workflow, and plays it if it does. */
export function runScenario(workflow: PreparedWorkflow, scenario: Scenario): ScenarioResult {
  const prepared = preparedFor(workflow, scenario);
  const error = checkScenario(prepared, scenario);
  if (!error) return playScenario(prepared, scenario);
  const { name, inputs = {} } = scenario;
  const rehearsal = { inputs, simulation: new Simulation(prepared), played: [] };
  return { name, passed: false, status: 'running', path: [], rehearsal, error, message: error.message };
}

/** Runs a scenario without checking it first, so that one with an error can still be opened and fixed. */
export function playScenario(workflow: PreparedWorkflow, scenario: Scenario): ScenarioResult {
  const simulation = new Simulation(preparedFor(workflow, scenario));
  const rehearsal = play(simulation, scenario.inputs ?? {}, scenarioPlayer(simulation, scenario));
  const { path } = simulation;
  const { status, reason } = simulation.state.record;
  const result = { name: scenario.name, status, path, rehearsal };

  const failures = failureMessages(rehearsal, scenario.expect ?? {});
  if (failures.length === 0) return { ...result, passed: true };
  const message = [...failures, reason].filter(Boolean).join(' ');
  // With no expected path, every step counts as expected, so the mismatch is at the end of the run.
  const expectedPath = scenario.expect?.path ?? path;
  return { ...result, passed: false, message, mismatch: mismatchOf(rehearsal, expectedPath) };
}

/** Returns the index of the first step that was not expected, or the length of `path` if there is none. */
function firstDifference(path: string[], expected: string[]): number {
  const index = path.findIndex((name, position) => name !== expected[position]);
  return index < 0 ? path.length : index;
}

function describeDifference(path: string[], expected: string[]): string | undefined {
  const index = firstDifference(path, expected);
  const actualStep = path[index];
  const expectedStep = expected[index];
  if (actualStep === expectedStep) return undefined;
  const after = index === 0 ? 'After the start' : `After "${path[index - 1]}"`;
  if (actualStep === undefined) return `${after} the run ends, and does not go to "${expectedStep}".`;
  if (expectedStep === undefined) return `${after} the run goes to "${actualStep}", instead of ending.`;
  return `${after} the run goes to "${actualStep}", not to "${expectedStep}".`;
}

function failureMessages({ simulation, error }: Rehearsal, expected: NonNullable<Scenario['expect']>): string[] {
  if (error) return [error];
  const { record, progress } = simulation.state;
  const messages: string[] = [];
  // A loop of rules needs no answers, so it is the engine that stops it.
  const isEndless = (progress.unattended ?? 0) > MAX_UNATTENDED_ROUNDS;
  // A scenario may expect the run to fail in that way, so one that names a status is judged by it below.
  if (isEndless && expected.status === undefined) messages.push('It never ends.');
  const difference = expected.path && describeDifference(simulation.path, expected.path);
  if (difference) messages.push(difference);
  if (expected.status !== undefined && expected.status !== record.status) {
    messages.push(`The run is ${record.status}, not ${expected.status}.`);
  }
  return messages;
}

/** Finds where the run leaves the expected path, the step that caused it, and how many moves came before that step. */
function mismatchOf({ simulation, played, error }: Rehearsal, expectedPath: string[]): Mismatch {
  const { path } = simulation;
  const index = firstDifference(path, expectedPath);
  // `path` holds only finished steps. If they are all as expected, the error is at the step where the run is waiting.
  const [waitingStepId] = simulation.state.record.current;
  const isStuck = error !== undefined && index === path.length;
  if (isStuck) return { index, nodeId: waitingStepId, movesBefore: countMovesBeforeStep(played, index) };

  // The cause is the last step on which both paths agree. If they agree on none, it is the first step of the run.
  const causeIndex = Math.max(0, index - 1);
  const nodeId = simulation.stepsOnPath[causeIndex]?.nodeId ?? waitingStepId;
  return { index, nodeId, movesBefore: countMovesBeforeStep(played, causeIndex) };
}

/** How many moves were played before the run came to the step at this index of its path. */
function countMovesBeforeStep(played: Rehearsal['played'], pathIndex: number): number {
  // A move's `pathLength` is how many steps of the path had finished when it was played.
  const firstMoveAtStep = played.findIndex(({ pathLength }) => pathLength >= pathIndex);
  return firstMoveAtStep < 0 ? played.length : firstMoveAtStep;
}

/** The moves that one entry of a scenario stands for: its tool calls, its attempts to stop, and then its answer. */
function movesOfVisit(pending: Pending, { calls = [], stops = 0, ...answer }: Visit): Move[] {
  const { id } = pending;
  const callMoves = calls.map((call): Move => ({ id, call }));
  // A scenario is stopped after `MAX_MOVES`, so a larger `stops` would only use up memory.
  const stopMoves = Array<Move>(Math.min(stops, MAX_MOVES)).fill({ id, stop: true });
  // A move names its branch by id, so that it still applies after the branch is renamed.
  const branch = pending.kind === 'hook' ? undefined : chosenBranch(pending.step, answer);
  const lastMove = answerMove(pending, branch ? patched(answer, { branch: branch.port }) : answer);
  return [...callMoves, ...stopMoves, lastMove];
}

/** Hands out a scenario's entries, in order for each step and hook. The last entry serves for all further visits. */
class VisitReader {
  /** How often any step or hook has moved on to its next entry. */
  entriesUsed = 0;
  private readonly visitsByStepName: Map<string, Visit[]>;
  private readonly visitsByHookId: Map<string | undefined, Visit[]>;
  private readonly nextIndexes = new Map<Visit[], number>();

  constructor({ steps = {}, hooks = {} }: Scenario, { workflow }: PreparedWorkflow) {
    this.visitsByStepName = new Map(Object.entries(steps));
    this.visitsByHookId = new Map(
      Object.entries(hooks).map(([name, visits]) => [findHook(workflow, name)?.id, visits]),
    );
  }

  /** Returns an empty entry, which means success, if the scenario has none for this step or hook. */
  next(pending: Pending): Visit {
    const visits =
      pending.kind === 'hook' ? this.visitsByHookId.get(pending.id) : this.visitsByStepName.get(pending.step.name);
    if (!visits) return {};
    const index = this.nextIndexes.get(visits) ?? 0;
    const visit = visits[index] ?? {};
    // A step whose condition holds is pending a second time, and its entry is kept for then. That does not apply to a
    // `call`, which continues with the steps of the called workflow.
    const isKeptForStep = pending.kind === 'condition' && !visit.skipped && !pending.step.call;
    if (isKeptForStep) return {};
    // The last entry is never used up, because it serves for all further visits.
    if (index < visits.length - 1) {
      this.nextIndexes.set(visits, index + 1);
      this.entriesUsed++;
    }
    return visit;
  }
}

/** Returns a player that takes its moves from a scenario. */
function scenarioPlayer(simulation: Simulation, scenario: Scenario): Player {
  const visits = new VisitReader(scenario, simulation.prepared);
  const unplayedMoves = new Map<string, Move[]>();
  const checkForEndlessLoop = endlessLoopCheck(simulation);

  return (allPending) => {
    // Parallel steps may finish in any order, so the expected one goes first.
    const expectedName = scenario.expect?.path?.[simulation.nextPathIndex];
    const pending = allPending.find((one) => one.kind !== 'hook' && one.step.name === expectedName) ?? allPending[0];
    if (!pending) return undefined;
    checkForEndlessLoop(visits.entriesUsed);

    // One entry stands for several moves, which are played one at a time. The next entry is read once none is left.
    const key = `${pending.kind} ${pending.id}`;
    let moves = unplayedMoves.get(key);
    if (!moves?.length) {
      moves = movesOfVisit(pending, visits.next(pending));
      unplayedMoves.set(key, moves);
    }
    const move = moves.shift();
    return move && { pending, move };
  };
}
