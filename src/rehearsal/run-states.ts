// Explores the states that a run can reach, by trying each candidate answer at each step.

import type { RunStatus } from '../engine/record.ts';
import type { RunState } from '../engine/state.ts';
import { UserError } from '../workflow/errors.ts';
import { groupBy } from '../workflow/values.ts';
import type { Answer, Pending, PendingStep } from './answers.ts';
import { candidateAnswers, candidateInputs } from './candidate-answers.ts';
import { coveredKeys } from './coverage.ts';
import { type Fact, factsByStep } from './facts.ts';
import type { PreparedWorkflow } from './prepare.ts';
import { answerMove, type Move } from './rehearse.ts';
import { valueSlotsOf } from './rule-values.ts';
import { type Inputs, Simulation } from './simulation.ts';

/** The search stops after this many answers, so that it ends within seconds on any workflow. */
const MAX_ANSWERS = 50_000;
/** Beyond this many states at one position, a state is kept only if it has a value or loop count that is new there. */
const MAX_STATES_PER_POSITION = 256;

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

/** Where a run is. The states at one position differ in their facts, such as values and loop counts. */
interface Position {
  /** The key of a point is made of all its facts. */
  points: Map<string, RunPoint>;
  seenFacts: Set<string>;
}

/** Remembers the points found so far, so that runs in the same state share one. */
class PointIndex {
  private readonly positions = new Map<string, Position>();
  private readonly facts: Map<string, Fact[]>;
  /** The points whose choices are still to be tried. */
  readonly unexplored: { point: RunPoint; simulation: Simulation }[] = [];

  constructor(prepared: PreparedWorkflow) {
    this.facts = factsByStep(prepared);
  }

  /**
   * Returns the point for a simulation's state. Runs share a point if they are at the same position and agree on the
   * facts: the values and loop counts that they may still read. A new point is added to `unexplored`, unless its run
   * has ended. Returns undefined if the position is full and the state shows no fact that is new there.
   */
  pointOf(simulation: Simulation): RunPoint | undefined {
    const { record, progress } = simulation.state;
    const hasEnded = simulation.pending().length === 0;
    if (hasEnded) return { status: record.status, choices: [] };

    const position = this.positionOf(simulation.state);
    const activeSteps = [...record.current, ...progress.arrivals.map(({ to }) => to)];
    const facts = activeSteps.flatMap((id) => this.facts.get(id) ?? []).map((fact) => fact(simulation));
    const stateKey = facts.join('\n');
    const known = position.points.get(stateKey);
    if (known) return known;
    const isFull = position.points.size >= MAX_STATES_PER_POSITION;
    const hasNewFact = facts.some((fact) => !position.seenFacts.has(fact));
    if (isFull && !hasNewFact) return undefined;

    const point: RunPoint = { status: record.status, choices: [] };
    position.points.set(stateKey, point);
    for (const fact of facts) position.seenFacts.add(fact);
    this.unexplored.push({ point, simulation });
    return point;
  }

  /**
   * Finds or adds the position of a run: its current steps, the steps that it has reached but not begun, its place in
   * each running for-each, and the steps whose condition the agent has yet to judge.
   */
  private positionOf({ record, progress }: RunState): Position {
    const rounds = progress.rounds?.map(({ step, item, count }) => [step, item, count]);
    const key = JSON.stringify([record.current, progress.arrivals, rounds ?? [], progress.unjudged ?? []]);
    const position = this.positions.get(key) ?? { points: new Map(), seenFacts: new Set() };
    this.positions.set(key, position);
    return position;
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
  const slotsByStep = groupBy(valueSlotsOf(prepared), ({ source }) => source);
  const points = new PointIndex(prepared);

  /** Links `point` to the point that `simulation` has come to by these inputs or moves, once its hooks have passed. */
  function addChoice(
    point: RunPoint,
    simulation: Simulation,
    { inputs, moves }: Pick<RunChoice, 'inputs' | 'moves'>,
  ): void {
    const hookMoves = passHooks(simulation);
    const next = points.pointOf(simulation);
    if (next) point.choices.push({ inputs, moves: [...moves, ...hookMoves], covers: coveredKeys(simulation), next });
  }

  const start: RunPoint = { status: 'running', choices: [] };
  // The slot of an input has no source step.
  const inputSlots = slotsByStep.get(undefined) ?? [];
  for (const inputs of candidateInputs(prepared.plan, inputSlots)) {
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
    for (const answer of candidateAnswers(pending, slotsByStep.get(pending.step) ?? [])) {
      answerCount++;
      const answered = tryAnswer(current.simulation, pending, answer);
      if (answered) addChoice(current.point, answered, { moves: [answerMove(pending, answer)] });
    }
  }
  return start;
}
