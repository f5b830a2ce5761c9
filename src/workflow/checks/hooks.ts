import { coveredNodeIds, nodesById } from '../flows.ts';
import { alwaysRunsBefore, canFinishWithout } from '../graph/certainty.ts';
import {
  contextVariables,
  enabledHooks,
  isCalledByRunsheet,
  isOffered,
  isResult,
  isStepEvent,
  isToolEvent,
  type McpHook,
  textsOfHook,
} from '../hooks.ts';
import { checkValues } from '../mcp/arguments/problems.ts';
import { checkAction } from '../mcp/check.ts';
import { type Finding, finding, type Problem, placed } from '../problem.ts';
import { cannotBeBounded, deadChoice, toolExpression } from '../tool-patterns.ts';
import { replaceVariables, type Variable } from '../variables.ts';
import type { FlowContext } from './context.ts';
import { checkRule } from './rules.ts';
import { checkSyntax, nameChecker, precedence, usesIn } from './variables.ts';

export function* checkHooks(context: FlowContext): Iterable<Problem> {
  const hooks = enabledHooks(context.workflow);
  if (hooks.length === 0) return;
  const checkName = nameChecker(context.references);
  const checkResults = resultChecker(hooks, context);
  const ids = new Set<string>();
  for (const hook of hooks) {
    const isTwin = ids.has(hook.id);
    ids.add(hook.id);
    const { nodeId } = hook.when;
    for (const found of [
      ...(isTwin ? [finding('HOOK_ID_DUPLICATE')] : []),
      ...checkTrigger(hook, context),
      ...checkPattern(hook),
      ...checkAction(hook.action),
      ...checkValues(hook.action, context.checkArguments),
      ...checkHookVariables(hook, checkName),
      ...checkExpectation(hook, context),
      ...checkResults(hook),
    ]) {
      yield placed(found, `Hook "${hook.name}"`, { hookId: hook.id, ...(nodeId && { nodeId }) });
    }
  }
}

function* checkPattern({ when: { event, tool = '' } }: McpHook): Iterable<Finding> {
  if (!isToolEvent(event)) return;
  if (!toolExpression(tool)) yield finding('HOOK_PATTERN_INVALID', { pattern: tool });
  else if (cannotBeBounded(tool)) yield finding('HOOK_PATTERN_INVALID.slow', { pattern: tool });
  const choice = deadChoice(tool);
  if (choice) yield finding('HOOK_PATTERN_NEVER_MATCHES', { choice });
}

function* checkTrigger({ when }: McpHook, { flow, reached }: FlowContext): Iterable<Finding> {
  if (!isStepEvent(when.event)) return;
  if (when.nodeId === undefined || !nodesById(flow).has(when.nodeId)) {
    yield finding('HOOK_STEP_MISSING');
  } else if (!coveredNodeIds(flow, when.nodeId).some((id) => reached.has(id))) {
    yield finding('HOOK_NEVER_FIRES');
  }
}

function* checkHookVariables(hook: McpHook, checkName: (variable: Variable) => Finding | undefined): Iterable<Finding> {
  const { when } = hook;
  const texts = textsOfHook(hook);
  yield* checkSyntax(texts);
  const broken = /\{\{ {0,4}(?:workflow|step|tool|git)\.[^\s{}]{0,60}\}{0,2}/.exec(
    replaceVariables(texts.join('\n'), () => ''),
  );
  if (broken) yield finding('VARIABLE_SYNTAX.hook', { raw: broken[0] });

  const offered = contextVariables(when.event);
  const beforeResult = new Set(usesIn(textsOfHook({ ...hook, expect: undefined })).map(({ path }) => path));
  for (const variable of usesIn(texts)) {
    const { scope, path, raw } = variable;
    const unknown = checkName(variable);
    const available =
      scope === 'free'
        ? isOffered(hook, path) && !(isResult(path) && beforeResult.has(path))
        : scope !== 'steps' || when.event !== 'workflowStart';
    if (unknown) yield unknown;
    else if (!available) yield finding('HOOK_VARIABLE_UNAVAILABLE', { raw, offered });
  }
}

function checkExpectation(hook: McpHook, { references }: FlowContext): Finding[] {
  if (!hook.expect) return [];
  const found = isCalledByRunsheet(hook) ? checkRule(hook.expect, references) : finding('HOOK_EXPECT_UNCHECKED');
  return found ? [found] : [];
}

/** Warns of a step's result that a hook may be fired without. A tool call or a group has no one place to judge that from. */
function resultChecker(hooks: McpHook[], context: FlowContext): (hook: McpHook) => Finding[] {
  const { graph, order, reached, references } = context;
  const usesOf = (hook: McpHook): { variable: Variable; source: string }[] =>
    usesIn(textsOfHook(hook)).flatMap((variable) => {
      const source =
        variable.optional || references.fieldOf(variable)?.inBody ? undefined : references.stepOf(variable);
      return source ? [{ variable, source: source.id }] : [];
    });
  const sources = new Set(hooks.flatMap(usesOf).map(({ source }) => source));
  if (sources.size === 0) return () => [];
  const hasRun = alwaysRunsBefore(graph, order, sources);
  const mayPrecede = precedence(graph, reached);

  function mayLack({ event, nodeId = '' }: McpHook['when'], source: string): boolean {
    if (event === 'workflowEnd') return canFinishWithout(graph, new Set([source]));
    if (!isStepEvent(event) || !reached.has(nodeId)) return false;
    return !(event === 'afterStep' && source === nodeId) && !hasRun(source, nodeId);
  }

  return (hook) =>
    usesOf(hook)
      .filter(({ source }) => mayLack(hook.when, source))
      .map(({ variable: { raw, path }, source }) => {
        const { event, nodeId = '' } = hook.when;
        const sometimes = event === 'workflowEnd' ? reached.has(source) : mayPrecede(source, nodeId);
        return finding('VARIABLE_NOT_RUN.hook', { raw, path, sometimes });
      });
}
