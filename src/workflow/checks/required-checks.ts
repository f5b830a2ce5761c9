import { coveredNodeIds } from '../flows.ts';
import { canFinishWithout } from '../graph/certainty.ts';
import { isStepEvent, isToolEvent } from '../hooks.ts';
import { error, type Problem } from '../problem.ts';
import type { FlowContext } from './context.ts';

/** What policy demands must be there, be required, and lie on every path. */
export function* checkRequiredChecks({ workflow, flow, graph }: FlowContext): Iterable<Problem> {
  for (const check of workflow.requiredChecks ?? []) {
    const subject = `The required check "${check.hook}" (${check.reason})`;
    const hooks = (workflow.mcpHooks ?? []).filter(
      ({ origin }) => origin?.plugin === check.plugin && origin.hook === check.hook,
    );
    const enforced = hooks.filter(({ enabled, required }) => enabled && required);
    const hookId = hooks[0]?.id;
    if (hookId === undefined) {
      yield error('REQUIRED_CHECK_MISSING', `${subject} has no hook. Undo its deletion, or inject the policy again.`);
    } else if (enforced.length === 0) {
      yield {
        ...error(
          'REQUIRED_CHECK_DISABLED',
          `${subject} is disabled or optional. Enable its hook and make it required.`,
        ),
        hookId,
      };
    } else if (enforced.every(({ when }) => isStepEvent(when.event) || isToolEvent(when.event))) {
      const steps = enforced.flatMap(({ when }) =>
        isStepEvent(when.event) && when.nodeId ? coveredNodeIds(flow, when.nodeId) : [],
      );
      if (canFinishWithout(graph, new Set(steps))) {
        yield {
          ...error(
            'REQUIRED_CHECK_AVOIDABLE',
            `${subject} is avoided by a path to the end. Lead every path through the "${check.phase}" phase.`,
          ),
          hookId,
        };
      }
    }
  }
}
