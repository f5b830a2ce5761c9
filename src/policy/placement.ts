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
  phased: PhasedFlow;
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
  /** The steps or groups that they follow, as far as that is known yet. */
  followedIds: string[];
}

/** The hooks that a required rule puts before ('earlier') or after ('later') one of the hooks in `keys`. */
function keysOnSide(side: 'earlier' | 'later', keys: string[], rules: FollowRule[]): Set<string> {
  const ownSide = side === 'earlier' ? 'later' : 'earlier';
  const applying = rules.filter((rule) => rule.required && keys.includes(rule[ownSide]));
  return new Set(applying.map((rule) => rule[side]));
}

/** The steps that come after the `earlier` hooks and before the `later` ones. Hooks with no place yet set no limit. */
function stepsBetween(phased: PhasedFlow, earlier: HookPlaces, later: HookPlaces): WorkflowNode[] {
  const limits: Set<string>[] = [];
  if (earlier.followedIds.length > 0) limits.push(reachOf(phased, earlier.followedIds, 'after'));
  if (later.followedIds.length > 0) limits.push(reachOf(phased, later.followedIds, 'before'));
  return phased.steps.filter(({ id }) => limits.every((allowed) => allowed.has(id)));
}

/** The ids of the steps that are in the hooks' phases, or that the hooks follow. A group stands for its steps. */
function stepIdsAt({ flow, phases }: PhasedFlow, places: HookPlaces): Set<string> {
  const inPhases = places.phases.flatMap((phase) => phases.get(phase) ?? []).map(({ id }) => id);
  const followed = places.followedIds.flatMap((id) => coveredNodeIds(flow, id));
  return new Set([...inPhases, ...followed]);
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

function phaseEndsOf({ phased, chosenSteps }: PlacementDraft, phase: string): string[] {
  const chosenStep = chosenSteps.get(phase);
  return chosenStep === undefined ? endsOfPhase(phased, phase) : [chosenStep];
}

/** Finds where the hooks `keys` are, whether they are new or already in the workflow. */
function locateHooks(draft: PlacementDraft, { original, hooks }: PlacementRequest, keys: Set<string>): HookPlaces {
  const phases = hooks.filter(({ key }) => keys.has(key)).map(({ phase }) => phase);
  const followedByNew = phases.flatMap((phase) => phaseEndsOf(draft, phase));
  const existing = (original.mcpHooks ?? []).filter(({ origin }) => origin && keys.has(pluginHookKey(origin)));
  const followedByExisting = existing.flatMap(({ when }) => when.nodeId ?? []);
  return { phases, followedIds: [...followedByNew, ...followedByExisting] };
}

/** Gives the hooks `keys` the step that the user chose, or adds their phase, and records the question for the review. */
function placeMissingPhase(draft: PlacementDraft, request: PlacementRequest, phase: string, keys: string[]): void {
  const { original, rules, options } = request;
  const hooksBefore = locateHooks(draft, request, keysOnSide('earlier', keys, rules));
  const hooksAfter = locateHooks(draft, request, keysOnSide('later', keys, rules));
  // The user may choose only among the workflow's own steps, and not one that was just added for another phase.
  const allowedSteps = stepsBetween(draft.phased, hooksBefore, hooksAfter).filter(({ id }) =>
    nodesById(original).has(id),
  );

  const answer = choiceFor(options.steps, phase);
  const lastChosenStep = findStep(allowedSteps, stepChosenLastTime(original, phase));
  if (answer !== undefined) {
    const namedStep = findStep(allowedSteps, answer);
    if (namedStep) draft.chosenSteps.set(phase, namedStep.id);
  } else if (lastChosenStep) {
    // That step still fits, so the user is not asked again.
    draft.chosenSteps.set(phase, lastChosenStep.id);
    return;
  } else if (shouldAddPhase(options, phase)) {
    draft.workflow = addPhase(draft.workflow, draft.phased, phase, stepIdsAt(draft.phased, hooksAfter));
    draft.phased = phasedFlowOf(draft.workflow);
  }

  const choices = allowedSteps.map((node) => ({ id: node.id, name: node.name, title: titleOf(node) }));
  const hasPlace = phaseEndsOf(draft, phase).length > 0;
  const question = { phase, hooks: keys, steps: choices, answered: hasPlace };
  draft.questions.push(question);
  if (!hasPlace) draft.problems.push(missingPhaseProblem(question, answer, draft.phased));
}

/** Finds where each hook's phase is. If the workflow does not have the phase, the user's answer decides. */
export function placePhases(
  workflow: Workflow,
  phased: PhasedFlow,
  hooks: SelectedPluginHook[],
  rules: FollowRule[],
  options: InjectOptions,
): PhasePlacement {
  const request = { original: workflow, hooks, rules, options };
  const draft: PlacementDraft = { workflow, phased, questions: [], problems: [], chosenSteps: new Map() };
  for (const [phase, phaseHooks] of groupBy(hooks, (hook) => hook.phase)) {
    const keys = phaseHooks.map(({ key }) => key);
    if (!draft.phased.phases.has(phase)) placeMissingPhase(draft, request, phase, keys);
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
  phased: PhasedFlow,
): Problem {
  const names = steps.slice(0, MAX_STEPS_NAMED).map(({ name }) => name);
  const canFinish = canFinishWithout(phased.graph, NO_STEPS);
  const details = { phase, steps: names, canFinish };
  if (answer === undefined) return finding('PHASE_MISSING', { ...details, hooks });
  const isStepThatRuns = findStep(phased.steps, answer) !== undefined;
  return finding('PHASE_STEP_INVALID', { ...details, step: answer, runs: isStepThatRuns });
}
