import { commandOf, holdsAction, outputsOf, startsAgent, type WorkflowNode } from '../../workflow/node.ts';
import type { Output } from '../../workflow/results.ts';
import { type Block, code, type Inline, json, list, paragraph, text } from '../markdown/tree.ts';
import { RESULT, say, VALUES, words } from '../wording.ts';

/** Says where a field is in a tool's result, unless its name says so already. */
function sourceOf({ name, path = [name] }: Output): Inline[] {
  if (path.length === 0) return say(RESULT.wholeResult);
  return path.length === 1 && path[0] === name ? [] : say(RESULT.from, code(path.join('.')));
}

function fieldLine(output: Output, isFromTool: boolean): Inline[] {
  const { name, type, choices = [], itemFields = [], description } = output;
  const itemNames = type === 'list' ? itemFields.map((field) => field.name) : [];
  const details: Inline[] = [type];
  if (choices.length > 0) details.push(...say(type === 'list' ? RESULT.eachOneOf : RESULT.oneOf, json(choices)));
  if (itemNames.length > 0) details.push(...say(RESULT.itemFields, json(itemNames)));
  if (isFromTool) details.push(...sourceOf(output));
  const meaning = description?.trim() ? say(VALUES.meaning, text(description)) : [];
  return [...say(RESULT.field, code(name), details), ...meaning];
}

/** The fields that a step's result must have. */
export function resultBlocks(node: WorkflowNode): Block[] {
  const fields = outputsOf(node).map((output) => fieldLine(output, holdsAction(node)));
  if (fields.length === 0) return [];
  let lead = 'The result is';
  if (commandOf(node)) lead = 'It fails unless it prints';
  else if (startsAgent(node)) lead = 'Have it return';
  return [paragraph(words(RESULT.fields, lead)), ...list(fields)];
}
