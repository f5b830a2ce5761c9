import { nodesById, phaseOf } from '../flows.ts';
import { canFinishWithout } from '../graph/certainty.ts';
import { enabledHooks, type McpHook, type RequiredCheck } from '../hooks.ts';
import { pluginHookKey } from '../plugin-hook.ts';
import { type Finding, finding, type Problem } from '../problem.ts';
import { groupBy } from '../values.ts';
import type { FlowContext } from './context.ts';
import { hooksMissingFollower, mayBeSkipped, positionInPhase, stepsOfHook } from './hook-places.ts';

type Context = Pick<FlowContext, 'workflow' | 'flow' | 'graph' | 'order'>;

const isEnforced = ({ enabled, required }: McpHook): boolean => enabled && required;

/** Each check that a policy requires must exist, be required, be in its phase and order, and be on every path. */
export function* checkRequiredChecks(context: Context): Iterable<Problem> {
  const { mcpHooks = [], requiredChecks = [] } = context.workflow;
  const hooksByKey = groupBy(mcpHooks, ({ origin }) => origin && pluginHookKey(origin));
  for (const [key, checks] of groupBy(requiredChecks, pluginHookKey)) {
    const requiredPhases = checks.map(({ phase }) => phase);
    const inAllPhases = hooksByKey.get(key) ?? [];
    for (const check of checks) {
      const forThisPhase = inAllPhases.filter((hook) => !servesOtherPhase(hook, check, requiredPhases, context.flow));
      const problem = problemOf(check, { inAllPhases, forThisPhase }, context);
      if (problem) yield problem;
    }
  }
}

/** If a policy requires the same check in two phases, a hook in one does not count for the other. */
function servesOtherPhase(
  { when }: McpHook,
  check: RequiredCheck,
  requiredPhases: string[],
  flow: Context['flow'],
): boolean {
  const step = nodesById(flow).get(when.nodeId ?? '');
  const phase = step && phaseOf(flow, step);
  return phase !== undefined && phase !== check.phase && requiredPhases.includes(phase);
}

/**
 * A policy requires `check` in one phase, and adds hooks to carry it out. Returns the worst problem with those hooks.
 */
function problemOf(
  check: RequiredCheck,
  { inAllPhases, forThisPhase }: { inAllPhases: McpHook[]; forThisPhase: McpHook[] },
  context: Context,
): Problem | undefined {
  const [firstHook] = forThisPhase;
  const onFirstHook = (fault: Finding | undefined): Problem | undefined =>
    fault && firstHook ? { ...fault, hookId: firstHook.id } : fault;

  const notOnEveryPath = enforcementFaultOf(check, forThisPhase, context);
  if (notOnEveryPath?.severity === 'error') return onFirstHook(notOnEveryPath);
  // A rule such as "run it after the migration" is met by the check's hook in any phase.
  const inWrongOrder = orderFaultOf(check, inAllPhases.filter(isEnforced), context);
  return onFirstHook(inWrongOrder ?? notOnEveryPath);
}

/** Says why the hooks do not enforce the check on every path. Returns undefined if they do. */
function enforcementFaultOf(
  { hook, phase, reason }: RequiredCheck,
  hooks: McpHook[],
  context: Context,
): Finding | undefined {
  const check = { hook, phase, reason };
  if (hooks.length === 0) return finding('REQUIRED_CHECK_MISSING', check);
  const enforced = hooks.filter(isEnforced);
  if (enforced.length === 0) return finding('REQUIRED_CHECK_DISABLED', check);
  const byPosition = groupBy(enforced, positionInPhase(context, phase));
  const within = byPosition.get('within') ?? [];
  const after = byPosition.get('after') ?? [];
  const firesAtEnd = after.some(({ when }) => when.event === 'workflowEnd');
  // Outside its phase, a hook at the workflow's end still enforces the check, so that is only a warning.
  if (within.length === 0) return finding(firesAtEnd ? 'REQUIRED_CHECK_LATE' : 'REQUIRED_CHECK_MISPLACED', check);
  // A hook at the workflow's end fires in every run that completes, so no path can avoid it.
  if (firesAtEnd) return undefined;
  // A path that misses the hook in the phase is still checked if it meets one after the phase.
  return canAvoidAll([...within, ...after], context) ? finding('REQUIRED_CHECK_AVOIDABLE', check) : undefined;
}

/** Whether a run can finish without firing any of these hooks. */
function canAvoidAll(hooks: McpHook[], { flow, graph }: Context): boolean {
  const neverSkipped = hooks.filter((hook) => !mayBeSkipped(flow, hook));
  const checkedSteps = new Set(neverSkipped.flatMap((hook) => stepsOfHook(flow, hook)));
  return canFinishWithout(graph, checkedSteps);
}

/** A check may have to run after other hooks, its leaders. Reports a leader that none of the check's hooks follows. */
function orderFaultOf(
  { hook, phase, reason, after = [] }: RequiredCheck,
  hooksOfCheck: McpHook[],
  context: Context,
): Finding | undefined {
  const hooks = enabledHooks(context.workflow);
  const leaders = hooks.filter(({ origin }) => origin && after.includes(pluginHookKey(origin)));
  if (leaders.length === 0) return undefined;
  const [leader] = hooksMissingFollower(context, hooks, leaders, hooksOfCheck);
  return leader && finding('REQUIRED_CHECK_UNORDERED', { hook, phase, reason, leader: leader.name });
}
