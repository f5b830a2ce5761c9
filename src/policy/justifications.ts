// Finds the reasons to add a hook that come from the task, the user or the workflow.
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { pluginHookKey } from '../workflow/plugin-hook.ts';
import type { InjectOptions } from './review.ts';
import { availableHooks, type Rules, whyUnavailable } from './rules.ts';
import { matchedTriggers } from './words.ts';

/** One reason to add a hook. */
export interface Justification {
  /** The hook, as `PLUGIN/HOOK`. */
  key: string;
  reason: string;
  required: boolean;
  /** A phase that the hook must be in, whichever its manifest lists. */
  phase?: string;
  policy?: string;
  failureMode?: string;
  /** True if the reason comes from what the workflow already contains, not from this task. */
  fromWorkflow?: boolean;
}

function describeTriggers(triggers: string[]): string {
  const quoted = triggers.map((word) => `"${word}"`);
  return `The task mentions ${quoted.join(', ')}.`;
}

function* fromPolicies(words: string[], { policies }: Rules): Iterable<Justification> {
  for (const { id, description, triggers, hooks, phase, failureMode } of policies) {
    const matched = matchedTriggers(words, triggers);
    if (matched.length === 0) continue;
    const required = failureMode === 'fail_workflow';
    const title = description ? `${id}: ${description.replace(/\.$/, '')}` : id;
    const reason = `Policy ${title}. ${describeTriggers(matched)}`;
    for (const key of hooks) yield { key, reason, required, phase, policy: id, failureMode };
  }
}

function* fromPluginTriggers(words: string[], { plugins }: Rules): Iterable<Justification> {
  for (const { name: plugin, triggers } of plugins.filter(({ enabled }) => enabled)) {
    for (const trigger of triggers) {
      const matched = matchedTriggers(words, trigger.words);
      if (matched.length === 0) continue;
      const reason = describeTriggers(matched);
      for (const hook of trigger.hooks) {
        yield { key: pluginHookKey({ plugin, hook }), reason, required: trigger.mandatory };
      }
    }
  }
}

function* fromUser({ add = [] }: InjectOptions, { plugins }: Rules): Iterable<Justification> {
  const available = availableHooks(plugins);
  for (const key of add) {
    if (!available.has(key)) throw new UserError('invalid', `${key} cannot be added: ${whyUnavailable(key, plugins)}.`);
    yield { key, reason: 'You added it.', required: false };
  }
}

function* fromRequiredChecks({ requiredChecks = [] }: Workflow, { plugins }: Rules): Iterable<Justification> {
  const available = availableHooks(plugins);
  for (const check of requiredChecks) {
    const key = pluginHookKey(check);
    if (available.has(key)) yield { key, reason: check.reason, required: true, phase: check.phase, fromWorkflow: true };
  }
}

/** Lists the strongest first, because a hook takes its reason from the first required justification. */
export function directJustifications(
  words: string[],
  workflow: Workflow,
  rules: Rules,
  options: InjectOptions,
): Justification[] {
  return [
    ...fromPolicies(words, rules),
    ...fromPluginTriggers(words, rules),
    ...fromUser(options, rules),
    ...fromRequiredChecks(workflow, rules),
  ];
}
