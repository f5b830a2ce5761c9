import type { Workflow } from '../../workflow/document.ts';
import { jumpsFrom, type Plan, type PlannedStep } from '../plan.ts';

/**
 * The order in which an opened skill's steps are written, the start first. A step comes after all that lead to it. Where
 * branches leave a choice, an added step comes as early as it can, and the author's steps keep their order.
 */
export function writingOrder({ nodes }: Workflow, { steps }: Plan): PlannedStep[] {
  const positions = new Map(nodes.map((node, index) => [node.id, index]));

  function rankOf(step: PlannedStep): number {
    if (step.node.verbatim) return positions.get(step.node.id) ?? 0;
    const rankBeforeAuthorsSteps = step.number - steps.length;
    const rankAfterAuthorsSteps = nodes.length + step.number;
    // An added step that ends its path comes late, so that it does not separate two steps that follow each other.
    return step.exits.size === 0 ? rankAfterAuthorsSteps : rankBeforeAuthorsSteps;
  }

  return sortTopologically(steps, rankOf);
}

/** Puts each step after all that lead to it. Among the steps that are ready, the one with the lowest rank is next. */
function sortTopologically(steps: PlannedStep[], rankOf: (step: PlannedStep) => number): PlannedStep[] {
  const pendingJumpCounts = countJumpsInto(steps);
  const order: PlannedStep[] = [];
  const ready = steps.slice(0, 1);
  for (let step = ready.pop(); step; step = ready.pop()) {
    order.push(step);
    for (const next of stepsAfter(step, steps)) {
      const stillPending = (pendingJumpCounts.get(next) ?? 0) - 1;
      pendingJumpCounts.set(next, stillPending);
      if (stillPending === 0) ready.push(next);
    }
    // The lowest rank goes last, where `pop` takes it.
    ready.sort((a, b) => rankOf(b) - rankOf(a));
  }
  return order;
}

/** How many forward jumps lead to each step. */
function countJumpsInto(steps: PlannedStep[]): Map<PlannedStep, number> {
  const counts = new Map<PlannedStep, number>();
  for (const next of steps.flatMap((step) => stepsAfter(step, steps))) counts.set(next, (counts.get(next) ?? 0) + 1);
  return counts;
}

/** The steps that a step leads to, other than by looping back. */
function stepsAfter(step: PlannedStep, steps: PlannedStep[]): PlannedStep[] {
  const forwardJumps = jumpsFrom(step).filter(({ goesBack }) => !goesBack);
  return forwardJumps.flatMap(({ to }) => steps[to] ?? []);
}
