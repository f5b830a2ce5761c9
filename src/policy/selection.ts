import type { Workflow } from '../workflow/document.ts';
import { depthsOf } from '../workflow/graph/depths.ts';
import { pluginHookKey } from '../workflow/plugin-hook.ts';
import { finding, type Problem } from '../workflow/problem.ts';
import { groupBy } from '../workflow/values.ts';
import type { ManifestHook } from './manifest.ts';
import type { FollowRule } from './policies.ts';
import { directReasons, type ReasonToAdd } from './reasons.ts';
import type { InjectOptions } from './review.ts';
import { availableHooks, type Rules, whyUnavailable } from './rules.ts';

/** A hook in one phase. */
export interface SelectedPluginHook extends ManifestHook {
  key: string;
  reason: string;
  phase: string;
  /** Only an optional hook can be declined. */
  isDeclinedByUser: boolean;
  /** The workflow has none of its phases, and the user has not asked for it. */
  isOptionalWithoutPhase: boolean;
  /** Every reason for it comes from what the workflow already has, and none from this task. */
  fromEarlierInjection: boolean;
}

interface Selection {
  selected: SelectedPluginHook[];
  problems: Problem[];
}

export const isIncluded = (hook: SelectedPluginHook): boolean => !hook.isDeclinedByUser && !hook.isOptionalWithoutPhase;

/** Selects the hooks that a task needs, and their phases. Each hook is listed after those that it must follow. */
export function selectHooks(
  taskWords: string[],
  workflow: Workflow,
  phases: string[],
  rules: Rules,
  options: InjectOptions,
): Selection {
  const candidates = candidatesInOrder(directReasons(taskWords, workflow, rules, options), rules.followRules);
  const keysInWorkflow = enabledPluginHookKeys(workflow);
  const selectGiven = (usablePhases: string[]): Selection =>
    selectAmong(candidates, keysInWorkflow, new Set(usablePhases), rules, options);

  const known = [...phases, ...Object.keys(options.steps ?? {})];
  // A missing phase that one hook needs will be given a step, so selecting again lets other hooks use it too.
  const needed = selectGiven(known)
    .selected.filter(isIncluded)
    .map(({ phase }) => phase);
  return selectGiven([...known, ...needed]);
}

function enabledPluginHookKeys({ mcpHooks = [] }: Workflow): Set<string> {
  const origins = mcpHooks.filter(({ enabled }) => enabled).flatMap(({ origin }) => origin ?? []);
  return new Set(origins.map(pluginHookKey));
}

/** A hook that may be selected. */
interface Candidate {
  key: string;
  /** How many hooks must come before it. */
  depth: number;
  /** The reasons that depend on no other hook. */
  ownReasons: ReasonToAdd[];
  /** The rules by which it follows another hook. */
  followRules: FollowRule[];
}

/** Lists the candidates in order of depth, so that a hook is decided before those that follow it. */
function candidatesInOrder(direct: ReasonToAdd[], followRules: FollowRule[]): Candidate[] {
  const directByHook = groupBy(direct, ({ key }) => key);
  const rulesByLaterHook = groupBy(followRules, ({ later }) => later);
  const { depths } = depthsOf(followRules);
  const keys = new Set([...directByHook.keys(), ...rulesByLaterHook.keys()]);
  const candidates = [...keys].map((key) => ({
    key,
    depth: depths.get(key) ?? 0,
    ownReasons: directByHook.get(key) ?? [],
    followRules: rulesByLaterHook.get(key) ?? [],
  }));
  return candidates.sort((a, b) => a.depth - b.depth);
}

/** Selects each candidate that has a reason of its own, or that a rule puts after a hook which the workflow will have. */
function selectAmong(
  candidates: Candidate[],
  keysInWorkflow: ReadonlySet<string>,
  usablePhases: ReadonlySet<string>,
  rules: Rules,
  options: InjectOptions,
): Selection {
  const manifestHooks = availableHooks(rules.plugins);
  // The hooks that the workflow has, and those that are included so far.
  const presentHooks = new Map([...keysInWorkflow].map((key) => [key, { fromEarlierInjection: true }]));
  const selected: SelectedPluginHook[] = [];
  const problems: Problem[] = [];

  for (const { key, ownReasons, followRules } of candidates) {
    const reasonsToFollow = followRules.flatMap((rule) => reasonFromFollowRule(rule, presentHooks.get(rule.earlier)));
    const reasons = [...ownReasons, ...reasonsToFollow];
    if (reasons.length === 0) continue;
    const hook = manifestHooks.get(key);
    if (!hook) {
      problems.push(...unavailableHookProblems(key, reasons, rules));
      continue;
    }
    const onePerPhase = selectInPhases(hook, reasons, usablePhases, options);
    selected.push(...onePerPhase);
    // They differ only in their phase, so the first one stands for all.
    const [first] = onePerPhase;
    if (first && isIncluded(first)) presentHooks.set(key, first);
    if (first?.required && options.skip?.includes(key)) problems.push(finding('REQUIRED_HOOK_KEPT', { hook: key }));
  }
  return { selected, problems };
}

/** A rule is a reason to add its later hook, unless `earlierHook` is undefined because the workflow will not have it. */
function reasonFromFollowRule(
  { earlier, later, required }: FollowRule,
  earlierHook: { fromEarlierInjection: boolean } | undefined,
): ReasonToAdd[] {
  if (!earlierHook) return [];
  const { fromEarlierInjection } = earlierHook;
  // An optional hook is offered once, by the injection that adds the hook before it.
  if (fromEarlierInjection && !required) return [];
  const reason = required ? `It always follows ${earlier}.` : `It is offered after ${earlier}.`;
  return [{ key: later, reason, required, fromEarlierInjection }];
}

/** The phases to put a hook in: those that its reasons name, and the usable ones of those that its manifest lists. */
function wantedPhasesOf(hook: ManifestHook, reasons: ReasonToAdd[], usablePhases: ReadonlySet<string>): string[] {
  const namedByReasons = reasons.flatMap(({ phase }) => phase ?? []);
  const hasNoNewReason = reasons.every(({ fromEarlierInjection }) => fromEarlierInjection);
  // An earlier injection chose these phases, and only a new reason may add others.
  if (hasNoNewReason && namedByReasons.length > 0) return [...new Set(namedByReasons)];
  const fromManifest = hook.phases.filter((phase) => usablePhases.has(phase));
  return [...new Set([...fromManifest, ...namedByReasons])];
}

const withFullStop = (text: string): string => (text.endsWith('.') ? text : `${text}.`);

/** The text that tells the user why a hook is added. */
function explanationFor(hook: ManifestHook, strongest: ReasonToAdd | undefined): string {
  if (strongest?.isWholeExplanation) return strongest.reason;
  const sentences: string[] = [];
  if (hook.reason) sentences.push(withFullStop(hook.reason));
  if (strongest?.reason) sentences.push(strongest.reason);
  return sentences.join(' ');
}

/** A policy that only offers the hook must not set the failure mode of a hook that its manifest requires. */
function failureModeFor(hook: ManifestHook, strongest: ReasonToAdd | undefined): ManifestHook['failureMode'] {
  const isRequiredOnlyByManifest = hook.required && !strongest?.required;
  if (isRequiredOnlyByManifest) return hook.failureMode;
  return strongest?.failureMode || hook.failureMode;
}

/** Returns the hook once for each phase that it goes in. A required hook is never skipped or left out. */
function selectInPhases(
  hook: ManifestHook,
  reasons: ReasonToAdd[],
  usablePhases: ReadonlySet<string>,
  { skip, skipOptional, add }: InjectOptions,
): SelectedPluginHook[] {
  const key = pluginHookKey(hook);
  const strongest = reasons.find(({ required }) => required) ?? reasons[0];
  const required = hook.required || Boolean(strongest?.required);
  const isAddedByUser = add?.includes(key);
  const isSkippedByUser = skip?.includes(key) || (skipOptional && !isAddedByUser);

  const wantedPhases = wantedPhasesOf(hook, reasons, usablePhases);
  const hasPhase = wantedPhases.length > 0;
  // A hook with no phase to join is still listed, under the first phase of its manifest.
  const selectedPhases = hasPhase ? wantedPhases : hook.phases.slice(0, 1);

  return selectedPhases.map((phase) => ({
    ...hook,
    key,
    phase,
    required,
    reason: explanationFor(hook, strongest),
    policy: strongest?.policy,
    failureMode: failureModeFor(hook, strongest),
    isDeclinedByUser: !required && Boolean(isSkippedByUser),
    isOptionalWithoutPhase: !required && !isAddedByUser && !hasPhase,
    fromEarlierInjection: reasons.every(({ fromEarlierInjection }) => fromEarlierInjection),
  }));
}

/** Warns if a policy or a required-after rule requires the hook `key`, which no enabled plugin has. */
function unavailableHookProblems(key: string, reasons: ReasonToAdd[], { plugins }: Rules): Problem[] {
  const requirement = reasons.find(({ required }) => required);
  if (!requirement) return [];
  const cause = whyUnavailable(key, plugins);
  return [finding('POLICY_NOT_ENFORCED', { policy: requirement.policy, hook: key, cause })];
}
