import { coveredNodeIds, nodesById } from '../flows.ts';
import { contextVariables, isStepEvent, isToolEvent, type McpHook } from '../hooks.ts';
import { mapActionText } from '../mcp/action.ts';
import { checkAction } from '../mcp/check.ts';
import { error, type Finding, type Problem, warning } from '../problem.ts';
import { isBlank } from '../values.ts';
import { findVariables } from '../variables.ts';
import type { FlowContext } from './context.ts';
import { checkSyntax, type References, referencesIn } from './references.ts';

export function* checkHooks(context: FlowContext): Iterable<Problem> {
  const hooks = context.workflow.mcpHooks?.filter(({ enabled }) => enabled) ?? [];
  if (hooks.length === 0) return;
  const references = referencesIn(context.workflow, context.flow);
  for (const hook of hooks) {
    const { nodeId } = hook.when;
    for (const finding of [
      ...checkTrigger(hook, context),
      ...checkAction(hook.action),
      ...checkHookVariables(hook, references),
    ]) {
      yield {
        ...finding,
        message: `Hook "${hook.name}": ${finding.message}`,
        hookId: hook.id,
        ...(nodeId && { nodeId }),
      };
    }
  }
}

function* checkTrigger({ when }: McpHook, { flow, reached }: FlowContext): Iterable<Finding> {
  if (isToolEvent(when.event) && isBlank(when.tool)) {
    yield error('HOOK_PATTERN_INVALID', 'It has no tool pattern. Give one, such as Edit|Write.');
  }
  if (!isStepEvent(when.event)) return;
  if (when.nodeId === undefined || !nodesById(flow).has(when.nodeId)) {
    yield error('HOOK_STEP_MISSING', 'Its step does not exist. Choose another step or delete the hook.');
  } else if (!coveredNodeIds(flow, when.nodeId).some((id) => reached.has(id))) {
    yield warning('HOOK_NEVER_FIRES', 'Its step never runs. Connect or enable the step.');
  }
}

function* checkHookVariables({ action, when }: McpHook, references: References): Iterable<Finding> {
  const texts: string[] = [];
  mapActionText(action, (text) => {
    texts.push(text);
    return text;
  });
  yield* checkSyntax(texts);
  const offered = contextVariables(when.event);
  for (const variable of texts.flatMap(findVariables)) {
    const unknown = references.checkKnown(variable);
    const available =
      variable.scope === 'free'
        ? offered.includes(variable.path.replace(/^tool\.input\..+/, 'tool.input'))
        : variable.scope === 'inputs' || when.event !== 'workflowStart';
    if (unknown) yield unknown;
    else if (!available) {
      yield error(
        'HOOK_VARIABLE_UNAVAILABLE',
        `${variable.raw} has no value on this trigger. Use an input or one of ${offered.join(', ')}.`,
      );
    }
  }
}
