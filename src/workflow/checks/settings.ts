import type { Workflow } from '../document.ts';
import { isValidName } from '../names.ts';
import { finding, type Problem } from '../problem.ts';
import { isBlank } from '../values.ts';

export function* checkSettings({ name, inputs = [] }: Workflow): Iterable<Problem> {
  if (isBlank(name)) yield finding('WORKFLOW_NAME_EMPTY');
  const seen = new Set<string>();
  for (const input of inputs) {
    if (!isValidName(input.name)) {
      yield finding('INPUT_NAME_INVALID', { name: input.name });
    } else if (seen.has(input.name)) {
      yield finding('INPUT_NAME_DUPLICATE', { name: input.name });
    }
    seen.add(input.name);
  }
}
