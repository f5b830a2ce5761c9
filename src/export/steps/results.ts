import { commandOf, outputsOf, startsAgent, type WorkflowNode } from '../../workflow/node.ts';
import { type Block, code, type Inline, json, list, paragraph, text } from '../markdown/tree.ts';

/** The fields that a step's result must have. */
export function resultBlocks(node: WorkflowNode): Block[] {
  const fields = outputsOf(node).map(({ name, type, choices = [], description }): Inline[] => [
    code(name),
    ` (${type}`,
    ...(choices.length > 0 ? [type === 'list' ? ', each one of ' : ', one of ', json(choices)] : []),
    ')',
    ...(description?.trim() ? [': ', text(description)] : []),
  ]);
  if (fields.length === 0) return [];
  const lead = commandOf(node) ? 'It fails unless it prints' : startsAgent(node) ? 'Have it return' : 'The result is';
  return [paragraph(`${lead} a JSON object with these fields:`), ...list(fields)];
}
