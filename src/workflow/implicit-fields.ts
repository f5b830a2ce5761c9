// Fields that say how a step went. They are not part of its result: Runsheet works them out.
import { canFail, loopOf, multipleChoiceOf, resultFieldsOf, type WorkflowNode } from './node.ts';
import { CHOSEN, FAILED_ITEMS, OUTCOME, OUTCOMES, type ResultField, SUCCEEDED_ITEMS } from './results.ts';

export type ImplicitFieldName = typeof CHOSEN | typeof OUTCOME | typeof FAILED_ITEMS | typeof SUCCEEDED_ITEMS;
type ImplicitField = ResultField & { name: ImplicitFieldName };

/**
 * The fields that Runsheet works out for a step without their being declared, such as its outcome. A field that the
 * author has declared hides an implicit one of the same name.
 */
export function implicitFieldsOf(node: WorkflowNode): ImplicitField[] {
  const fields: ImplicitField[] = [];
  const choices = multipleChoiceOf(node);
  if (choices) fields.push({ name: CHOSEN, type: 'list', choices, description: 'The options that the user chose' });
  if (canFail(node)) {
    fields.push({ name: OUTCOME, type: 'string', choices: [...OUTCOMES], description: OUTCOMES.join(', ') });
  }
  if (loopOf(node)) {
    fields.push(
      { name: FAILED_ITEMS, type: 'list', description: 'The items for which a step failed' },
      { name: SUCCEEDED_ITEMS, type: 'list', description: 'The items for which no step failed' },
    );
  }
  return fields.filter((field) => !resultFieldsOf(node).some(({ name }) => name === field.name));
}

export const implicitFieldOf = (node: WorkflowNode, name: string | undefined): ImplicitField | undefined =>
  implicitFieldsOf(node).find((field) => field.name === name);
