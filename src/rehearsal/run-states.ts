// Explores the states that a run can reach, by trying each candidate answer at each step.

import { failedIndexes, outcomeName } from '../engine/outcomes.ts';
import { exitsOf, loopKey, type RunStep } from '../engine/plan.ts';
import { stepOf } from '../engine/run.ts';
import type { RunStatus } from '../engine/state.ts';
import { UserError } from '../workflow/errors.ts';
import { enabledHooks, textsOfHook } from '../workflow/hooks.ts';
import { groupBy, mapJsonText } from '../workflow/values.ts';
import { findVariables, type Variable } from '../workflow/variables.ts';
import type { Answer, Pending } from './answers.ts';
import { candidateAnswers, candidateInputs } from './candidate-answers.ts';
import { coveredKeys } from './coverage.ts';
import { distanceFinder, type PreparedWorkflow } from './prepare.ts';
import { answerMove, type Move } from './rehearse.ts';
import { rulesOfStep, valueSlotsOf, variablesOfRule } from './rule-values.ts';
import { type Inputs, Simulation } from './simulation.ts';

/** The search stops after this many answers, so that it ends within seconds on any workflow. */
const MAX_ANSWERS = 50_000;
/** Beyond this many states at one position, a state is kept only if it has a value or loop count that is new there. */
const MAX_STATES_PER_POSITION = 256;
/** A loop with a higher limit is not followed to that limit. */
const MAX_LOOP_ROUNDS = 200;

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

/** A variable or a loop count that a run may still read, as text. */
type Fact = (simulation: Simulation) => string;

function valueFact(variable: Variable): Fact {
  return ({ lookup }) => {
    try {
      return `${variable.path}=${JSON.stringify(lookup({ ...variable, optional: false }))}`;
    } catch {
      return `${variable.path} is missing`;
    }
  };
}

const countFact =
  (key: string): Fact =>
  ({ state }) =>
    `${key}=${state.progress.loops[key] ?? 0}`;

/** The lists of failed and succeeded items are stored only after the last item, and depend on these values until then. */
function itemFailureFact({ id, forEach }: RunStep): Fact {
  return ({ run }) => {
    const outcomes = forEach?.body.map((member) => run.values[outcomeName(stepOf(run.plan, member)?.name ?? '')]);
    return JSON.stringify([failedIndexes(run, id), outcomes]);
  };
}

/** Returns the variables that Runsheet itself reads at a step. */
function variablesReadAt(step: RunStep): Variable[] {
  const texts = [step.forEach?.list ?? '', ...Object.values(step.command?.env ?? {})];
  mapJsonText(step.direct?.call.arguments ?? {}, (text) => {
    texts.push(text);
    return text;
  });
  return [...texts.flatMap(findVariables), ...rulesOfStep(step).flatMap(variablesOfRule)];
}

/** Lists each use of a variable with the step at which it is read. */
function variableReads({ workflow, plan }: PreparedWorkflow): { variable: Variable; stepId: string }[] {
  const reads = plan.steps.flatMap((step) => variablesReadAt(step).map((variable) => ({ variable, stepId: step.id })));
  for (const hook of enabledHooks(workflow)) {
    const ownStep = stepOf(plan, hook.when.nodeId);
    // A hook on a tool, on a group or on the end is treated as if it could run at any step.
    const steps = ownStep ? [ownStep] : plan.steps;
    for (const variable of textsOfHook(hook).flatMap(findVariables)) {
      for (const { id } of steps) reads.push({ variable, stepId: id });
    }
  }
  return reads.filter(({ variable }) => variable.scope === 'inputs' || variable.scope === 'steps');
}

/** Returns, by step id, the facts on which the rest of a run depends. Ignoring all others keeps the search small. */
function factsByStep(prepared: PreparedWorkflow): Map<string, Fact[]> {
  const { plan, stepIds } = prepared;
  const distancesTo = distanceFinder(plan);
  const facts = new Map<string, Fact[]>(plan.steps.map(({ id }) => [id, []]));
  function add(fact: Fact, readers: string[], writer?: string): void {
    for (const id of distancesTo(readers, writer).keys()) {
      // The writer is about to replace the value, so the old one does not matter there.
      if (id !== writer || readers.includes(id)) facts.get(id)?.push(fact);
    }
  }

  for (const reads of groupBy(variableReads(prepared), ({ variable }) => variable.path).values()) {
    const variable = reads[0]?.variable;
    if (!variable) continue;
    const source = variable.scope === 'steps' ? stepOf(plan, stepIds.get(variable.name)) : undefined;
    const readers = reads.map(({ stepId }) => stepId);
    add(valueFact(variable), readers, source?.forEach ? undefined : source?.id);
  }
  for (const step of plan.steps) {
    if (step.forEach && step.implicitFields) add(itemFailureFact(step), [step.id]);
    if (step.runsOnce) add(countFact(step.id), [step.id]);
    for (const target of exitsOf(step).flatMap((exit) => exit.to)) {
      const limit = target.maxIterations ?? Infinity;
      if (limit <= MAX_LOOP_ROUNDS) add(countFact(loopKey(target)), [step.id]);
    }
  }
  return facts;
}

/** Remembers the points found so far, so that runs in the same state share one. */
class PointIndex {
  private readonly positions = new Map<string, { points: Map<string, RunPoint>; seenFacts: Set<string> }>();
  private readonly facts: Map<string, Fact[]>;
  /** The points whose choices are still to be tried. */
  readonly unexplored: { point: RunPoint; simulation: Simulation }[] = [];

  constructor(prepared: PreparedWorkflow) {
    this.facts = factsByStep(prepared);
  }

  /** Returns the point for a simulation's state, or undefined if there are too many like it. */
  pointOf(simulation: Simulation): RunPoint | undefined {
    const { record, progress } = simulation.state;
    if (simulation.pending().length === 0) return { status: record.status, choices: [] };

    const rounds = progress.rounds?.map(({ step, item, count }) => [step, item, count]);
    const positionKey = JSON.stringify([record.current, progress.arrivals, rounds ?? [], progress.unjudged ?? []]);
    const position = this.positions.get(positionKey) ?? { points: new Map(), seenFacts: new Set<string>() };
    this.positions.set(positionKey, position);

    const activeSteps = [...record.current, ...progress.arrivals.map(({ to }) => to)];
    const facts = activeSteps.flatMap((id) => this.facts.get(id) ?? []).map((fact) => fact(simulation));
    const stateKey = facts.join('\n');
    const known = position.points.get(stateKey);
    if (known) return known;
    const isFull = position.points.size >= MAX_STATES_PER_POSITION;
    if (isFull && facts.every((fact) => position.seenFacts.has(fact))) return undefined;

    const point: RunPoint = { status: record.status, choices: [] };
    position.points.set(stateKey, point);
    for (const fact of facts) position.seenFacts.add(fact);
    this.unexplored.push({ point, simulation });
    return point;
  }
}

function passHooks(simulation: Simulation): Move[] {
  const moves: Move[] = [];
  for (let [hook] = simulation.pending(); hook?.kind === 'hook'; [hook] = simulation.pending()) {
    simulation.answer(hook, {});
    moves.push(answerMove(hook, {}));
  }
  return moves;
}

/** Runsheet runs a command at once, so in a real run it ends before the agent reports a parallel step. */
function firstToFinish(allPending: Pending[]): Pending | undefined {
  return allPending.find(({ kind }) => kind === 'command') ?? allPending[0];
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
  const slots = groupBy(valueSlotsOf(prepared), ({ source }) => source);
  const index = new PointIndex(prepared);

  function addChoice(
    point: RunPoint,
    simulation: Simulation,
    { inputs, moves }: Pick<RunChoice, 'inputs' | 'moves'>,
  ): void {
    const hookMoves = passHooks(simulation);
    const next = index.pointOf(simulation);
    if (next) point.choices.push({ inputs, moves: [...moves, ...hookMoves], covers: coveredKeys(simulation), next });
  }

  const start: RunPoint = { status: 'running', choices: [] };
  for (const inputs of candidateInputs(prepared.plan, slots.get(undefined) ?? [])) {
    const simulation = new Simulation(prepared);
    simulation.start(inputs);
    addChoice(start, simulation, { inputs, moves: [] });
  }

  // Going depth first means that some runs have reached an end even if the search is cut short.
  let answerCount = 0;
  for (let next = index.unexplored.pop(); next && answerCount < MAX_ANSWERS; next = index.unexplored.pop()) {
    const pending = firstToFinish(next.simulation.pending());
    if (!pending || pending.kind === 'hook') continue;
    for (const answer of candidateAnswers(pending, slots.get(pending.step) ?? [])) {
      answerCount++;
      const simulation = tryAnswer(next.simulation, pending, answer);
      if (simulation) addChoice(next.point, simulation, { moves: [answerMove(pending, answer)] });
    }
  }
  return start;
}
