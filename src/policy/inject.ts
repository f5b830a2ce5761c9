import type { Workflow } from '../workflow/document.ts';
import type { McpHook, RequiredCheck } from '../workflow/hooks.ts';
import { pluginHookKey } from '../workflow/plugin-hook.ts';
import { canonicalJson, groupBy, patched } from '../workflow/values.ts';
import { analyseTask } from './analysis.ts';
import { ensureHook, existingHooks, type HookDraft, type WantedHook } from './draft.ts';
import { inRuleOrder, prerequisitesOf } from './order.ts';
import { type PhasedFlow, phasedFlowOf } from './phases.ts';
import { type Placed, placePhases } from './placement.ts';
import {
  avoidedChecks,
  changesWorkflow,
  choiceFor,
  hookProblems,
  type InjectOptions,
  type Review,
  type ReviewedPluginHook,
} from './review.ts';
import type { Rules } from './rules.ts';
import { isIncluded, type SelectedPluginHook, selectHooks } from './selection.ts';
import { wordsOf } from './words.ts';

export interface Injection {
  review: Review;
  /** The same object as the input if nothing changes, as when a question is unanswered. */
  workflow: Workflow;
  /** The hooks that are new in `workflow`, or would be once every question is answered. */
  added: McpHook[];
}

/** Adds the hooks that a task calls for. The same task, rules and choices always give the same hooks. */
export function inject(workflow: Workflow, task: string, rules: Rules, options: InjectOptions = {}): Injection {
  const phased = phasedFlowOf(workflow);
  const selection = selectHooks(wordsOf(task), workflow, [...phased.phases.keys()], rules, options);
  const wanted = selection.selected.map(
    (hook): WantedHook => ({
      hook: withUserChoices(hook, options),
      existing: existingHooks(workflow, hook, phased.phases.has(hook.phase)),
      typedInputs: choiceFor(options.inputs, hook.key),
    }),
  );
  const included = wanted.filter(({ hook }) => isIncluded(hook));
  const missing = included.filter(({ existing }) => existing.length === 0).map(({ hook }) => hook);
  const placed = placePhases(workflow, phased, missing, rules.followRules, options);

  const { draft, hooks } = draftHooks(workflow, wanted, placed, rules);
  const includedHooks = included.map(({ hook }) => hook);
  const checks = checksFor(workflow, includedHooks, rules);
  const checksChanged = canonicalJson(checks) !== canonicalJson(workflow.requiredChecks ?? []);
  const allAnswered = placed.questions.every(({ answered }) => answered);
  let result = workflow;
  if (allAnswered && (checksChanged || hooks.some(changesWorkflow))) {
    result = { ...placed.workflow, mcpHooks: inRuleOrder(draft.hooks, rules.followRules) };
    if (checksChanged) result.requiredChecks = checks;
  }
  const review = {
    analysis: analyseTask(task),
    hooks: inRunningOrder(hooks, placed.phased, rules),
    questions: placed.questions,
    problems: [
      ...(allAnswered ? avoidedChecks(result, placed.phased) : placed.problems),
      ...selection.problems,
      ...hookProblems(hooks, rules, options),
    ],
  };
  return { review, workflow: result, added: draft.added };
}

/** Works out the workflow's new hooks, and the review's row for each wanted one. */
function draftHooks(
  workflow: Workflow,
  wanted: WantedHook[],
  placed: Placed,
  { followRules }: Rules,
): { draft: HookDraft; hooks: ReviewedPluginHook[] } {
  const draft: HookDraft = { hooks: workflow.mcpHooks ?? [], added: [] };
  const hooks: ReviewedPluginHook[] = [];
  for (const entry of wanted) {
    const outcome = ensureHook(draft, entry, placed, followRules);
    const { phase, plugin, hook, required, reason, tools, outputs, fromWorkflow } = entry.hook;
    // An earlier task's hook is not listed unless something about it changes.
    if (fromWorkflow && outcome.status === 'present') continue;
    hooks.push({ phase, plugin, hook, required, reason, ...outcome, tools: tools.map(({ name }) => name), outputs });
  }
  return { draft, hooks };
}

function withUserChoices(hook: SelectedPluginHook, { inputs, servers }: InjectOptions): SelectedPluginHook {
  return {
    ...hook,
    inputs: choiceFor(inputs, hook.key) ?? hook.inputs,
    server: choiceFor(servers, hook.plugin) ?? hook.server,
  };
}

/**
 * Returns the stored and the new required checks. Each lists what it must follow, so validation needs no policy
 * file.
 */
function checksFor({ requiredChecks = [] }: Workflow, included: SelectedPluginHook[], rules: Rules): RequiredCheck[] {
  const recorded = new Set(requiredChecks.map((check) => `${pluginHookKey(check)} ${check.phase}`));
  const newChecks = included
    .filter(({ required, key, phase }) => required && !recorded.has(`${key} ${phase}`))
    .map(({ plugin, hook, phase, reason }) => ({ plugin, hook, phase, reason }));
  return [...requiredChecks, ...newChecks].map((check) => {
    const after = prerequisitesOf(pluginHookKey(check), rules.followRules);
    return patched<RequiredCheck>(check, { after: after.length > 0 ? after : undefined });
  });
}

/**
 * Sorts hooks by phase. A phase with no step yet comes first if another hook must follow one of its hooks, else
 * last.
 */
function inRunningOrder(
  hooks: ReviewedPluginHook[],
  { steps, phases }: PhasedFlow,
  { followRules }: Rules,
): ReviewedPluginHook[] {
  const byPhase = groupBy(hooks, ({ phase }) => phase);
  const leaders = new Set(followRules.map(({ earlier }) => earlier));
  const placeOf = (phase: string): number => {
    const own = byPhase.get(phase) ?? [];
    const lastStepOfPhase = phases.get(phase)?.at(-1);
    const stepId = lastStepOfPhase?.id ?? own.flatMap(({ nodeIds }) => nodeIds)[0];
    const place = steps.findIndex(({ id }) => id === stepId);
    if (place >= 0) return place;
    const mustComeFirst = own.some((hook) => leaders.has(pluginHookKey(hook)));
    return mustComeFirst ? -1 : steps.length;
  };
  return [...byPhase].sort(([a], [b]) => placeOf(a) - placeOf(b)).flatMap(([, own]) => own);
}
