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

export interface Placed {
  /** The workflow, including the phases that were added. */
  workflow: Workflow;
  phased: PhasedFlow;
  questions: PhaseQuestion[];
  /** One for each question that has no usable answer. */
  problems: Problem[];
  /** The steps or groups that a phase's hooks follow. */
  anchorsOf(phase: string): string[];
}

/** The phases and the known steps of the hooks that must run on one side of a missing phase. */
interface Neighbours {
  phases: string[];
  anchors: string[];
}

/** The hooks that a required rule puts before ('earlier') or after ('later') one of the hooks in `keys`. */
function keysOnSide(side: 'earlier' | 'later', keys: string[], rules: FollowRule[]): Set<string> {
  const ownSide = side === 'earlier' ? 'later' : 'earlier';
  const applying = rules.filter((rule) => rule.required && keys.includes(rule[ownSide]));
  return new Set(applying.map((rule) => rule[side]));
}

/**
 * The steps that come after the earlier hooks and before the later ones. `anchors` are the steps that those hooks
 * follow, and a side that has none sets no limit.
 */
function stepsBetween(phased: PhasedFlow, earlier: Neighbours, later: Neighbours): WorkflowNode[] {
  const limits: Set<string>[] = [];
  if (earlier.anchors.length > 0) limits.push(reachOf(phased, earlier.anchors, 'after'));
  if (later.anchors.length > 0) limits.push(reachOf(phased, later.anchors, 'before'));
  return phased.steps.filter(({ id }) => limits.every((allowed) => allowed.has(id)));
}

/** The ids of the steps in the neighbours' phases, and of the steps that their hooks follow. */
function stepIdsOf({ flow, phases }: PhasedFlow, neighbours: Neighbours): Set<string> {
  const inPhases = neighbours.phases.flatMap((phase) => phases.get(phase) ?? []).map(({ id }) => id);
  const atAnchors = neighbours.anchors.flatMap((id) => coveredNodeIds(flow, id));
  return new Set([...inPhases, ...atAnchors]);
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
interface PlacementDraft extends Omit<Placed, 'anchorsOf'> {
  /** By missing phase: the id of the step that the user chose for its hooks. */
  chosenSteps: Map<string, string>;
}

function anchorsOf({ phased, chosenSteps }: PlacementDraft, phase: string): string[] {
  const chosenStep = chosenSteps.get(phase);
  return chosenStep === undefined ? endsOfPhase(phased, phase) : [chosenStep];
}

/** Finds where the hooks `keys` are, whether they are new or already in the workflow. */
function locateHooks(draft: PlacementDraft, { original, hooks }: PlacementRequest, keys: Set<string>): Neighbours {
  const phases = hooks.filter(({ key }) => keys.has(key)).map(({ phase }) => phase);
  const newAnchors = phases.flatMap((phase) => anchorsOf(draft, phase));
  const present = (original.mcpHooks ?? []).filter(({ origin }) => origin && keys.has(pluginHookKey(origin)));
  const presentAnchors = present.flatMap(({ when }) => when.nodeId ?? []);
  return { phases, anchors: [...newAnchors, ...presentAnchors] };
}

/** Gives the hooks `keys` the step that the user chose, or adds their phase, and records the question for the review. */
function placeMissingPhase(draft: PlacementDraft, request: PlacementRequest, phase: string, keys: string[]): void {
  const { original, rules, options } = request;
  const earlier = locateHooks(draft, request, keysOnSide('earlier', keys, rules));
  const later = locateHooks(draft, request, keysOnSide('later', keys, rules));
  // The user may choose only among the workflow's own steps, and not one that was just added for another phase.
  const allowedSteps = stepsBetween(draft.phased, earlier, later).filter(({ id }) => nodesById(original).has(id));

  const answer = choiceFor(options.steps, phase);
  const chosenStep = findStep(allowedSteps, answer ?? earlierAnswer(original, phase));
  if (chosenStep) draft.chosenSteps.set(phase, chosenStep.id);
  if (answer === undefined) {
    // The answer of an earlier injection still fits, so the user is not asked again.
    if (chosenStep) return;
    if (shouldAddPhase(options, phase)) {
      draft.workflow = addPhase(draft.workflow, draft.phased, phase, stepIdsOf(draft.phased, later));
      draft.phased = phasedFlowOf(draft.workflow);
    }
  }

  const choices = allowedSteps.map((node) => ({ id: node.id, name: node.name, title: titleOf(node) }));
  const question = { phase, hooks: keys, steps: choices, answered: anchorsOf(draft, phase).length > 0 };
  draft.questions.push(question);
  if (!question.answered) draft.problems.push(missingPhaseProblem(question, answer, draft.phased));
}

/** Finds where each hook's phase is. If the workflow does not have the phase, the user's answer decides. */
export function placePhases(
  workflow: Workflow,
  phased: PhasedFlow,
  hooks: SelectedPluginHook[],
  rules: FollowRule[],
  options: InjectOptions,
): Placed {
  const request = { original: workflow, hooks, rules, options };
  const draft: PlacementDraft = { workflow, phased, questions: [], problems: [], chosenSteps: new Map() };
  for (const [phase, phaseHooks] of groupBy(hooks, (hook) => hook.phase)) {
    const keys = phaseHooks.map(({ key }) => key);
    if (!draft.phased.phases.has(phase)) placeMissingPhase(draft, request, phase, keys);
  }
  return { ...draft, anchorsOf: (phase) => anchorsOf(draft, phase) };
}

/** The step that an earlier injection chose for the phase. */
function earlierAnswer({ requiredChecks = [], mcpHooks = [] }: Workflow, phase: string): string | undefined {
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
