import { holdsAction, titleOf, type WorkflowNode } from '../../workflow/node.ts';

const TIMESTAMP = /(?<=.)[-_]\d{12,}$/;

/** Older files name a step after the moment it was made, such as `mcp-1775007205350`. */
export function cardTitle(node: WorkflowNode): string {
  const title = titleOf(node);
  if (!TIMESTAMP.test(title)) return title;
  return (holdsAction(node) && node.data.toolName) || title.replace(TIMESTAMP, '');
}
