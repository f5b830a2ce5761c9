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

/** The steps that come after the earlier hooks and before the later ones. */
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

/** Finds where each hook's phase is. If the workflow does not have the phase, the user's answer decides. */
export function placePhases(
  original: Workflow,
  originalPhased: PhasedFlow,
  hooks: SelectedPluginHook[],
  rules: FollowRule[],
  options: InjectOptions,
): Placed {
  let workflow = original;
  let phased = originalPhased;
  const chosen = new Map<string, string>();
  const questions: PhaseQuestion[] = [];
  const problems: Problem[] = [];

  function anchorsOf(phase: string): string[] {
    const step = chosen.get(phase);
    return step === undefined ? endsOfPhase(phased, phase) : [step];
  }

  /**
   * Finds where the hooks are that must run before or after `keys`, whether they are new or already in the workflow.
   */
  function neighbours(side: 'earlier' | 'later', keys: string[]): Neighbours {
    const others = keysOnSide(side, keys, rules);
    const phases = hooks.filter(({ key }) => others.has(key)).map(({ phase }) => phase);
    const present = original.mcpHooks?.filter(({ origin }) => origin && others.has(pluginHookKey(origin))) ?? [];
    const presentAnchors = present.flatMap(({ when }) => when.nodeId ?? []);
    return { phases, anchors: [...phases.flatMap(anchorsOf), ...presentAnchors] };
  }

  function placeMissingPhase(phase: string, keys: string[]): void {
    const earlier = neighbours('earlier', keys);
    const later = neighbours('later', keys);
    // The user may choose only among the workflow's own steps, and not one that was just added for another phase.
    const steps = stepsBetween(phased, earlier, later).filter(({ id }) => nodesById(original).has(id));
    const answer = choiceFor(options.steps, phase);
    const step = findStep(steps, answer ?? earlierAnswer(original, phase));
    if (step) chosen.set(phase, step.id);
    // The answer of an earlier injection still fits, so the user is not asked again.
    if (step && answer === undefined) return;
    if (answer === undefined && shouldAddPhase(options, phase)) {
      workflow = addPhase(workflow, phased, phase, stepIdsOf(phased, later));
      phased = phasedFlowOf(workflow);
    }
    const choices = steps.map((node) => ({ id: node.id, name: node.name, title: titleOf(node) }));
    const question = { phase, hooks: keys, steps: choices, answered: anchorsOf(phase).length > 0 };
    questions.push(question);
    if (!question.answered) problems.push(unanswered(question, answer, phased));
  }

  for (const [phase, phaseHooks] of groupBy(hooks, (hook) => hook.phase)) {
    const keys = phaseHooks.map(({ key }) => key);
    if (!phased.phases.has(phase)) placeMissingPhase(phase, keys);
  }
  return { workflow, phased, questions, problems, anchorsOf };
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
function unanswered({ phase, hooks, steps }: PhaseQuestion, answer: string | undefined, phased: PhasedFlow): Problem {
  const names = steps.slice(0, MAX_STEPS_NAMED).map(({ name }) => name);
  const choice = { phase, steps: names, canFinish: canFinishWithout(phased.graph, new Set()) };
  if (answer === undefined) return finding('PHASE_MISSING', { ...choice, hooks });
  return finding('PHASE_STEP_INVALID', { ...choice, step: answer, runs: findStep(phased.steps, answer) !== undefined });
}
