import { commandOf, outputsOf, startsAgent, type WorkflowNode } from '../../workflow/node.ts';
import { type Block, code, type Inline, json, list, paragraph, text } from '../markdown/tree.ts';
import { RESULT, say, VALUES, words } from '../wording.ts';

/** The fields that a step's result must have. */
export function resultBlocks(node: WorkflowNode): Block[] {
  const fields = outputsOf(node).map(({ name, type, choices = [], description }): Inline[] => [
    ...say(RESULT.field, code(name), [
      type,
      ...(choices.length > 0 ? say(type === 'list' ? RESULT.eachOneOf : RESULT.oneOf, json(choices)) : []),
    ]),
    ...(description?.trim() ? say(VALUES.meaning, text(description)) : []),
  ]);
  if (fields.length === 0) return [];
  let lead = 'The result is';
  if (commandOf(node)) lead = 'It fails unless it prints';
  else if (startsAgent(node)) lead = 'Have it return';
  return [paragraph(words(RESULT.fields, lead)), ...list(fields)];
}
