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
  const { workflow, flow } = context;
  const hooksByKey = groupBy(workflow.mcpHooks ?? [], ({ origin }) => origin && pluginHookKey(origin));
  const phaseAt = ({ when }: McpHook): string | undefined => {
    const step = nodesById(flow).get(when.nodeId ?? '');
    return step && phaseOf(flow, step);
  };
  for (const [key, checks] of groupBy(workflow.requiredChecks ?? [], pluginHookKey)) {
    const own = hooksByKey.get(key) ?? [];
    for (const check of checks) {
      // If a check is required in two phases, the hook in one does not count for the other.
      const phases = checks.map(({ phase }) => phase);
      const otherPhases = new Set<string | undefined>(phases.filter((phase) => phase !== check.phase));
      const hooks = own.filter((hook) => !otherPhases.has(phaseAt(hook)));
      const ownFault = faultOf(check, hooks, context);
      const isError = ownFault?.severity === 'error';
      const orderFault = isError ? undefined : orderFaultOf(check, own.filter(isEnforced), context);
      const fault = orderFault ?? ownFault;
      if (!fault) continue;
      const [firstHook] = hooks;
      yield firstHook ? { ...fault, hookId: firstHook.id } : fault;
    }
  }
}

function faultOf({ hook, phase, reason }: RequiredCheck, hooks: McpHook[], context: Context): Finding | undefined {
  const check = { hook, phase, reason };
  if (hooks.length === 0) return finding('REQUIRED_CHECK_MISSING', check);
  const enforced = hooks.filter(isEnforced);
  if (enforced.length === 0) return finding('REQUIRED_CHECK_DISABLED', check);
  const { within = [], after = [] } = Object.fromEntries(groupBy(enforced, positionInPhase(context, phase)));
  const isAtEnd = after.some(({ when }) => when.event === 'workflowEnd');
  if (within.length === 0) return finding(isAtEnd ? 'REQUIRED_CHECK_LATE' : 'REQUIRED_CHECK_MISPLACED', check);
  const certain = [...within, ...after].filter((one) => !mayBeSkipped(context.flow, one));
  const steps = certain.flatMap((one) => stepsOfHook(context.flow, one));
  if (isAtEnd || !canFinishWithout(context.graph, new Set(steps))) return undefined;
  return finding('REQUIRED_CHECK_AVOIDABLE', check);
}

function orderFaultOf(
  { hook, phase, reason, after = [] }: RequiredCheck,
  own: McpHook[],
  context: Context,
): Finding | undefined {
  const hooks = enabledHooks(context.workflow);
  const leaders = hooks.filter(({ origin }) => origin && after.includes(pluginHookKey(origin)));
  const [leader] = leaders.length > 0 ? hooksMissingFollower(context, hooks, leaders, own) : [];
  return leader && finding('REQUIRED_CHECK_UNORDERED', { hook, phase, reason, leader: leader.name });
}
