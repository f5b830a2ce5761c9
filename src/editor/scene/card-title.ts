import { holdsAction, onlyIfOf, titleOf, type WorkflowNode } from '../../workflow/node.ts';
import { onlyIfInWords } from '../../workflow/only-if.ts';
import { replaceVariables, type Variable } from '../../workflow/variables.ts';

const TIMESTAMP = /(?<=.)[-_]\d{12,}$/;

/**
 * The title on a step's card. Older files have names such as `mcp-1775007205350`. Such a step shows the name of its
 * tool if it has one, and otherwise its name without the timestamp.
 */
export function cardTitle(node: WorkflowNode): string {
  const title = titleOf(node);
  if (!TIMESTAMP.test(title)) return title;
  if (holdsAction(node) && node.data.toolName) return node.data.toolName;
  return title.replace(TIMESTAMP, '');
}

/** A variable's path as a card shows it, without the `steps.` at its start. */
export const variableCaption = ({ path }: Variable): string => path.replace(/^steps\./, '');

/** Says when a step runs. A card is narrow, so variables lose their braces. */
export function onlyIfCaption(node: WorkflowNode): string | undefined {
  const onlyIf = onlyIfOf(node);
  if (!onlyIf) return undefined;
  // An ellipsis stands for a condition that is still empty.
  return replaceVariables(onlyIfInWords(onlyIf), variableCaption) || '…';
}
