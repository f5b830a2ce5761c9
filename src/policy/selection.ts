import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { depthsOf } from '../workflow/graph/depths.ts';
import { pluginHookKey } from '../workflow/plugin-hook.ts';
import { finding, type Problem } from '../workflow/problem.ts';
import { groupBy } from '../workflow/values.ts';
import type { ManifestHook } from './manifest.ts';
import type { FollowRule } from './policies.ts';
import type { InjectOptions } from './review.ts';
import { availableHooks, type Rules, whyUnavailable } from './rules.ts';
import { matchedTriggers } from './words.ts';

/** One reason to add a hook. */
interface Justification {
  reason: string;
  required: boolean;
  /** A phase that the hook must be in, whichever its manifest lists. */
  phase?: string;
  policy?: string;
  failureMode?: string;
  /** True if the reason comes from what the workflow already contains, not from this task. */
  fromWorkflow?: boolean;
}

/** A hook in one phase. */
export interface SelectedPluginHook extends ManifestHook {
  key: string;
  reason: string;
  phase: string;
  /** How many hooks must come before it. */
  depth: number;
  skipped: boolean;
  /** It is optional, and the workflow has none of its phases. */
  leftOut: boolean;
  fromWorkflow: boolean;
}

interface Selection {
  selected: SelectedPluginHook[];
  problems: Problem[];
}

const mentioning = (triggers: string[]): string => `mentions ${triggers.map((word) => `"${word}"`).join(', ')}`;

/** Selects the hooks that a task needs, and their phases. Each hook is listed after those that it must follow. */
export function selectHooks(
  words: string[],
  workflow: Workflow,
  phases: string[],
  rules: Rules,
  options: InjectOptions,
): Selection {
  const known = [...phases, ...Object.keys(options.steps ?? {})];
  const first = selectForPhases(words, workflow, new Set(known), rules, options);
  // A missing phase that one hook needs will be given a step, so a second pass lets other hooks use it too.
  const needed = first.selected.flatMap(({ phase, skipped, leftOut }) => (skipped || leftOut ? [] : phase));
  return selectForPhases(words, workflow, new Set([...known, ...needed]), rules, options);
}

function selectForPhases(
  words: string[],
  workflow: Workflow,
  phases: ReadonlySet<string>,
  rules: Rules,
  options: InjectOptions,
): Selection {
  const available = availableHooks(rules.plugins);
  const justifications = groupBy(directJustifications(words, workflow, rules, options), ({ key }) => key);
  const { depths } = depthsOf(rules.followRules);
  const depthOf = (key: string): number => depths.get(key) ?? 0;
  const leaders = groupBy(rules.followRules, ({ later }) => later);
  const inWorkflow = new Set(
    workflow.mcpHooks?.flatMap(({ origin, enabled }) => (origin && enabled ? pluginHookKey(origin) : [])),
  );
  const included = new Map<string, SelectedPluginHook>();
  const selected: SelectedPluginHook[] = [];
  const problems: Problem[] = [];

  /** A rule justifies its later hook only if the earlier one is present. */
  function justificationFrom({ earlier, required }: FollowRule): Justification[] {
    const isPresent = included.has(earlier) || inWorkflow.has(earlier);
    if (!isPresent) return [];
    const fromWorkflow = included.get(earlier)?.fromWorkflow ?? true;
    // An optional hook is offered only by the task that adds the earlier hook.
    if (fromWorkflow && !required) return [];
    const reason = required ? `It always follows ${earlier}.` : `It is offered after ${earlier}.`;
    return [{ reason, required, fromWorkflow }];
  }

  function decide(key: string): void {
    const followed = (leaders.get(key) ?? []).flatMap(justificationFrom);
    const all = [...(justifications.get(key) ?? []), ...followed];
    if (all.length === 0) return;
    const hook = available.get(key);
    if (!hook) {
      problems.push(...unavailable(key, all, rules));
      return;
    }
    const inPhases = selectInPhases(hook, all, phases, options).map((each) => ({ ...each, key, depth: depthOf(key) }));
    selected.push(...inPhases);
    const [first] = inPhases;
    if (!first) return;
    if (!first.skipped && !first.leftOut) included.set(key, first);
    if (first.required && options.skip?.includes(key)) problems.push(finding('REQUIRED_HOOK_KEPT', { hook: key }));
  }

  const keys = new Set([...justifications.keys(), ...leaders.keys()]);
  // In order of depth, so that a hook is decided before those that follow it.
  for (const key of [...keys].sort((a, b) => depthOf(a) - depthOf(b))) decide(key);
  return { selected, problems };
}

/** Yields the strongest first, because a hook takes its reason from the first required justification. */
function* directJustifications(
  words: string[],
  workflow: Workflow,
  { plugins, policies }: Rules,
  { add = [] }: InjectOptions,
): Iterable<Justification & { key: string }> {
  for (const { id, description, triggers, hooks, phase, failureMode } of policies) {
    const matched = matchedTriggers(words, triggers);
    if (matched.length === 0) continue;
    const required = failureMode === 'fail_workflow';
    const title = description ? `${id}: ${description.replace(/\.$/, '')}` : id;
    const reason = `Policy ${title}. The task ${mentioning(matched)}.`;
    for (const key of hooks) yield { key, reason, required, phase, policy: id, failureMode };
  }
  for (const { name: plugin, triggers } of plugins.filter(({ enabled }) => enabled)) {
    for (const { words: wanted, hooks, mandatory } of triggers) {
      const matched = matchedTriggers(words, wanted);
      if (matched.length === 0) continue;
      const reason = `The task ${mentioning(matched)}.`;
      for (const hook of hooks) yield { key: pluginHookKey({ plugin, hook }), reason, required: mandatory };
    }
  }
  const available = availableHooks(plugins);
  for (const key of add) {
    if (!available.has(key)) throw new UserError('invalid', `${key} cannot be added: ${whyUnavailable(key, plugins)}.`);
    yield { key, reason: 'You added it.', required: false };
  }
  for (const check of workflow.requiredChecks ?? []) {
    const key = pluginHookKey(check);
    if (available.has(key)) yield { key, reason: check.reason, required: true, phase: check.phase, fromWorkflow: true };
  }
}

function selectInPhases(
  hook: ManifestHook,
  justifications: Justification[],
  phases: ReadonlySet<string>,
  { skip, skipOptional, add }: InjectOptions,
): Omit<SelectedPluginHook, 'key' | 'depth'>[] {
  const key = pluginHookKey(hook);
  const strongest = justifications.find(({ required }) => required) ?? justifications[0];
  const required = hook.required || Boolean(strongest?.required);
  const isAddedByUser = add?.includes(key);
  const isSkippedByUser = skip?.includes(key) || (skipOptional && !isAddedByUser);
  const fromWorkflow = justifications.every((justification) => justification.fromWorkflow);

  // The hook joins the phases that policies demand, and those of its manifest that the workflow has.
  const demandedPhases = justifications.flatMap(({ phase }) => phase ?? []);
  const joinsOnlyDemanded = fromWorkflow && demandedPhases.length > 0;
  const manifestPhases = joinsOnlyDemanded ? [] : hook.phases.filter((phase) => phases.has(phase));
  const wantedPhases = [...new Set([...manifestPhases, ...demandedPhases])];
  const hasPhase = wantedPhases.length > 0;
  // A hook with no phase to join is still listed, under the first phase of its manifest.
  const selectedPhases = hasPhase ? wantedPhases : hook.phases.slice(0, 1);

  const usesManifestReason = strongest?.phase === undefined && hook.reason;
  const manifestReason = usesManifestReason ? hook.reason?.replace(/\.?$/, '.') : undefined;
  const policyFailureMode = strongest?.required === required ? strongest.failureMode : undefined;
  return selectedPhases.map((phase) => ({
    ...hook,
    phase,
    required,
    reason: [manifestReason, strongest?.reason].filter(Boolean).join(' '),
    policy: strongest?.policy,
    failureMode: policyFailureMode || hook.failureMode,
    skipped: !required && Boolean(isSkippedByUser),
    leftOut: !required && !isAddedByUser && !hasPhase,
    fromWorkflow,
  }));
}

/** Reports a default policy whose plugin the project has disabled or replaced. */
function unavailable(key: string, justifications: Justification[], { plugins }: Rules): Problem[] {
  const justification = justifications.find(({ required }) => required);
  if (!justification) return [];
  return [
    finding('POLICY_NOT_ENFORCED', { policy: justification.policy, hook: key, cause: whyUnavailable(key, plugins) }),
  ];
}
