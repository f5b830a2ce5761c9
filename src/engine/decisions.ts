// A report is a turn of the model, so a decision shares the report before it wherever nothing must come between.
import { DONE_PORT } from '../workflow/kinds/kind.ts';
import { limitAhead } from './loops.ts';
import {
  canBatchDecision,
  isDecidedByRules,
  type RunExit,
  type RunMcpHook,
  type RunPlan,
  type RunStep,
} from './plan.ts';
import { mcpHookOf, type PlannedRun, stepOf, type WaitingHook, waitingHooks } from './run.ts';

const doneExit = ({ exits }: RunStep): RunExit | undefined => exits.find(({ port }) => port === DONE_PORT);

/** The exit for whose decision a report may name a branch. Of a for-each, that is for when its list is empty. */
export const batchingExit = (step: RunStep): RunExit | undefined => (step.forEach ? doneExit(step) : step.exits[0]);

/** The one step to which an exit leads. If that is the for-each around it, also what follows once that is done. */
function stepsAhead(plan: RunPlan, from: RunStep, exit: RunExit | undefined): RunStep[] {
  const [only, ...others] = exit?.to ?? [];
  const next = others.length === 0 ? stepOf(plan, only?.step) : undefined;
  if (!next?.forEach?.body.includes(from.id)) return next ? [next] : [];
  return [next, ...stepsAhead(plan, next, doneExit(next))];
}

/** The ways by which Runsheet may pass a step at once: by a rule, or with an empty list. */
const automaticExits = (step: RunStep): (RunExit | undefined)[] =>
  isDecidedByRules(step) ? step.exits : step.forEach?.list === undefined ? [] : [doneExit(step)];

/** The steps that the run may come to from an exit before anything more is asked of the agent. */
function stepsReachedWithoutAgent(plan: RunPlan, from: RunStep, exit: RunExit | undefined): RunStep[] {
  const reached = new Set(stepsAhead(plan, from, exit).slice(-1));
  for (const step of reached) {
    for (const next of automaticExits(step).flatMap((way) => stepsAhead(plan, step, way).slice(-1))) reached.add(next);
  }
  return [...reached];
}

/** The decision of the agent's for which a report that leaves by this exit may name a branch. */
export function decisionAfter(plan: RunPlan, from: RunStep, exit: RunExit | undefined): RunStep | undefined {
  const [only, ...others] = stepsReachedWithoutAgent(plan, from, exit).filter(canBatchDecision);
  return others.length === 0 ? only : undefined;
}

/** Whether a hook is due on the way from a step to a decision, which the agent must do or hear of before it decides. */
export function hasHookBetween(hooks: RunMcpHook[], step: RunStep, decision: RunStep): boolean {
  const changesGroup = step.group !== decision.group;
  return hooks.some(({ when: { event, nodeId }, agent }) => {
    if (event === 'beforeStep') return nodeId === decision.id || (changesGroup && nodeId === decision.group);
    if (event === 'afterStep') return Boolean(agent) && (nodeId === step.id || (changesGroup && nodeId === step.group));
    return event === 'workflowStart' && step.word === 'start' && Boolean(agent);
  });
}

/**
 * The decision that may fall due with the next report, if that leaves by this exit: at a join or a for-each, only the last
 * does. `past` are the rules and lists on which that depends.
 */
export function decisionAhead(
  run: PlannedRun,
  from: RunStep,
  exit: RunExit | undefined,
): { decision: RunStep; past: RunStep[] } | undefined {
  const { plan, record, progress } = run;
  const decision = decisionAfter(plan, from, exit);
  if (!exit || !decision || limitAhead(run, from, exit)) return undefined;
  const ending = stepsAhead(plan, from, exit).slice(0, -1);
  const hasItemsLeft = progress.rounds?.some(
    ({ step, left }) => left.length > 0 && ending.some(({ id }) => id === step),
  );
  const mustWait = (decision.waitsFor !== undefined || ending.length > 0) && record.current.length > 1;
  const automatic = stepsReachedWithoutAgent(plan, from, exit).filter((step) => automaticExits(step).length > 0);
  const isHooked = [from, ...ending, ...automatic].some((step) => hasHookBetween(plan.hooks, step, decision));
  const past = from.forEach ? [from, ...automatic] : automatic;
  return hasItemsLeft || mustWait || isHooked ? undefined : { decision, past };
}

/** The decision that is sure to fall due with that report. */
export function decisionDue(run: PlannedRun, from: RunStep, exit: RunExit | undefined): RunStep | undefined {
  const ahead = decisionAhead(run, from, exit);
  return ahead?.past.length === 0 ? ahead.decision : undefined;
}

/** The decision that falls due with the verdict on this hook, as the one that follows the step last reported. */
export function decisionDueAfter(run: PlannedRun, { queue }: WaitingHook): RunStep | undefined {
  const { plan, record } = run;
  const { nodeId, failed } = record.steps.at(-1) ?? {};
  const last = stepOf(plan, nodeId);
  const rest = queue.tasks.slice(1);
  const isAllThatWaits = record.current.length === 0 && waitingHooks(run).length === 1 && !queue.tool;
  const hookFollows = rest.some((task) => {
    const hook = task.do === 'hook' ? mcpHookOf(plan, task.hookId) : undefined;
    return hook?.agent || hook?.when.event === 'beforeStep';
  });
  if (!last || failed || last.exits.length !== 1 || !isAllThatWaits || hookFollows) return undefined;
  const decision = stepsAhead(plan, last, last.exits[0]).find(canBatchDecision);
  if (rest.some((task) => task.do === 'begin' && task.nodeId === decision?.id)) return decision;
  // The step's own hooks are through with this one.
  const hooks = plan.hooks.filter(({ when }) => when.nodeId !== last.id && when.event !== 'workflowStart');
  const isLeaving = rest.some((task) => task.do === 'leave' && task.nodeId === last.id);
  return isLeaving ? decisionDue({ ...run, plan: { ...plan, hooks } }, last, last.exits[0]) : undefined;
}
