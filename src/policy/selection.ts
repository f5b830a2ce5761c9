import type { Workflow } from '../workflow/document.ts';
import { depthsOf } from '../workflow/graph/depths.ts';
import { pluginHookKey } from '../workflow/plugin-hook.ts';
import { finding, type Problem } from '../workflow/problem.ts';
import { groupBy } from '../workflow/values.ts';
import { directJustifications, type Justification } from './justifications.ts';
import type { ManifestHook } from './manifest.ts';
import type { FollowRule } from './policies.ts';
import type { InjectOptions } from './review.ts';
import { availableHooks, type Rules, whyUnavailable } from './rules.ts';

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

export const isIncluded = ({ skipped, leftOut }: SelectedPluginHook): boolean => !skipped && !leftOut;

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
  const needed = first.selected.filter(isIncluded).map(({ phase }) => phase);
  return selectForPhases(words, workflow, new Set([...known, ...needed]), rules, options);
}

function enabledPluginHookKeys({ mcpHooks = [] }: Workflow): Set<string> {
  const origins = mcpHooks.filter(({ enabled }) => enabled).flatMap(({ origin }) => origin ?? []);
  return new Set(origins.map(pluginHookKey));
}

/** A hook that may be selected. */
interface Candidate {
  key: string;
  depth: number;
  /** Its own justifications, which depend on no other hook. */
  direct: Justification[];
  /** The rules by which it follows another hook. */
  followRules: FollowRule[];
}

/** Lists the candidates in order of depth, so that a hook is decided before those that follow it. */
function candidatesInOrder(direct: Justification[], followRules: FollowRule[]): Candidate[] {
  const directByHook = groupBy(direct, ({ key }) => key);
  const rulesByLaterHook = groupBy(followRules, ({ later }) => later);
  const { depths } = depthsOf(followRules);
  const keys = new Set([...directByHook.keys(), ...rulesByLaterHook.keys()]);
  const candidates = [...keys].map((key) => ({
    key,
    depth: depths.get(key) ?? 0,
    direct: directByHook.get(key) ?? [],
    followRules: rulesByLaterHook.get(key) ?? [],
  }));
  return candidates.sort((a, b) => a.depth - b.depth);
}

/**
 * Makes one pass over the hooks, in which the workflow counts as having exactly these `phases`. A hook is selected if it
 * has a justification of its own, or one from a rule by which it follows another hook.
 */
function selectForPhases(
  words: string[],
  workflow: Workflow,
  phases: ReadonlySet<string>,
  rules: Rules,
  options: InjectOptions,
): Selection {
  const available = availableHooks(rules.plugins);
  const candidates = candidatesInOrder(directJustifications(words, workflow, rules, options), rules.followRules);
  const inWorkflow = enabledPluginHookKeys(workflow);
  const included = new Map<string, SelectedPluginHook>();
  const selected: SelectedPluginHook[] = [];
  const problems: Problem[] = [];

  for (const { key, depth, direct, followRules } of candidates) {
    const fromFollowRules = followRules.flatMap((rule) => justificationFrom(rule, included, inWorkflow));
    const justifications = [...direct, ...fromFollowRules];
    if (justifications.length === 0) continue;
    const hook = available.get(key);
    if (!hook) {
      problems.push(...unavailableHookProblems(key, justifications, rules));
      continue;
    }
    const entries = selectInPhases(hook, justifications, phases, options).map((entry) => ({ ...entry, key, depth }));
    selected.push(...entries);
    // The entries differ only in their phase, so the first one stands for all.
    const [entry] = entries;
    if (entry && isIncluded(entry)) included.set(key, entry);
    if (entry?.required && options.skip?.includes(key)) problems.push(finding('REQUIRED_HOOK_KEPT', { hook: key }));
  }
  return { selected, problems };
}

/**
 * A rule justifies its later hook only if the earlier one is present: among the hooks that this pass has `included` so
 * far, or already `inWorkflow`.
 */
function justificationFrom(
  { earlier, later, required }: FollowRule,
  included: ReadonlyMap<string, SelectedPluginHook>,
  inWorkflow: ReadonlySet<string>,
): Justification[] {
  const isPresent = included.has(earlier) || inWorkflow.has(earlier);
  if (!isPresent) return [];
  // If the earlier hook was not selected here, it is present only because the workflow already has it.
  const fromWorkflow = included.get(earlier)?.fromWorkflow ?? true;
  // An optional hook is offered only by the task that adds the earlier hook.
  if (fromWorkflow && !required) return [];
  const reason = required ? `It always follows ${earlier}.` : `It is offered after ${earlier}.`;
  return [{ key: later, reason, required, fromWorkflow }];
}

/** The phases that policies demand for a hook, and those of its manifest that the workflow has. */
function wantedPhasesOf(hook: ManifestHook, justifications: Justification[], phases: ReadonlySet<string>): string[] {
  const demanded = justifications.flatMap(({ phase }) => phase ?? []);
  // A check that the workflow already requires stays in its phases, and joins no other.
  const joinsOnlyDemanded = demanded.length > 0 && justifications.every(({ fromWorkflow }) => fromWorkflow);
  const fromManifest = joinsOnlyDemanded ? [] : hook.phases.filter((phase) => phases.has(phase));
  return [...new Set([...fromManifest, ...demanded])];
}

const withFullStop = (text: string): string => (text.endsWith('.') ? text : `${text}.`);

/** The reason to show: the manifest's own, and then that of the strongest justification. */
function reasonFor(hook: ManifestHook, strongest: Justification | undefined): string {
  // Only a policy and a stored check name a phase. Their reason is shown without the manifest's.
  const isPolicyOrStoredCheck = strongest?.phase !== undefined;
  const sentences: string[] = [];
  if (hook.reason && !isPolicyOrStoredCheck) sentences.push(withFullStop(hook.reason));
  if (strongest?.reason) sentences.push(strongest.reason);
  return sentences.join(' ');
}

/** A policy that only offers the hook must not set the failure mode of a hook that its manifest requires. */
function failureModeFor(hook: ManifestHook, strongest: Justification | undefined): ManifestHook['failureMode'] {
  const isRequiredOnlyByManifest = hook.required && !strongest?.required;
  if (isRequiredOnlyByManifest) return hook.failureMode;
  return strongest?.failureMode || hook.failureMode;
}

/** Returns one entry for each phase that the hook joins, with whether it is required, skipped or left out. */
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

  const wantedPhases = wantedPhasesOf(hook, justifications, phases);
  const hasPhase = wantedPhases.length > 0;
  // A hook with no phase to join is still listed, under the first phase of its manifest.
  const selectedPhases = hasPhase ? wantedPhases : hook.phases.slice(0, 1);

  return selectedPhases.map((phase) => ({
    ...hook,
    phase,
    required,
    reason: reasonFor(hook, strongest),
    policy: strongest?.policy,
    failureMode: failureModeFor(hook, strongest),
    skipped: !required && Boolean(isSkippedByUser),
    leftOut: !required && !isAddedByUser && !hasPhase,
    fromWorkflow,
  }));
}

/** Warns if a policy or a required-after rule requires the hook `key`, which no enabled plugin has. */
function unavailableHookProblems(key: string, justifications: Justification[], { plugins }: Rules): Problem[] {
  const requirement = justifications.find(({ required }) => required);
  if (!requirement) return [];
  const cause = whyUnavailable(key, plugins);
  return [finding('POLICY_NOT_ENFORCED', { policy: requirement.policy, hook: key, cause })];
}
