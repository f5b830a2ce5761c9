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
/** Beyond this many states at the same steps, one is added only if it has a value or loop count that is new there. */
const MAX_STATES_AT_SAME_STEPS = 256;

/** A moment at which a run waits for a step, or has ended. */
export interface ExploredState {
  status: RunStatus;
  choices: RunChoice[];
}

/** One way to continue from a state: the inputs at the start, or else an answer, and the hooks that follow it. */
export interface RunChoice {
  inputs?: Inputs;
  moves: Move[];
  /** The coverage keys of what the run does up to the next state. */
  covers: string[];
  next: ExploredState;
}

/** The states at which runs wait at the same steps. They differ in their values, such as inputs and loop counts. */
class StatesAtSteps {
  private readonly byJoinedValues = new Map<string, ExploredState>();
  private readonly valuesInAnyState = new Set<string>();

  find(values: string[]): ExploredState | undefined {
    return this.byJoinedValues.get(values.join('\n'));
  }

  /** Once there are many states, a mere new combination of values that occur in them already is left out. */
  hasRoomFor(values: string[]): boolean {
    if (this.byJoinedValues.size < MAX_STATES_AT_SAME_STEPS) return true;
    return values.some((value) => !this.valuesInAnyState.has(value));
  }

  add(values: string[], state: ExploredState): void {
    this.byJoinedValues.set(values.join('\n'), state);
    for (const value of values) this.valuesInAnyState.add(value);
  }
}

/** Remembers the states found so far, so that runs in the same state share one. */
class StateIndex {
  private readonly bySteps = new Map<string, StatesAtSteps>();
  private readonly gettersByStep: Map<string, StateGetter[]>;
  /** The states whose choices are still to be tried. */
  readonly unexplored: { state: ExploredState; simulation: Simulation }[] = [];

  constructor(prepared: PreparedWorkflow) {
    this.gettersByStep = relevantStateByStep(prepared);
  }

  /**
   * Returns the state that the simulation is in, and queues it for exploring if it is new. Runs share a state if they
   * wait at the same steps with the same relevant values. Returns undefined for a new state that there is no room for.
   */
  findOrAddUnexplored(simulation: Simulation): ExploredState | undefined {
    const { status } = simulation.state.record;
    const hasEnded = simulation.pending().length === 0;
    if (hasEnded) return { status, choices: [] };

    const atSameSteps = this.statesAtSameSteps(simulation.state);
    const values = this.valuesThatMayBeRead(simulation);
    const known = atSameSteps.find(values);
    if (known) return known;
    if (!atSameSteps.hasRoomFor(values)) return undefined;

    const state: ExploredState = { status, choices: [] };
    atSameSteps.add(values, state);
    this.unexplored.push({ state, simulation });
    return state;
  }

  /** The run's values, each as a text, on which its further way may depend. */
  private valuesThatMayBeRead(simulation: Simulation): string[] {
    const { record, progress } = simulation.state;
    const activeSteps = [...record.current, ...progress.arrivals.map(({ to }) => to)];
    return activeSteps.flatMap((id) => this.gettersByStep.get(id) ?? []).map((get) => get(simulation));
  }

  /**
   * Two runs are at the same steps if they agree on their current steps, the steps that they have reached but not
   * begun, their place in each running for-each, and the steps whose condition the agent has yet to judge.
   */
  private statesAtSameSteps({ record, progress }: RunState): StatesAtSteps {
    const rounds = progress.rounds?.map(({ step, item, count }) => [step, item, count]);
    const key = JSON.stringify([record.current, progress.arrivals, rounds ?? [], progress.unjudged ?? []]);
    const states = this.bySteps.get(key) ?? new StatesAtSteps();
    this.bySteps.set(key, states);
    return states;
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

/** Returns the state before the start, whose choices lead to all other states. */
export function exploreRuns(prepared: PreparedWorkflow): ExploredState {
  const valuesToVaryByStep = groupBy(findValuesToVary(prepared), ({ step }) => step);
  const states = new StateIndex(prepared);

  /** Links `state` to the state that `simulation` has come to by these inputs or moves, once its hooks have passed. */
  function addChoice(
    state: ExploredState,
    simulation: Simulation,
    { inputs, moves }: Pick<RunChoice, 'inputs' | 'moves'>,
  ): void {
    const hookMoves = passHooks(simulation);
    const next = states.findOrAddUnexplored(simulation);
    if (next) state.choices.push({ inputs, moves: [...moves, ...hookMoves], covers: coveredKeys(simulation), next });
  }

  const start: ExploredState = { status: 'running', choices: [] };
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
    const current = states.unexplored.pop();
    if (!current) break;
    const pending = firstStepToFinish(current.simulation);
    if (!pending) continue;
    for (const answer of candidateAnswers(pending, valuesToVaryByStep.get(pending.step) ?? [])) {
      answerCount++;
      const answered = tryAnswer(current.simulation, pending, answer);
      if (answered) addChoice(current.state, answered, { moves: [answerMove(pending, answer)] });
    }
  }
  return start;
}
