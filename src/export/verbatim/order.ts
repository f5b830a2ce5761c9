import type { Workflow } from '../../workflow/document.ts';
import type { Plan, PlannedStep } from '../plan.ts';

/**
 * The order in which an opened skill's steps are written, the start first. A step comes after all that lead to it. Where
 * branches leave a choice, an added step comes as early as it can, and the author's steps keep their order.
 */
export function writingOrder({ nodes }: Workflow, { steps }: Plan): PlannedStep[] {
  const positions = new Map(nodes.map((node, index) => [node.id, index]));
  const targetsOf = ({ exits }: PlannedStep): PlannedStep[] =>
    [...exits.values()].flat().flatMap(({ to, loops }) => (loops ? [] : (steps[to] ?? [])));
  /** Among the steps that are ready, the one with the lowest rank is written first. */
  function rankOf(step: PlannedStep): number {
    if (step.node.verbatim) return positions.get(step.node.id) ?? 0;
    const rankBeforeAuthorsSteps = step.number - steps.length;
    const rankAfterAuthorsSteps = nodes.length + step.number;
    // An added step that ends its path comes late, so that it does not separate two steps that follow each other.
    return step.exits.size === 0 ? rankAfterAuthorsSteps : rankBeforeAuthorsSteps;
  }

  const unwrittenSources = new Map<PlannedStep, number>();
  for (const target of steps.flatMap(targetsOf)) unwrittenSources.set(target, (unwrittenSources.get(target) ?? 0) + 1);
  const order: PlannedStep[] = [];
  const ready = steps.slice(0, 1);
  for (let step = ready.pop(); step; step = ready.pop()) {
    order.push(step);
    for (const target of targetsOf(step)) {
      unwrittenSources.set(target, (unwrittenSources.get(target) ?? 0) - 1);
      if (unwrittenSources.get(target) === 0) ready.push(target);
    }
    ready.sort((a, b) => rankOf(b) - rankOf(a));
  }
  return order;
}
