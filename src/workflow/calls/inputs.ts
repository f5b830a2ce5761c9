// Puts the texts that a call gives in place of the called workflow's `{{inputs.NAME}}`.
import { isSecretName } from '../../secrets/names.ts';
import { defaultOf, type Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import type { WorkflowCall } from '../kinds/workflow-call.ts';
import type { McpAction } from '../mcp/action.ts';
import { asText, fillArguments } from '../mcp/arguments/fill.ts';
import { inputSchemaOf } from '../mcp/tools.ts';
import { isBlank, mapJsonText, mapStrings, textsVisitedBy } from '../values.ts';
import {
  asPlainText,
  findVariables,
  replaceVariables,
  type Variable,
  wholeVariable,
  withPath,
  withPlainBraces,
} from '../variables.ts';

/** By the input's name: the call's text, or else the default. An input with neither is absent. */
export type InputTexts = Map<string, string>;

/** The text for each input of `callee`: the call's own, or if that is blank, the default with its braces escaped. */
export function inputTextsOf({ inputs = {} }: WorkflowCall, callee: Workflow): InputTexts {
  const given = new Map(Object.entries(inputs));
  const texts: InputTexts = new Map();
  for (const input of callee.inputs ?? []) {
    const text = given.get(input.name) ?? '';
    const fallback = defaultOf(input);
    if (!isBlank(text)) texts.set(input.name, text);
    else if (fallback !== undefined) texts.set(input.name, asPlainText(asText(fallback)));
  }
  return texts;
}

/** Of a call's inputs or a workflow's results, those that pass a variable under a secret's name. Undefined if none do. */
export function secretTextsOf(texts: Record<string, string> = {}): Record<string, string> | undefined {
  const secret = Object.entries(texts).filter(([name, text]) => isSecretName(name) && findVariables(text).length > 0);
  return secret.length > 0 ? Object.fromEntries(secret) : undefined;
}

/**
 * The caller's text that replaces one use of an input. If that use is optional, the variables in the text become
 * optional too. The use's type describes the whole value, so it is passed on only if the text is a single variable.
 */
export function textForInput(use: Variable, texts: InputTexts): string {
  const text = texts.get(use.name) ?? '';
  const isOneVariable = wholeVariable(text) !== undefined;
  return replaceVariables(text, (variable) => {
    // Any other variable, such as `{{files.NAME}}`, is left as it is, because it cannot be made optional.
    if (variable.scope !== 'inputs' && variable.scope !== 'steps') return variable.raw;
    const type = isOneVariable && use.type ? use.type : variable.type;
    return withPath({ optional: use.optional || variable.optional, type }, variable.path);
  });
}

/**
 * Fills in those arguments of a called workflow's tool for which the caller gives constants. If it passes `5` for
 * `count`, `{{inputs.count}}` becomes the number 5. Only replacing the text would leave "5", which no run converts.
 */
export function withFixedArguments<Action extends McpAction>(action: Action, texts: InputTexts): Action {
  if (!action.parameterValues) return action;
  const textOf = ({ name }: Variable): string => texts.get(name) ?? '';
  const isFixedInput = (variable: Variable): boolean =>
    variable.scope === 'inputs' && findVariables(textOf(variable)).length === 0;
  // The conversion needs the real text, with its escaped braces as plain braces.
  const valueOfInput = (variable: Variable): string => withPlainBraces(textOf(variable));

  /** Returns the argument's new entry, or none if filling it in leaves the argument out. */
  function fillEntry([key, value]: [string, unknown]): [string, unknown][] {
    const variables = textsVisitedBy((visit) => mapJsonText(value, visit)).flatMap(findVariables);
    if (variables.length === 0 || !variables.every(isFixedInput)) return [[key, value]];
    try {
      const converted = fillArguments({ [key]: value }, valueOfInput, inputSchemaOf(action));
      // The value goes back into a workflow, where its braces must not be read as variables.
      return Object.entries(mapStrings(converted, asPlainText));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      // A text that does not fit the type stays text, and the tool then says what is wrong with it.
      return [[key, value]];
    }
  }
  const entries = Object.entries(action.parameterValues).flatMap(fillEntry);
  return { ...action, parameterValues: Object.fromEntries(entries) };
}
