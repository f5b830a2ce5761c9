import type { FlowId, Workflow } from '../../../workflow/document.ts';
import { type TextField, textFieldsOf } from '../../../workflow/edits/text.ts';
import { casesOf, choicesOf, type WorkflowNode } from '../../../workflow/node.ts';

/**
 * The text fields that the outline shows. It leaves out rules, which are built from menus, and the empty condition of
 * an "otherwise" branch, unless the user is editing that field (`editedPath`).
 */
export function proseOf(node: WorkflowNode, editedPath?: string): TextField[] {
  const cases = casesOf(node);
  return textFieldsOf(node).filter(({ path, text }) => {
    if (path.join() === 'label' || path.includes('rule')) return false;
    if (text !== '' || path.at(-1) !== 'condition' || path.join() === editedPath) return true;
    return cases.some((one) => one === choicesOf(node)[Number(path[1])]);
  });
}

export const subFlowName = ({ subAgentFlows }: Workflow, flowId: FlowId): string | undefined =>
  subAgentFlows?.find(({ id }) => id === flowId)?.name;

/** What to call a text, from the name of its key: `evaluationTarget` is "Evaluation target". */
export function labelOf(node: WorkflowNode, { path }: TextField): string {
  const key = path.includes('rule') ? 'rule' : (path.at(-1) ?? '');
  if (path.join() === 'label') return 'Title';
  const isNamedByAuthor = path[0] === 'parameterValues' || path[0] === 'env' || path[0] === 'inputs';
  if (isNamedByAuthor) return path.slice(1).join('.');
  const words = key.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  const choice = choicesOf(node)[Number(path[1])];
  return choice ? `${choice.label}: ${words}` : words.charAt(0).toUpperCase() + words.slice(1);
}
