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
    const phases = checks.map(({ phase }) => phase);
    for (const check of checks) {
      const problem = problemOf(check, hooksByKey.get(key) ?? [], phases, context);
      if (problem) yield problem;
    }
  }
}

/** `hooks` are all that were made from the check's plugin hook, and `phases` are all in which that is required. */
function problemOf(check: RequiredCheck, hooks: McpHook[], phases: string[], context: Context): Problem | undefined {
  // If a check is required in two phases, the hook in one does not count for the other.
  function servesOtherPhase({ when }: McpHook): boolean {
    const step = nodesById(context.flow).get(when.nodeId ?? '');
    const phase = step && phaseOf(context.flow, step);
    return phase !== undefined && phase !== check.phase && phases.includes(phase);
  }
  const ownHooks = hooks.filter((hook) => !servesOtherPhase(hook));
  let fault = faultOf(check, ownHooks, context);
  // Only one problem is reported for a check. An error from above is kept, but a wrong order replaces a warning.
  if (fault?.severity !== 'error') fault = orderFaultOf(check, hooks.filter(isEnforced), context) ?? fault;
  const [firstHook] = ownHooks;
  return fault && firstHook ? { ...fault, hookId: firstHook.id } : fault;
}

/** Says why the hooks do not enforce the check on every path. Returns undefined if they do. */
function faultOf({ hook, phase, reason }: RequiredCheck, hooks: McpHook[], context: Context): Finding | undefined {
  const check = { hook, phase, reason };
  if (hooks.length === 0) return finding('REQUIRED_CHECK_MISSING', check);
  const enforced = hooks.filter(isEnforced);
  if (enforced.length === 0) return finding('REQUIRED_CHECK_DISABLED', check);
  const byPosition = groupBy(enforced, positionInPhase(context, phase));
  const within = byPosition.get('within') ?? [];
  const after = byPosition.get('after') ?? [];
  const isAtEnd = after.some(({ when }) => when.event === 'workflowEnd');
  if (within.length === 0) return finding(isAtEnd ? 'REQUIRED_CHECK_LATE' : 'REQUIRED_CHECK_MISPLACED', check);
  const neverSkipped = [...within, ...after].filter((one) => !mayBeSkipped(context.flow, one));
  const checkedSteps = new Set(neverSkipped.flatMap((one) => stepsOfHook(context.flow, one)));
  // A hook at the workflow's end fires in every run that completes, so no path can avoid it.
  const isAvoidable = !isAtEnd && canFinishWithout(context.graph, checkedSteps);
  return isAvoidable ? finding('REQUIRED_CHECK_AVOIDABLE', check) : undefined;
}

/** Reports a hook that the check must follow, if none of the check's `own` hooks fires after it. */
function orderFaultOf(
  { hook, phase, reason, after = [] }: RequiredCheck,
  own: McpHook[],
  context: Context,
): Finding | undefined {
  const hooks = enabledHooks(context.workflow);
  const leaders = hooks.filter(({ origin }) => origin && after.includes(pluginHookKey(origin)));
  if (leaders.length === 0) return undefined;
  const [leader] = hooksMissingFollower(context, hooks, leaders, own);
  return leader && finding('REQUIRED_CHECK_UNORDERED', { hook, phase, reason, leader: leader.name });
}
