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
import { startsAgent, type WorkflowNode } from '../node.ts';
import { type Finding, finding, type Problem, placed } from '../problem.ts';
import { findVariables, replaceVariables } from '../variables.ts';
import type { FlowContext } from './context.ts';
import { checkSyntax, type References, referencesIn } from './variables.ts';

export function* checkHooks(context: FlowContext): Iterable<Problem> {
  const hooks = enabledHooks(context.workflow);
  if (hooks.length === 0) return;
  const references = referencesIn(context.workflow, context.flow);
  const delegates = context.order.steps.some(startsAgent);
  const checkResults = resultChecker(hooks, context, references);
  const ids = new Set<string>();
  for (const hook of hooks) {
    const isTwin = ids.has(hook.id);
    ids.add(hook.id);
    const { nodeId } = hook.when;
    for (const found of [
      ...(isTwin ? [finding('HOOK_ID_DUPLICATE')] : []),
      ...checkTrigger(hook, context),
      ...checkPattern(hook, delegates),
      ...checkAction(hook.action),
      ...checkHookVariables(hook, references),
      ...checkResults(hook),
    ]) {
      yield placed(found, `Hook "${hook.name}"`, { hookId: hook.id, ...(nodeId && { nodeId }) });
    }
  }
}

function* checkPattern({ when: { event, tool = '' } }: McpHook, delegates: boolean): Iterable<Finding> {
  if (!isToolEvent(event)) return;
  if (!toolExpression(tool)) yield finding('HOOK_PATTERN_INVALID', { pattern: tool });
  else if (delegates) yield finding('HOOK_MISSES_SUB_AGENTS');
}

function* checkTrigger({ when }: McpHook, { flow, reached }: FlowContext): Iterable<Finding> {
  if (!isStepEvent(when.event)) return;
  if (when.nodeId === undefined || !nodesById(flow).has(when.nodeId)) {
    yield finding('HOOK_STEP_MISSING');
  } else if (!coveredNodeIds(flow, when.nodeId).some((id) => reached.has(id))) {
    yield finding('HOOK_NEVER_FIRES');
  }
}

function* checkHookVariables(hook: McpHook, references: References): Iterable<Finding> {
  const { when } = hook;
  const texts = textsOfHook(hook);
  yield* checkSyntax(texts);
  const broken = /\{\{ {0,4}(?:workflow|step|tool|git)\.[^\s{}]{0,60}\}{0,2}/.exec(
    replaceVariables(texts.join('\n'), () => ''),
  );
  if (broken) yield finding('VARIABLE_SYNTAX.hook', { raw: broken[0] });

  const offered = contextVariables(when.event);
  for (const variable of texts.flatMap(findVariables)) {
    const unknown = references.checkKnown(variable);
    const available =
      variable.scope === 'free'
        ? offered.includes(variable.path.replace(/^tool\.input\..+/, 'tool.input'))
        : variable.scope === 'inputs' || when.event !== 'workflowStart';
    if (unknown) yield unknown;
    else if (!available) {
      yield finding('HOOK_VARIABLE_UNAVAILABLE', { raw: variable.raw, offered });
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
      .map(({ name }) => finding('VARIABLE_NOT_RUN.hook', { step: name }));
}
