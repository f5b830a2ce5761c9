import type { Workflow } from '../workflow/document.ts';
import { coveredNodeIds, nodesById } from '../workflow/flows.ts';
import { canFinishWithout } from '../workflow/graph/certainty.ts';
import { titleOf, type WorkflowNode } from '../workflow/node.ts';
import { pluginHookId, pluginHookKey } from '../workflow/plugin-hook.ts';
import { finding, type Problem } from '../workflow/problem.ts';
import { groupBy } from '../workflow/values.ts';
import { addPhase } from './add-phase.ts';
import { endsOfPhase, type PhasedFlow, phasedFlowOf, reachOf } from './phases.ts';
import type { FollowRule } from './policies.ts';
import { choiceFor, type InjectOptions, type PhaseQuestion } from './review.ts';
import type { SelectedPluginHook } from './selection.ts';

const MAX_STEPS_NAMED = 20;
const NO_STEPS: ReadonlySet<string> = new Set();

export interface PhasePlacement {
  /** The workflow, including the phases that were added. */
  workflow: Workflow;
  phasedFlow: PhasedFlow;
  questions: PhaseQuestion[];
  /** One for each question that has no usable answer. */
  problems: Problem[];
  /** The ids of the steps or groups after which a phase's hooks go. It is empty while the phase has no place. */
  phaseEndsOf(phase: string): string[];
}

/** Where some hooks run. */
interface HookPlaces {
  /** The phases of those that are still to be added. */
  phases: string[];
  /** The steps or groups whose end triggers them, as far as that is known yet. */
  triggerStepIds: string[];
}

/** The hooks that a required rule puts before ('earlier') or after ('later') one of the hooks in `keys`. */
function keysOnSide(side: 'earlier' | 'later', keys: string[], rules: FollowRule[]): Set<string> {
  const ownSide = side === 'earlier' ? 'later' : 'earlier';
  const applying = rules.filter((rule) => rule.required && keys.includes(rule[ownSide]));
  return new Set(applying.map((rule) => rule[side]));
}

/** The steps that come after the `earlier` hooks and before the `later` ones. Hooks with no place yet set no limit. */
function stepsBetween(phasedFlow: PhasedFlow, earlier: HookPlaces, later: HookPlaces): WorkflowNode[] {
  const limits: Set<string>[] = [];
  if (earlier.triggerStepIds.length > 0) limits.push(reachOf(phasedFlow, earlier.triggerStepIds, 'after'));
  if (later.triggerStepIds.length > 0) limits.push(reachOf(phasedFlow, later.triggerStepIds, 'before'));
  return phasedFlow.steps.filter(({ id }) => limits.every((allowed) => allowed.has(id)));
}

/** The ids of the steps that are in the hooks' phases, or that trigger the hooks. A group stands for its steps. */
function stepIdsAt({ flow, phases }: PhasedFlow, places: HookPlaces): Set<string> {
  const inPhases = places.phases.flatMap((phase) => phases.get(phase) ?? []).map(({ id }) => id);
  const triggering = places.triggerStepIds.flatMap((id) => coveredNodeIds(flow, id));
  return new Set([...inPhases, ...triggering]);
}

function shouldAddPhase({ addPhases = [] }: InjectOptions, phase: string): boolean {
  return addPhases === true || addPhases.includes(phase);
}

interface PlacementRequest {
  /** The workflow before any phase was added. */
  original: Workflow;
  /** The hooks that are to be added. */
  hooks: SelectedPluginHook[];
  rules: FollowRule[];
  options: InjectOptions;
}

/** The result so far, which changes as each missing phase is placed. */
interface PlacementDraft extends Omit<PhasePlacement, 'phaseEndsOf'> {
  /** By missing phase: the id of the step that the user chose for its hooks. */
  chosenSteps: Map<string, string>;
}

function phaseEndsOf({ phasedFlow, chosenSteps }: PlacementDraft, phase: string): string[] {
  const chosenStep = chosenSteps.get(phase);
  return chosenStep === undefined ? endsOfPhase(phasedFlow, phase) : [chosenStep];
}

/** The steps or groups whose end triggers one of the hooks `keys` that the workflow already has. */
function triggerStepsOfExisting({ mcpHooks = [] }: Workflow, keys: Set<string>): string[] {
  const existing = mcpHooks.filter(({ origin }) => origin && keys.has(pluginHookKey(origin)));
  return existing.flatMap(({ when }) => when.nodeId ?? []);
}

/** Finds where the hooks `keys` are, whether they are new or already in the workflow. */
function locateHooks(draft: PlacementDraft, newHooks: SelectedPluginHook[], keys: Set<string>): HookPlaces {
  const phases = newHooks.filter(({ key }) => keys.has(key)).map(({ phase }) => phase);
  // A new hook goes after the last steps of its phase.
  const triggerStepsOfNew = phases.flatMap((phase) => phaseEndsOf(draft, phase));
  return { phases, triggerStepIds: [...triggerStepsOfNew, ...triggerStepsOfExisting(draft.workflow, keys)] };
}

/** Gives the hooks `keys` the step that the user chose, or adds their phase, and records the question for the review. */
function placeMissingPhase(draft: PlacementDraft, request: PlacementRequest, phase: string, keys: string[]): void {
  const { original, hooks: newHooks, rules, options } = request;
  const hooksBefore = locateHooks(draft, newHooks, keysOnSide('earlier', keys, rules));
  const hooksAfter = locateHooks(draft, newHooks, keysOnSide('later', keys, rules));
  // The user may choose only among the workflow's own steps, and not one that was just added for another phase.
  const allowedSteps = stepsBetween(draft.phasedFlow, hooksBefore, hooksAfter).filter(({ id }) =>
    nodesById(original).has(id),
  );

  const answer = choiceFor(options.steps, phase);
  const hasNamedStep = answer !== undefined;
  const chosenStep = findStep(allowedSteps, hasNamedStep ? answer : stepChosenLastTime(original, phase));
  if (chosenStep) {
    draft.chosenSteps.set(phase, chosenStep.id);
  } else if (!hasNamedStep && shouldAddPhase(options, phase)) {
    draft.workflow = addPhase(draft.workflow, draft.phasedFlow, phase, stepIdsAt(draft.phasedFlow, hooksAfter));
    draft.phasedFlow = phasedFlowOf(draft.workflow);
  }

  const earlierChoiceStillFits = chosenStep !== undefined && !hasNamedStep;
  if (!earlierChoiceStillFits) recordQuestion(draft, { phase, keys, allowedSteps, answer });
}

interface AskedPhase {
  phase: string;
  keys: string[];
  allowedSteps: WorkflowNode[];
  /** The step that the user named, if any. */
  answer: string | undefined;
}

/** Adds the question of where a phase goes. It counts as answered if `draft` has a step for the phase by now. */
function recordQuestion(draft: PlacementDraft, { phase, keys, allowedSteps, answer }: AskedPhase): void {
  const choices = allowedSteps.map((node) => ({ id: node.id, name: node.name, title: titleOf(node) }));
  const answered = phaseEndsOf(draft, phase).length > 0;
  const question = { phase, hooks: keys, steps: choices, answered };
  draft.questions.push(question);
  if (!answered) draft.problems.push(missingPhaseProblem(question, answer, draft.phasedFlow));
}

/** Finds where each hook's phase is. If the workflow does not have the phase, the user's answer decides. */
export function placePhases(
  workflow: Workflow,
  phasedFlow: PhasedFlow,
  hooks: SelectedPluginHook[],
  rules: FollowRule[],
  options: InjectOptions,
): PhasePlacement {
  const request = { original: workflow, hooks, rules, options };
  const draft: PlacementDraft = { workflow, phasedFlow, questions: [], problems: [], chosenSteps: new Map() };
  for (const [phase, phaseHooks] of groupBy(hooks, (hook) => hook.phase)) {
    const keys = phaseHooks.map(({ key }) => key);
    if (!draft.phasedFlow.phases.has(phase)) placeMissingPhase(draft, request, phase, keys);
  }
  return { ...draft, phaseEndsOf: (phase) => phaseEndsOf(draft, phase) };
}

/** The step that an earlier injection chose for the phase. */
function stepChosenLastTime({ requiredChecks = [], mcpHooks = [] }: Workflow, phase: string): string | undefined {
  const ids = requiredChecks.filter((check) => check.phase === phase).map((check) => pluginHookId(check, phase));
  return mcpHooks.find(({ id }) => ids.includes(id))?.when.nodeId;
}

function findStep(steps: WorkflowNode[], answer: string | undefined): WorkflowNode | undefined {
  return steps.find(({ id }) => id === answer) ?? steps.find(({ name }) => name === answer);
}

/** The problem for a missing phase: either the user has named no step for it, or the named step cannot be used. */
function missingPhaseProblem(
  { phase, hooks, steps }: PhaseQuestion,
  answer: string | undefined,
  phasedFlow: PhasedFlow,
): Problem {
  const names = steps.slice(0, MAX_STEPS_NAMED).map(({ name }) => name);
  const canFinish = canFinishWithout(phasedFlow.graph, NO_STEPS);
  const details = { phase, steps: names, canFinish };
  if (answer === undefined) return finding('PHASE_MISSING', { ...details, hooks });
  const isStepThatRuns = findStep(phasedFlow.steps, answer) !== undefined;
  return finding('PHASE_STEP_INVALID', { ...details, step: answer, runs: isStepThatRuns });
}
