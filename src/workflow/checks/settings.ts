import type { Workflow } from '../document.ts';
import { isValidName } from '../names.ts';
import { error, type Problem } from '../problem.ts';
import { isBlank } from '../values.ts';

export function* checkSettings({ name, inputs = [] }: Workflow): Iterable<Problem> {
  if (isBlank(name)) yield error('WORKFLOW_NAME_EMPTY', 'The workflow has no name. Give it one in its settings.');
  const seen = new Set<string>();
  for (const input of inputs) {
    if (!isValidName(input.name)) {
      yield error('INPUT_NAME_INVALID', `"${input.name}" cannot name an input. Use letters, digits, _ and -.`);
    } else if (seen.has(input.name)) {
      yield error('INPUT_NAME_DUPLICATE', `Two inputs are named "${input.name}". Rename one.`);
    }
    seen.add(input.name);
  }
}
