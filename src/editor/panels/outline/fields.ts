import type { TextField } from '../../../workflow/edits/text.ts';
import { choicesOf, type WorkflowNode } from '../../../workflow/node.ts';

/** What to call a text, from the name of its key: `evaluationTarget` is "Evaluation target". */
export function labelOf(node: WorkflowNode, { path }: TextField): string {
  const key = path.at(-1) ?? '';
  if (path.join() === 'label') return 'Title';
  const isNamedByAuthor = path[0] === 'parameterValues' || path[0] === 'env';
  if (isNamedByAuthor) return path.slice(1).join('.');
  const words = key.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  const choice = choicesOf(node)[Number(path[1])];
  return choice ? `${choice.label}: ${words}` : words.charAt(0).toUpperCase() + words.slice(1);
}
