import {
  exitsOf,
  isRuled,
  needsBranch,
  type RunExit,
  type RunPlan,
  type RunStep,
  type RunTarget,
} from '../engine/plan.ts';
import { stepOf } from '../engine/run.ts';
import type { StepReport } from '../engine/state.ts';
import { nameClaimer } from '../workflow/names.ts';
import { isLive } from '../workflow/run-status.ts';
import { groupBy, patched } from '../workflow/values.ts';
import { type Answer, blankOutput } from './answers.ts';
import { coverageOf, missedBy, type Part, partInWords } from './coverage.ts';
import { type Lever, leversOf, SAMPLE, withValue } from './levers.ts';
import { play, type Rehearsal } from './rehearse.ts';
import { runScenario } from './run-scenario.ts';
import { type Scenario, scenarioOf } from './scenario.ts';
import { distancesTo, type Stage } from './stage.ts';
import { type Inputs, Walk } from './walk.ts';

/** A try that takes longer is given up as endless. */
const MAX_VISITS_PER_STEP = 50;
/** Of the values of several levers, at one decision that no single change gets past. */
const MAX_COMBINATIONS = 400;

/** How to play one try: the levers' values until the target is taken and after it, and whether to take more on the way. */
interface Tactic {
  before: Map<Lever, unknown>;
  after: Map<Lever, unknown>;
  isGreedy: boolean;
}

interface Try {
  tactic: Tactic;
  rehearsal: Rehearsal;
  isHit: boolean;
  /** The steps at which it came nearest to the target. */
  nearestSteps: string[];
  /** Compared in order; higher is better. */
  score: number[];
}

/** The ports that an answer can choose. */
const optionsOf = (step: RunStep): RunExit[] => [
  ...(needsBranch(step) ? step.exits : step.exits.slice(-1)),
  ...(step.failure?.to.length ? [step.failure] : []),
];

function nearest(options: RunExit[], distances: Map<string, number>, ifUnwired: number): RunExit | undefined {
  const far = options.map(({ to }) =>
    to.length === 0 ? ifUnwired : Math.min(...to.map(({ step }) => distances.get(step) ?? Infinity)),
  );
  return Math.min(...far) < Infinity ? options[far.indexOf(Math.min(...far))] : undefined;
}

function answerOf(step: RunStep, exit: RunExit | undefined, values: [Lever, unknown][]): Answer {
  const own = values.filter(([{ source }]) => source === step);
  const blank = own.length > 0 && step.outputs ? { output: blankOutput(step) } : {};
  const given = own.reduce<unknown>((answer, [{ keys }, value]) => withValue(answer, keys, value), blank) as Answer;
  const failed = (exit && exit === step.failure) || undefined;
  return patched(given, {
    branch: needsBranch(step) && !failed ? exit?.port : undefined,
    failed,
    exitCode: (failed && Number(given.exitCode) > 1 && Math.ceil(Number(given.exitCode))) || undefined,
    stderr: given.stderr === undefined ? undefined : String(given.stderr),
  });
}

/** Picks at random, but the same each time, so that a workflow always gets the same scenarios. */
function picker(): <Item>(items: Item[]) => Item | undefined {
  let seed = 1;
  return (items) => {
    seed = (seed * 48_271) % (2 ** 31 - 1);
    return items[seed % items.length];
  };
}

/** Looks for a run that takes `target`, ends, and takes as much else of `missed` as it can. */
function search(stage: Stage, levers: Lever[], target: Part, missed: Part[]): Rehearsal | undefined {
  const { plan } = stage;
  const ends = plan.steps.filter(({ exits }) => exits.length === 0 || exits.some(({ to }) => to.length === 0));
  const toEnd = distancesTo(
    plan,
    ends.map(({ id }) => id),
  );
  const toTarget = distancesTo(plan, [target.nodeId]);
  const missedAt = groupBy(missed, ({ nodeId }) => nodeId);
  const toMissed = distancesTo(plan, [...missedAt.keys()]);

  const aimAt = (step: RunStep, options: RunExit[]): RunExit | undefined =>
    step.id === target.nodeId ? options.find(({ port }) => port === target.port) : nearest(options, toTarget, Infinity);

  /** Rules are tried in order, so a later branch is a step towards one that lies later still. */
  function rulesAstray({ nodeId, branch }: StepReport): number {
    const step = stepOf(plan, nodeId);
    if (!step || !isRuled(step)) return 0;
    const exits = step.exits.toSorted((a, b) => Number(!a.rule) - Number(!b.rule));
    const aimed = aimAt(step, exits);
    return aimed ? Math.abs(exits.indexOf(aimed) - exits.findIndex(({ label }) => label === branch)) : 0;
  }

  function exitFor(step: RunStep, walk: Walk, isHit: boolean, isGreedy: boolean): RunExit | undefined {
    const options = optionsOf(step);
    if (options.length === 1) return options[0];
    const aimed = aimAt(step, options);
    if (!isHit && aimed) return aimed;
    const home = nearest(options, toEnd, 0) ?? options[0];
    if (!isGreedy) return home;
    const fresh = missedBy(walk, missedAt.get(step.id) ?? []).filter(({ isExhausted }) => !isExhausted);
    const isNew = !walk.steps.some(({ nodeId }) => nodeId === step.id);
    const onward = options.filter(({ to }) => !to.some(({ loops }) => loops));
    const untaken = options.find(({ port }) => fresh.some((part) => part.port === port));
    return untaken ?? (isNew ? nearest(onward, toMissed, Infinity) : undefined) ?? home;
  }

  function attempt(tactic: Tactic): Try {
    const walk = new Walk(stage);
    const [before, after] = [[...tactic.before], [...new Map([...tactic.before, ...tactic.after])]];
    const samples = plan.inputs.filter((input) => input.default === undefined).map(({ name }) => [name, SAMPLE]);
    const inputs = before
      .filter(([{ source }]) => !source)
      .reduce<unknown>((all, [{ keys }, value]) => withValue(all, keys, value), Object.fromEntries(samples));
    let isHit = false;
    const rehearsal = play(walk, inputs as Inputs, ([ask]) => {
      isHit ||= missedBy(walk, [target]).length === 0;
      if (!ask || walk.steps.length > MAX_VISITS_PER_STEP * plan.steps.length) return undefined;
      if (ask.kind === 'hook') return { ask, move: { id: ask.id, isHook: true, answer: {} } };
      const answer = answerOf(ask.step, exitFor(ask.step, walk, isHit, tactic.isGreedy), isHit ? after : before);
      return { ask, move: { id: ask.id, answer } };
    });
    const { record } = walk.state;
    const closest = walk.steps.reduce((least, { nodeId }) => Math.min(least, toTarget.get(nodeId) ?? least), Infinity);
    const outcome = [isHit, !isLive(record), record.status === 'completed'].map(Number);
    const there = isHit ? [] : walk.steps.filter(({ nodeId }) => toTarget.get(nodeId) === closest);
    const astray = isHit ? 0 : Math.min(...there.map(rulesAstray));
    const score = [-closest, -astray, ...outcome, -missedBy(walk, missed).length, -walk.steps.length];
    return { tactic, rehearsal, isHit, nearestSteps: there.map(({ nodeId }) => nodeId), score };
  }

  let best = attempt({ before: new Map(levers.map((one) => [one, one.values[0]])), after: new Map(), isGreedy: true });
  function consider(change: Partial<Tactic>): void {
    const next = attempt({ ...best.tactic, ...change });
    const index = next.score.findIndex((value, place) => value !== best.score[place]);
    if ((next.score[index] ?? 0) > (best.score[index] ?? 0)) best = next;
  }
  /** The values that the run is stuck on may have to move with those they are compared to, or that lead another way. */
  function changeTogether(): void {
    const [stuck, pick] = [best, picker()];
    const readBy = (ids: string[]): Lever[] => levers.filter(({ readers }) => readers.some((id) => ids.includes(id)));
    const own = readBy(stuck.nearestSteps);
    const tied = readBy(own.flatMap(({ readers }) => readers));
    const most =
      own.length > 0
        ? Math.min(
            MAX_COMBINATIONS,
            levers.reduce((all, { values }) => all * values.length, 4),
          )
        : 0;
    for (let count = 0; count < most && best === stuck; count++) {
      const changed = [own, own, tied, levers, levers].slice(0, 3 + (count % 3)).flatMap((among) => pick(among) ?? []);
      const values = changed.map((lever) => [lever, pick(lever.values)] as const);
      consider({ before: new Map([...stuck.tactic.before, ...values]) });
    }
  }
  // Changes one thing at a time, for as long as that helps.
  for (let last: Try | undefined; last !== best; ) {
    last = best;
    consider({ isGreedy: !best.tactic.isGreedy });
    for (const lever of levers) {
      if (!best.rehearsal.walk.steps.some(({ nodeId }) => lever.readers.includes(nodeId))) continue;
      for (const value of lever.values) {
        consider({ before: new Map(best.tactic.before).set(lever, value) });
        if (best.isHit && lever.source) consider({ after: new Map(best.tactic.after).set(lever, value) });
      }
    }
    if (last === best) changeTogether();
  }
  return best.isHit && !isLive(best.rehearsal.walk.state.record) ? best.rehearsal : undefined;
}

/** The steps that wires still lead to, without those of the parts that were given up. */
function stepsInReach(plan: RunPlan, givenUp: Part[]): Set<string> {
  const isOpen = (step: RunStep, { wire }: RunTarget): boolean =>
    !givenUp.some(({ nodeId, wires }) => nodeId === step.id && wires.includes(wire));
  const reached = new Set(plan.steps.slice(0, 1));
  for (const step of reached) {
    for (const target of exitsOf(step).flatMap(({ to }) => to)) {
      const next = isOpen(step, target) && stepOf(plan, target.step);
      if (next) reached.add(next);
    }
  }
  return new Set([...reached].map(({ id }) => id));
}

/** A small set of scenarios that take what `scenarios` do not, and the parts to which it found no run that ends. */
export function scenariosForTheRest(
  stage: Stage,
  scenarios: Scenario[],
): { scenarios: Scenario[]; unreachable: Part[] } {
  const walks = scenarios.map((scenario) => runScenario(stage, scenario).rehearsal.walk);
  const wanted = coverageOf(stage, walks).missed;
  const levers = leversOf(stage);
  let found: { target: Part; rehearsal: Rehearsal }[] = [];
  let missed = wanted;
  const givenUp: Part[] = [];
  // Most steps are taken on the way to a branch.
  for (const target of wanted.toSorted((a, b) => Number(a.kind === 'step') - Number(b.kind === 'step'))) {
    // A search that fails is the longest, so none is begun behind a branch for which one has.
    if (
      !missed.includes(target) ||
      !stepsInReach(
        stage.plan,
        givenUp.filter((part) => missed.includes(part)),
      ).has(target.nodeId)
    )
      continue;
    const rehearsal = search(stage, levers, target, missed);
    if (rehearsal) {
      found.push({ target, rehearsal });
      missed = missedBy(rehearsal.walk, missed);
    } else givenUp.push(target);
  }
  for (const one of found) {
    const others = found.filter((other) => other !== one);
    const left = others.reduce((parts, { rehearsal }) => missedBy(rehearsal.walk, parts), wanted);
    if (left.length === missed.length) found = others;
  }
  const claim = nameClaimer(scenarios.map(({ name }) => name));
  return {
    scenarios: found.map(({ target, rehearsal }) => scenarioOf(claim(`Takes ${partInWords(target)}`), rehearsal)),
    unreachable: missed,
  };
}
