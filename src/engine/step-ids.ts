// A gate is the same gate after a step that it refers to has been renamed. So its settings are compared by step id.
import { mapJsonText } from '../workflow/values.ts';
import { fillVariables, type Variable } from '../workflow/variables.ts';
import type { RunPlan } from './plan.ts';

const stepIdIndexes = new WeakMap<RunPlan, Map<string, string>>();

function stepIdOf(plan: RunPlan, stepName: string): string | undefined {
  let ids = stepIdIndexes.get(plan);
  if (!ids) {
    ids = new Map(plan.steps.map(({ id, name }) => [name, id]));
    stepIdIndexes.set(plan, ids);
  }
  return ids.get(stepName);
}

/** Replaces each variable that names a step with a text that has the step's id. The result is only for comparing. */
export function withStepIds<Settings>(plan: RunPlan, settings: Settings): Settings {
  function withStepId({ scope, name, field, optional, raw }: Variable): string {
    return scope === 'steps' ? JSON.stringify([stepIdOf(plan, name), field, optional]) : raw;
  }
  return mapJsonText(settings, (text) => (text.includes('{{') ? fillVariables(text, withStepId) : text));
}
