import { holdsAction, onlyIfOf, titleOf, type WorkflowNode } from '../../workflow/node.ts';
import { onlyIfInWords } from '../../workflow/only-if.ts';
import { replaceVariables } from '../../workflow/variables.ts';

const TIMESTAMP = /(?<=.)[-_]\d{12,}$/;

/** Older files name a step after the moment it was made, such as `mcp-1775007205350`. */
export function cardTitle(node: WorkflowNode): string {
  const title = titleOf(node);
  if (!TIMESTAMP.test(title)) return title;
  return (holdsAction(node) && node.data.toolName) || title.replace(TIMESTAMP, '');
}

/** Says when a step runs. A card is narrow, so variables lose their braces. */
export function onlyIfCaption(node: WorkflowNode): string | undefined {
  const onlyIf = onlyIfOf(node);
  if (!onlyIf) return undefined;
  return replaceVariables(onlyIfInWords(onlyIf), ({ path }) => path.replace(/^steps\./, '')) || '…';
}
