// Explores the states that a run can reach, by trying each candidate answer at each step.

import type { RunStatus } from '../engine/record.ts';
import type { RunState } from '../engine/state.ts';
import { UserError } from '../workflow/errors.ts';
import { groupBy } from '../workflow/values.ts';
import type { Answer, Pending, PendingStep } from './answers.ts';
import { candidateAnswers, candidateInputs } from './candidate-answers.ts';
import { coveredKeys } from './coverage.ts';
import type { PreparedWorkflow } from './prepare.ts';
import { answerMove, type Move } from './rehearse.ts';
import { relevantStateByStep, type StateGetter } from './relevant-state.ts';
import { findValuesToVary } from './rule-values.ts';
import { type Inputs, Simulation } from './simulation.ts';

/** The search stops after this many answers, so that it ends within seconds on any workflow. */
const MAX_ANSWERS = 50_000;
/** Beyond this many points at the same steps, one is added only if it has a value or loop count that is new there. */
const MAX_POINTS_AT_SAME_STEPS = 256;

/** A moment at which a run waits for a step, or has ended. */
export interface RunPoint {
  status: RunStatus;
  choices: RunChoice[];
}

/** One way to continue from a point: the inputs at the start, or else an answer, and the hooks that follow it. */
export interface RunChoice {
  inputs?: Inputs;
  moves: Move[];
  /** The coverage keys of what the run does up to the next point. */
  covers: string[];
  next: RunPoint;
}

/** The points at which runs wait at the same steps. They differ in their values, such as inputs and loop counts. */
interface PointsAtSteps {
  byValues: Map<string, RunPoint>;
  /** Each single value that any of these points has. */
  seenValues: Set<string>;
}

/** Remembers the points found so far, so that runs in the same state share one. */
class PointIndex {
  private readonly bySteps = new Map<string, PointsAtSteps>();
  private readonly gettersByStep: Map<string, StateGetter[]>;
  /** The points whose choices are still to be tried. */
  readonly unexplored: { point: RunPoint; simulation: Simulation }[] = [];

  constructor(prepared: PreparedWorkflow) {
    this.gettersByStep = relevantStateByStep(prepared);
  }

  /**
   * Runs share a point if they wait at the same steps and agree on every value that they may still read. Returns
   * undefined if those steps have too many points already, and this run would only combine values seen there before.
   */
  findOrAddUnexplored(simulation: Simulation): RunPoint | undefined {
    const { record, progress } = simulation.state;
    const hasEnded = simulation.pending().length === 0;
    if (hasEnded) return { status: record.status, choices: [] };

    const { byValues, seenValues } = this.pointsAtSameSteps(simulation.state);
    const activeSteps = [...record.current, ...progress.arrivals.map(({ to }) => to)];
    const values = activeSteps.flatMap((id) => this.gettersByStep.get(id) ?? []).map((get) => get(simulation));
    const valuesKey = values.join('\n');
    const known = byValues.get(valuesKey);
    if (known) return known;
    const hasTooManyPoints = byValues.size >= MAX_POINTS_AT_SAME_STEPS;
    const hasNewValue = values.some((value) => !seenValues.has(value));
    if (hasTooManyPoints && !hasNewValue) return undefined;

    const point: RunPoint = { status: record.status, choices: [] };
    byValues.set(valuesKey, point);
    for (const value of values) seenValues.add(value);
    this.unexplored.push({ point, simulation });
    return point;
  }

  /**
   * Two runs are at the same steps if they agree on their current steps, the steps that they have reached but not
   * begun, their place in each running for-each, and the steps whose condition the agent has yet to judge.
   */
  private pointsAtSameSteps({ record, progress }: RunState): PointsAtSteps {
    const rounds = progress.rounds?.map(({ step, item, count }) => [step, item, count]);
    const key = JSON.stringify([record.current, progress.arrivals, rounds ?? [], progress.unjudged ?? []]);
    const points = this.bySteps.get(key) ?? { byValues: new Map(), seenValues: new Set() };
    this.bySteps.set(key, points);
    return points;
  }
}

function passHooks(simulation: Simulation): Move[] {
  const moves: Move[] = [];
  while (true) {
    const [pending] = simulation.pending();
    if (pending?.kind !== 'hook') return moves;
    simulation.answer(pending, {});
    moves.push(answerMove(pending, {}));
  }
}

/** Runsheet runs a command at once, so in a real run it ends before the agent reports a parallel step. */
function firstStepToFinish(simulation: Simulation): PendingStep | undefined {
  const steps = simulation.pending().filter((pending) => pending.kind !== 'hook');
  return steps.find(({ kind }) => kind === 'command') ?? steps[0];
}

/** Returns the simulation after the answer, or undefined if a run would refuse that answer. */
function tryAnswer(simulation: Simulation, pending: Pending, answer: Answer): Simulation | undefined {
  const fork = simulation.fork();
  try {
    fork.answer(pending, answer);
    return fork;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** Returns the point before the start, whose choices lead to all other points. */
export function exploreRuns(prepared: PreparedWorkflow): RunPoint {
  const valuesToVaryByStep = groupBy(findValuesToVary(prepared), ({ step }) => step);
  const points = new PointIndex(prepared);

  /** Links `point` to the point that `simulation` has come to by these inputs or moves, once its hooks have passed. */
  function addChoice(
    point: RunPoint,
    simulation: Simulation,
    { inputs, moves }: Pick<RunChoice, 'inputs' | 'moves'>,
  ): void {
    const hookMoves = passHooks(simulation);
    const next = points.findOrAddUnexplored(simulation);
    if (next) point.choices.push({ inputs, moves: [...moves, ...hookMoves], covers: coveredKeys(simulation), next });
  }

  const start: RunPoint = { status: 'running', choices: [] };
  // An input belongs to no step.
  const inputsToVary = valuesToVaryByStep.get(undefined) ?? [];
  for (const inputs of candidateInputs(prepared.plan, inputsToVary)) {
    const simulation = new Simulation(prepared);
    simulation.start(inputs);
    addChoice(start, simulation, { inputs, moves: [] });
  }

  // Going depth first means that some runs have reached an end even if the search is cut short.
  let answerCount = 0;
  while (answerCount < MAX_ANSWERS) {
    const current = points.unexplored.pop();
    if (!current) break;
    const pending = firstStepToFinish(current.simulation);
    if (!pending) continue;
    for (const answer of candidateAnswers(pending, valuesToVaryByStep.get(pending.step) ?? [])) {
      answerCount++;
      const answered = tryAnswer(current.simulation, pending, answer);
      if (answered) addChoice(current.point, answered, { moves: [answerMove(pending, answer)] });
    }
  }
  return start;
}
