import { coveredNodeIds, nodesById } from '../flows.ts';
import { alwaysRunsBefore, canFinishWithout } from '../graph/certainty.ts';
import {
  contextVariables,
  enabledHooks,
  isStepEvent,
  isToolEvent,
  type McpHook,
  textsOfHook,
  toolExpression,
} from '../hooks.ts';
import { checkAction } from '../mcp/check.ts';
import type { WorkflowNode } from '../node.ts';
import { error, type Finding, type Problem, warning } from '../problem.ts';
import { isBlank } from '../values.ts';
import { findVariables, replaceVariables } from '../variables.ts';
import type { FlowContext } from './context.ts';
import { checkSyntax, type References, referencesIn } from './references.ts';

export function* checkHooks(context: FlowContext): Iterable<Problem> {
  const hooks = enabledHooks(context.workflow);
  if (hooks.length === 0) return;
  const references = referencesIn(context.workflow, context.flow);
  const delegates = context.order.steps.some(({ type }) => type === 'subAgent' || type === 'subAgentFlow');
  const checkResults = resultChecker(hooks, context, references);
  const ids = new Set<string>();
  for (const hook of hooks) {
    const isTwin = ids.has(hook.id);
    ids.add(hook.id);
    const { nodeId } = hook.when;
    for (const finding of [
      ...(isTwin ? [error('HOOK_ID_DUPLICATE', 'Another hook has its id. Give it an id of its own in the file.')] : []),
      ...checkTrigger(hook, context),
      ...checkPattern(hook, delegates),
      ...checkAction(hook.action),
      ...checkHookVariables(hook, references),
      ...checkResults(hook),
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

function* checkPattern({ when: { event, tool = '' } }: McpHook, delegates: boolean): Iterable<Finding> {
  if (!isToolEvent(event)) return;
  if (!toolExpression(tool)) {
    const cause = isBlank(tool) ? 'It has no tool pattern.' : `"${tool}" is not a tool pattern.`;
    yield error('HOOK_PATTERN_INVALID', `${cause} Give one such as Edit|Write or mcp__github__*.`);
  } else if (delegates) {
    yield warning(
      'HOOK_MISSES_SUB_AGENTS',
      'Tool calls made inside a sub-agent do not fire it. To cover those, add a hook after the sub-agent step.',
    );
  }
}

function* checkTrigger({ when }: McpHook, { flow, reached }: FlowContext): Iterable<Finding> {
  if (!isStepEvent(when.event)) return;
  if (when.nodeId === undefined || !nodesById(flow).has(when.nodeId)) {
    yield error('HOOK_STEP_MISSING', 'Its step does not exist. Choose another step or delete the hook.');
  } else if (!coveredNodeIds(flow, when.nodeId).some((id) => reached.has(id))) {
    yield warning('HOOK_NEVER_FIRES', 'Its step never runs. Connect or enable the step.');
  }
}

function* checkHookVariables(hook: McpHook, references: References): Iterable<Finding> {
  const { when } = hook;
  const texts = textsOfHook(hook);
  yield* checkSyntax(texts);
  const broken = /\{\{ {0,4}(?:workflow|step|tool|git)\.[^\s{}]{0,60}\}{0,2}/.exec(
    replaceVariables(texts.join('\n'), () => ''),
  );
  if (broken) yield error('VARIABLE_SYNTAX', `"${broken[0]}" is not a whole variable. Write it as {{git.branch}} is.`);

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

/** Warns of a step's result that a hook may be fired without. A tool call or a group has no one place to judge that from. */
function resultChecker(
  hooks: McpHook[],
  { graph, order, reached }: FlowContext,
  references: References,
): (hook: McpHook) => Finding[] {
  const sourcesOf = (hook: McpHook): WorkflowNode[] => [
    ...new Set(
      textsOfHook(hook)
        .flatMap(findVariables)
        .flatMap((variable) => references.stepOf(variable) ?? []),
    ),
  ];
  const sources = new Set(hooks.flatMap(sourcesOf).map(({ id }) => id));
  if (sources.size === 0) return () => [];
  const hasRun = alwaysRunsBefore(graph, order, sources);

  function mayLack({ event, nodeId = '' }: McpHook['when'], source: string): boolean {
    if (event === 'workflowEnd') return canFinishWithout(graph, new Set([source]));
    if (!isStepEvent(event) || !reached.has(nodeId)) return false;
    return !(event === 'afterStep' && source === nodeId) && !hasRun(source, nodeId);
  }

  return (hook) =>
    sourcesOf(hook)
      .filter(({ id }) => mayLack(hook.when, id))
      .map(({ name }) =>
        warning(
          'VARIABLE_NOT_RUN',
          `{{steps.${name}}} has no value on some path, and the hook then fails. Move the hook after that step.`,
        ),
      );
}
