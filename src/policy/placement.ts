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

  /** The phases and known steps of the hooks that must run earlier or later than `keys`. */
  function neighbours(keys: string[], side: 'earlier' | 'later'): { phases: string[]; anchors: string[] } {
    const own = side === 'earlier' ? 'later' : 'earlier';
    const others = new Set(rules.filter((rule) => rule.required && keys.includes(rule[own])).map((rule) => rule[side]));
    const phases = hooks.filter(({ key }) => others.has(key)).map(({ phase }) => phase);
    const present = original.mcpHooks?.filter(({ origin }) => origin && others.has(pluginHookKey(origin))) ?? [];
    return { phases, anchors: [...phases.flatMap(anchorsOf), ...present.flatMap(({ when }) => when.nodeId ?? [])] };
  }

  for (const [phase, own] of groupBy(hooks, (hook) => hook.phase)) {
    if (phased.phases.has(phase)) continue;
    const keys = own.map(({ key }) => key);
    const earlier = neighbours(keys, 'earlier');
    const later = neighbours(keys, 'later');
    const allowedSets: Set<string>[] = [];
    if (earlier.anchors.length > 0) allowedSets.push(reachOf(phased, earlier.anchors, 'after'));
    if (later.anchors.length > 0) allowedSets.push(reachOf(phased, later.anchors, 'before'));
    const steps = phased.steps.filter(
      ({ id }) => nodesById(original).has(id) && allowedSets.every((allowed) => allowed.has(id)),
    );
    const answer = choiceFor(options.steps, phase);
    const step = findStep(steps, answer ?? earlierAnswer(original, phase));
    if (step) chosen.set(phase, step.id);
    if (step && answer === undefined) continue;
    if (answer === undefined && (options.addPhases === true || options.addPhases?.includes(phase))) {
      const laterSteps = [
        ...later.phases.flatMap((other) => phased.phases.get(other) ?? []).map(({ id }) => id),
        ...later.anchors.flatMap((id) => coveredNodeIds(workflow, id)),
      ];
      workflow = addPhase(workflow, phased, phase, new Set(laterSteps));
      phased = phasedFlowOf(workflow);
    }
    const choices = steps.map((node) => ({ id: node.id, name: node.name, title: titleOf(node) }));
    const question = { phase, hooks: keys, steps: choices, answered: anchorsOf(phase).length > 0 };
    questions.push(question);
    if (!question.answered) problems.push(unanswered(question, answer, phased));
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

function unanswered({ phase, hooks, steps }: PhaseQuestion, answer: string | undefined, phased: PhasedFlow): Problem {
  const names = steps.slice(0, MAX_STEPS_NAMED).map(({ name }) => name);
  const choice = { phase, steps: names, canFinish: canFinishWithout(phased.graph, new Set()) };
  if (answer === undefined) return finding('PHASE_MISSING', { ...choice, hooks });
  return finding('PHASE_STEP_INVALID', { ...choice, step: answer, runs: findStep(phased.steps, answer) !== undefined });
}
