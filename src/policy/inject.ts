import type { Workflow } from '../workflow/document.ts';
import type { McpHook, RequiredCheck } from '../workflow/hooks.ts';
import { pluginHookKey } from '../workflow/plugin-hook.ts';
import type { Problem } from '../workflow/problem.ts';
import { canonicalJson, groupBy, patched } from '../workflow/values.ts';
import { analyseTask } from './analysis.ts';
import { ensureHook, existingHooks, type HookDraft, type WantedHook } from './draft.ts';
import { inRuleOrder, prerequisitesOf } from './order.ts';
import { type PhasedFlow, phasedFlowOf } from './phases.ts';
import { type PhasePlacement, placePhases } from './placement.ts';
import {
  changesWorkflow,
  choiceFor,
  hookProblems,
  type InjectOptions,
  type Review,
  type ReviewedPluginHook,
  requiredCheckProblems,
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

interface InjectionPlan {
  wanted: WantedHook[];
  placement: PhasePlacement;
  selectionProblems: Problem[];
}

interface DraftedHooks {
  draft: HookDraft;
  reviewRows: ReviewedPluginHook[];
}

/**
 * Adds the hooks that a task calls for. The same task, rules and choices always give the same hooks. While a question
 * about where a missing phase goes is unanswered, the workflow stays as it is, and the review has a problem for it.
 */
export function inject(workflow: Workflow, task: string, rules: Rules, options: InjectOptions = {}): Injection {
  const plan = planInjection(workflow, task, rules, options);
  const { wanted, placement, selectionProblems } = plan;
  const drafted = draftHooks(workflow, wanted, placement, rules);

  const allAnswered = placement.questions.every(({ answered }) => answered);
  const result = allAnswered ? withDraftApplied(workflow, plan, drafted, rules) : workflow;

  const placementProblems = allAnswered ? requiredCheckProblems(result, placement.phasedFlow) : placement.problems;
  const review = {
    analysis: analyseTask(task),
    hooks: inRunningOrder(drafted.reviewRows, placement.phasedFlow, rules),
    questions: placement.questions,
    problems: [...placementProblems, ...selectionProblems, ...hookProblems(drafted.reviewRows, rules, options)],
  };
  return { review, workflow: result, added: drafted.draft.added };
}

/** The workflow with its new steps, hooks and required checks. It is the same object if nothing changes. */
function withDraftApplied(
  workflow: Workflow,
  { wanted, placement }: InjectionPlan,
  { draft, reviewRows }: DraftedHooks,
  rules: Rules,
): Workflow {
  const requiredChecks = requiredChecksFor(workflow, wanted, rules);
  const requiredChecksChanged = canonicalJson(requiredChecks) !== canonicalJson(workflow.requiredChecks ?? []);
  if (!requiredChecksChanged && !reviewRows.some(changesWorkflow)) return workflow;
  const withHooks = { ...placement.workflow, mcpHooks: inRuleOrder(draft.hooks, rules.followRules) };
  return requiredChecksChanged ? { ...withHooks, requiredChecks } : withHooks;
}

/** Decides which hooks the task calls for, and where the phases of the new ones are. It adds no hook yet. */
function planInjection(workflow: Workflow, task: string, rules: Rules, options: InjectOptions): InjectionPlan {
  const phasedFlow = phasedFlowOf(workflow);
  const { selected, problems } = selectHooks(wordsOf(task), workflow, [...phasedFlow.phases.keys()], rules, options);
  const wanted = selected.map((hook) => toWantedHook(hook, workflow, phasedFlow, options));
  const newHooks = wanted
    .filter(({ hook, existing }) => isIncluded(hook) && existing.length === 0)
    .map(({ hook }) => hook);
  const placement = placePhases(workflow, phasedFlow, newHooks, rules.followRules, options);
  return { wanted, placement, selectionProblems: problems };
}

/** Applies the user's choices to the hook, and finds the MCP hooks that were already made from it. */
function toWantedHook(
  hook: SelectedPluginHook,
  workflow: Workflow,
  phasedFlow: PhasedFlow,
  options: InjectOptions,
): WantedHook {
  const typedInputs = choiceFor(options.inputs, hook.key);
  const chosenServer = choiceFor(options.servers, hook.plugin);
  return {
    hook: { ...hook, inputs: typedInputs ?? hook.inputs, server: chosenServer ?? hook.server },
    existing: existingHooks(workflow, phasedFlow, hook),
    typedInputs,
  };
}

/** Works out the workflow's new hooks, and the review's row for each wanted one. */
function draftHooks(
  workflow: Workflow,
  wanted: WantedHook[],
  placement: PhasePlacement,
  { followRules }: Rules,
): DraftedHooks {
  const draft: HookDraft = { hooks: workflow.mcpHooks ?? [], added: [] };
  const reviewRows: ReviewedPluginHook[] = [];
  for (const entry of wanted) {
    const outcome = ensureHook(draft, entry, placement, followRules);
    const { phase, plugin, hook, required, reason, tools, outputs, fromEarlierInjection } = entry.hook;
    // An earlier task's hook is not listed unless something about it changes.
    if (fromEarlierInjection && outcome.status === 'present') continue;
    const toolNames = tools.map(({ name }) => name);
    reviewRows.push({ phase, plugin, hook, required, reason, ...outcome, tools: toolNames, outputs });
  }
  return { draft, reviewRows };
}

/**
 * Returns the stored and the new required checks. Each lists what it must follow, so validation needs no policy
 * file.
 */
function requiredChecksFor({ requiredChecks = [] }: Workflow, wanted: WantedHook[], rules: Rules): RequiredCheck[] {
  const recorded = new Set(requiredChecks.map((check) => `${pluginHookKey(check)} ${check.phase}`));
  const newChecks = wanted
    .map(({ hook }) => hook)
    .filter(({ required, key, phase }) => required && !recorded.has(`${key} ${phase}`))
    .map(({ plugin, hook, phase, reason }) => ({ plugin, hook, phase, reason }));
  return [...requiredChecks, ...newChecks].map((check) => {
    const after = prerequisitesOf(pluginHookKey(check), rules.followRules);
    return patched<RequiredCheck>(check, { after: after.length > 0 ? after : undefined });
  });
}

/** The index of the step after which a phase's hooks run, for sorting. */
function indexOfPhase(
  phase: string,
  hooksOfPhase: ReviewedPluginHook[],
  { steps, phases }: PhasedFlow,
  { followRules }: Rules,
): number {
  const lastStepOfPhase = phases.get(phase)?.at(-1);
  // If the workflow lacks the phase, its hooks may follow a step that the user chose.
  const [followedStepId] = hooksOfPhase.flatMap(({ nodeIds }) => nodeIds);
  const stepId = lastStepOfPhase?.id ?? followedStepId;
  const index = steps.findIndex(({ id }) => id === stepId);
  if (index >= 0) return index;
  // A phase with no step yet sorts first if another hook must follow one of its hooks, and last otherwise.
  const keys = new Set(hooksOfPhase.map(pluginHookKey));
  const mustPrecedeAnotherHook = followRules.some(({ earlier }) => keys.has(earlier));
  return mustPrecedeAnotherHook ? -1 : steps.length;
}

/** Sorts hooks by phase, in the order in which the phases run. */
function inRunningOrder(hooks: ReviewedPluginHook[], phasedFlow: PhasedFlow, rules: Rules): ReviewedPluginHook[] {
  const byPhase = groupBy(hooks, ({ phase }) => phase);
  return [...byPhase]
    .map(([phase, hooksOfPhase]) => ({ hooksOfPhase, index: indexOfPhase(phase, hooksOfPhase, phasedFlow, rules) }))
    .sort((a, b) => a.index - b.index)
    .flatMap(({ hooksOfPhase }) => hooksOfPhase);
}
