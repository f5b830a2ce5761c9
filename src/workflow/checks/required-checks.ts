import { coveredNodeIds, nodesById, phaseOf } from '../flows.ts';
import { canFinishWithout } from '../graph/certainty.ts';
import { isStepEvent, isToolEvent, type McpHook } from '../hooks.ts';
import { pluginHookKey } from '../plugin-hook.ts';
import { finding, type Problem, type ProblemCode } from '../problem.ts';
import { groupBy } from '../values.ts';
import type { FlowContext } from './context.ts';

type Context = Pick<FlowContext, 'workflow' | 'flow' | 'graph'>;

/** What policy demands must be there, be required, and lie on every path. */
export function* checkRequiredChecks(context: Context): Iterable<Problem> {
  const { workflow, flow } = context;
  const hooksByKey = groupBy(workflow.mcpHooks ?? [], ({ origin }) => origin && pluginHookKey(origin));
  const phaseAt = ({ when }: McpHook): string | undefined => {
    const step = nodesById(flow).get(when.nodeId ?? '');
    return step && phaseOf(flow, step);
  };
  for (const [key, checks] of groupBy(workflow.requiredChecks ?? [], pluginHookKey)) {
    for (const { hook, phase, reason } of checks) {
      // Where a check is required in two phases, the hook of one does not stand in for the other.
      const elsewhere = new Set<string | undefined>(
        checks.map((other) => other.phase).filter((other) => other !== phase),
      );
      const hooks = (hooksByKey.get(key) ?? []).filter((one) => !elsewhere.has(phaseAt(one)));
      const fault = faultOf(hooks, context);
      if (fault) yield { ...finding(fault, { hook, phase, reason }), ...(hooks[0] && { hookId: hooks[0].id }) };
    }
  }
}

function faultOf(
  hooks: McpHook[],
  { flow, graph }: Context,
): Extract<ProblemCode, `REQUIRED_CHECK_${string}`> | undefined {
  if (hooks.length === 0) return 'REQUIRED_CHECK_MISSING';
  const enforced = hooks.filter(({ enabled, required }) => enabled && required);
  if (enforced.length === 0) return 'REQUIRED_CHECK_DISABLED';
  if (!enforced.every(({ when }) => isStepEvent(when.event) || isToolEvent(when.event))) return undefined;
  const steps = enforced.flatMap(({ when }) =>
    isStepEvent(when.event) && when.nodeId ? coveredNodeIds(flow, when.nodeId) : [],
  );
  if (!canFinishWithout(graph, new Set(steps))) return undefined;
  return 'REQUIRED_CHECK_AVOIDABLE';
}
