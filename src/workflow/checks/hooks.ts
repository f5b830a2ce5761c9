import { coveredNodeIds, nodesById } from '../flows.ts';
import {
  contextVariables,
  enabledHooks,
  hookProvides,
  isCalledByRunsheet,
  isResult,
  isStepEvent,
  isToolEvent,
  type McpHook,
  textsOfHook,
} from '../hooks.ts';
import { checkValues } from '../mcp/arguments/problems.ts';
import { checkAction } from '../mcp/check.ts';
import { type Finding, finding, type Problem, withPlace } from '../problem.ts';
import { isTooSlowToMatch, toolExpression, unmatchablePart } from '../tool-patterns.ts';
import { replaceVariables, type Variable } from '../variables.ts';
import type { FlowContext } from './context.ts';
import { type ResultUse, resultChecker, resultUseOf } from './missing-results.ts';
import { checkRule } from './rules.ts';
import { checkSyntax, nameChecker, usesIn } from './variables.ts';

export function* checkHooks(context: FlowContext): Iterable<Problem> {
  const hooks = enabledHooks(context.workflow);
  if (hooks.length === 0) return;
  const checkName = nameChecker(context.references);
  const resultUses = new Map(hooks.map((hook) => [hook, resultUsesOf(hook, context)]));
  const checker = resultChecker(context, [...resultUses.values()].flat());
  const ids = new Set<string>();
  for (const hook of hooks) {
    const isDuplicate = ids.has(hook.id);
    ids.add(hook.id);
    const findings = [
      ...(isDuplicate ? [finding('HOOK_ID_DUPLICATE')] : []),
      ...checkTrigger(hook, context),
      ...checkPattern(hook),
      ...checkAction(hook.action),
      ...checkValues(hook.action, context.checkArguments),
      ...checkHookSyntax(hook),
      ...checkHookVariables(hook, checkName),
      ...checkExpectation(hook, context),
      ...(resultUses.get(hook) ?? []).flatMap((use) => checker.inHook(use, hook) ?? []),
    ];
    const { nodeId } = hook.when;
    const place = nodeId ? { hookId: hook.id, nodeId } : { hookId: hook.id };
    for (const found of findings) yield withPlace(found, `Hook "${hook.name}"`, place);
  }
}

function* checkPattern({ when: { event, tool = '' } }: McpHook): Iterable<Finding> {
  if (!isToolEvent(event)) return;
  if (!toolExpression(tool)) yield finding('HOOK_PATTERN_INVALID', { pattern: tool });
  else if (isTooSlowToMatch(tool)) yield finding('HOOK_PATTERN_INVALID.slow', { pattern: tool });
  const choice = unmatchablePart(tool);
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

/** What begins like one of a hook's own variables, such as `{{git.branch}`. */
const CONTEXT_VARIABLE_START = /\{\{ {0,4}(?:workflow|step|tool|git)\.[^\s{}]{0,60}\}{0,2}/;

function* checkHookSyntax(hook: McpHook): Iterable<Finding> {
  const texts = textsOfHook(hook);
  yield* checkSyntax(texts);
  // Once the well-formed variables are removed, whatever still begins like one is malformed.
  const withoutVariables = replaceVariables(texts.join('\n'), () => '');
  const malformed = CONTEXT_VARIABLE_START.exec(withoutVariables)?.[0];
  if (malformed) yield finding('VARIABLE_SYNTAX.hook', { raw: malformed });
}

/** Reports the variables that name nothing, or that have no value when the hook fires. */
function* checkHookVariables(hook: McpHook, checkName: (variable: Variable) => Finding | undefined): Iterable<Finding> {
  const { when } = hook;
  const contextNames = contextVariables(when.event);
  const textsOutsideExpect = textsOfHook({ ...hook, expect: undefined });
  const pathsOutsideExpect = new Set(usesIn(textsOutsideExpect).map(({ path }) => path));
  function isAvailable({ scope, path }: Variable): boolean {
    // When the workflow starts, no step has a result yet.
    if (scope === 'steps') return when.event !== 'workflowStart';
    if (scope !== 'free') return true;
    // `{{result}}` has a value only in `expect`, which is tested after the call.
    const usesResultTooEarly = isResult(path) && pathsOutsideExpect.has(path);
    return hookProvides(hook, path) && !usesResultTooEarly;
  }
  for (const variable of usesIn(textsOfHook(hook))) {
    const nameFault = checkName(variable);
    if (nameFault) {
      yield nameFault;
    } else if (!isAvailable(variable)) {
      yield finding('HOOK_VARIABLE_UNAVAILABLE', { raw: variable.raw, offered: contextNames });
    }
  }
}

function checkExpectation(hook: McpHook, { references }: FlowContext): Finding[] {
  if (!hook.expect) return [];
  const found = isCalledByRunsheet(hook) ? checkRule(hook.expect, references) : finding('HOOK_EXPECT_UNCHECKED');
  return found ? [found] : [];
}

function resultUsesOf(hook: McpHook, context: FlowContext): ResultUse[] {
  return usesIn(textsOfHook(hook)).flatMap((variable) => resultUseOf(context, variable) ?? []);
}
