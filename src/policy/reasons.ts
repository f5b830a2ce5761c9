// Finds the reasons to add a hook that come from the task, the user or the workflow.
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { pluginHookKey } from '../workflow/plugin-hook.ts';
import type { InjectOptions } from './review.ts';
import { availableHooks, type Rules, whyUnavailable } from './rules.ts';
import { matchedTriggers } from './words.ts';

export interface ReasonToAdd {
  /** The hook, as `PLUGIN/HOOK`. */
  key: string;
  reason: string;
  /** `reason` is shown alone, without the reason that the hook's manifest gives. */
  isWholeExplanation?: boolean;
  required: boolean;
  /** A phase that the hook must be in, whichever its manifest lists. */
  phase?: string;
  policy?: string;
  failureMode?: string;
  /** The reason is a hook or a required check that the workflow already has, and not this task. */
  fromEarlierInjection?: boolean;
}

function describeTriggers(triggers: string[]): string {
  const quoted = triggers.map((word) => `"${word}"`);
  return `The task mentions ${quoted.join(', ')}.`;
}

function* fromPolicies(taskWords: string[], { policies }: Rules): Iterable<ReasonToAdd> {
  for (const { id, description, triggers, hooks, phase, failureMode } of policies) {
    const matched = matchedTriggers(taskWords, triggers);
    if (matched.length === 0) continue;
    const required = failureMode === 'fail_workflow';
    const title = description ? `${id}: ${description.replace(/\.$/, '')}` : id;
    const reason = `Policy ${title}. ${describeTriggers(matched)}`;
    for (const key of hooks) yield { key, reason, isWholeExplanation: true, required, phase, policy: id, failureMode };
  }
}

function* fromPluginTriggers(taskWords: string[], { plugins }: Rules): Iterable<ReasonToAdd> {
  for (const { name: plugin, triggers } of plugins.filter(({ enabled }) => enabled)) {
    for (const trigger of triggers) {
      const matched = matchedTriggers(taskWords, trigger.words);
      if (matched.length === 0) continue;
      const reason = describeTriggers(matched);
      for (const hook of trigger.hooks) {
        yield { key: pluginHookKey({ plugin, hook }), reason, required: trigger.mandatory };
      }
    }
  }
}

function* fromUser({ add = [] }: InjectOptions, { plugins }: Rules): Iterable<ReasonToAdd> {
  const available = availableHooks(plugins);
  for (const key of add) {
    if (!available.has(key)) throw new UserError('invalid', `${key} cannot be added: ${whyUnavailable(key, plugins)}.`);
    yield { key, reason: 'You added it.', required: false };
  }
}

function* fromRequiredChecks({ requiredChecks = [] }: Workflow, { plugins }: Rules): Iterable<ReasonToAdd> {
  const available = availableHooks(plugins);
  for (const check of requiredChecks) {
    const key = pluginHookKey(check);
    if (!available.has(key)) continue;
    const { reason, phase } = check;
    yield { key, reason, isWholeExplanation: true, required: true, phase, fromEarlierInjection: true };
  }
}

/** Lists the strongest first, because a hook shows the first reason that requires it. */
export function directReasons(
  taskWords: string[],
  workflow: Workflow,
  rules: Rules,
  options: InjectOptions,
): ReasonToAdd[] {
  return [
    ...fromPolicies(taskWords, rules),
    ...fromPluginTriggers(taskWords, rules),
    ...fromUser(options, rules),
    ...fromRequiredChecks(workflow, rules),
  ];
}
