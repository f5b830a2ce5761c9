import type { McpAction } from '../workflow/mcp/action.ts';
import { argumentsSchema, memberSchema, type Schema, shapesOf } from '../workflow/mcp/arguments/shapes.ts';
import { matchShape, placeName, TYPE_NOUNS, typesOfShape } from '../workflow/mcp/arguments/values.ts';
import { inputSchemaOf } from '../workflow/mcp/tools.ts';
import { mapJsonText } from '../workflow/values.ts';
import { replaceVariables, wholeVariable, withType } from '../workflow/variables.ts';
import { type Block, code, type Inline, list, paragraph } from './markdown/tree.ts';
import { MCP, say } from './wording.ts';

/**
 * A detailed action's arguments as JSON. Variables lose their types, so `{{inputs.n:number}}` becomes `{{inputs.n}}`.
 */
export function argumentsJson({ parameterValues = {} }: McpAction): Block {
  const withoutTypes = (text: string): string => replaceVariables(text, (variable) => withType(variable, undefined));
  return { type: 'json', value: mapJsonText(parameterValues, withoutTypes) };
}

/** A detailed action's arguments. A placeholder is always in quotes, so its type is stated below the JSON. */
export function argumentBlocks(action: McpAction): Block[] {
  const root = inputSchemaOf(action);
  const values = action.parameterValues ?? {};

  /** One note for each placeholder in `value` whose type has to be stated. */
  function notesOn(value: unknown, schema: unknown, path: string[]): Inline[][] {
    const shapes = shapesOf(schema, root);
    if (typeof value === 'object' && value !== null) {
      const matchingSchema = matchShape(shapes, value, root)?.schema ?? {};
      return notesOnMembers(value, matchingSchema, path);
    }
    const variable = wholeVariable(value);
    const acceptsAnyType = shapes.some((shape) => shape.kind === 'json' && typesOfShape(shape).length === 0);
    let type = variable?.type;
    // The schema gives the agent no type here. An input is text unless its variable names another type.
    if (acceptsAnyType && variable?.scope === 'inputs') type ??= 'string';
    return type ? [say(MCP.type, code(placeName(path)), TYPE_NOUNS[type])] : [];
  }

  function notesOnMembers(value: object, schema: Schema, path: string[]): Inline[][] {
    return Object.entries(value).flatMap(([key, member], index) =>
      notesOn(member, memberSchema(schema, Array.isArray(value) ? index : key), [...path, key]),
    );
  }

  const notes = notesOnMembers(values, argumentsSchema(root), []);
  return [argumentsJson(action), ...(notes.length > 0 ? [paragraph(MCP.types), ...list(notes)] : [])];
}
