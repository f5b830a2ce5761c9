import { useMemo, useState } from 'react';
import { defaultOf, type Workflow } from '../../../workflow/document.ts';
import { messageOf } from '../../../workflow/errors.ts';
import { allFlows } from '../../../workflow/flows.ts';
import { asText, fillArguments } from '../../../workflow/mcp/arguments/fill.ts';
import type { Schema } from '../../../workflow/mcp/arguments/shapes.ts';
import { parseJson } from '../../../workflow/mcp/arguments/values.ts';
import { stringsIn } from '../../../workflow/mcp/server-text.ts';
import { outputsOf } from '../../../workflow/node.ts';
import { keepingDigits } from '../../../workflow/numbers.ts';
import { type Rule, textsOfRule } from '../../../workflow/rules.ts';
import { findVariables, type Variable } from '../../../workflow/variables.ts';
import { currentWorkflow } from '../../store/document.ts';

/** What the user has typed, by the variable's path. */
type TypedSamples = ReadonlyMap<string, string>;

/** The next dialog starts with these. They last as long as the page, and are never saved. */
let rememberedSamples: TypedSamples = new Map();

/** The default of the input that the variable names. It is empty text if there is none. */
function defaultValueOf({ inputs }: Workflow, { scope, name }: Variable): unknown {
  const input = scope === 'inputs' ? inputs?.find((one) => one.name === name) : undefined;
  if (!input) return '';
  return defaultOf(input) ?? '';
}

/** Whether the variable's value in a run is not plain text, so that its sample must be parsed as JSON. */
function holdsJson(workflow: Workflow, { scope, name, field, path }: Variable): boolean {
  // Apart from the results of steps, only a hook's `tool.input` and `tool.output` are read as JSON.
  if (scope !== 'steps') return /^tool\.(?:in|out)put$/.test(path);
  const step = allFlows(workflow)
    .flatMap(({ flow }) => flow.nodes)
    .find((node) => node.name === name);
  const outputs = step ? outputsOf(step) : [];
  // The whole result of a step with fields is an object.
  if (field === undefined) return outputs.length > 0;
  return outputs.some((output) => output.name === field && output.type !== 'string');
}

/** Text that is not valid JSON stays text, and so does a number that would be rounded. */
function parseSample(text: string): unknown {
  return parseJson(keepingDigits(text), text);
}

/** The variables of a rule, without `{{result}}` and its fields, which come from the call itself. */
function variablesOfRule(rule: Rule | undefined): Variable[] {
  const isResultOfCall = ({ path }: Variable): boolean => /^result(?:\.|$)/.test(path);
  const variables = textsOfRule(rule).flatMap(findVariables);
  return variables.filter((variable) => !isResultOfCall(variable));
}

/** One field for each path, with the typed sample or else the default. */
function sampleFields(workflow: Workflow, variables: Variable[], typed: TypedSamples): Samples['fields'] {
  const textOf = (variable: Variable): string => typed.get(variable.path) ?? asText(defaultValueOf(workflow, variable));
  const textsByPath = new Map(variables.map((variable) => [variable.path, textOf(variable)]));
  return Array.from(textsByPath, ([path, text]) => ({ path, text }));
}

/** Asks for the first sample that is required and not given. Returns undefined if there is none. */
function missingSampleMessage(workflow: Workflow, variables: Variable[], typed: TypedSamples): string | undefined {
  // A field that the user has emptied on purpose counts as given.
  const isGiven = (variable: Variable): boolean =>
    typed.has(variable.path) || defaultValueOf(workflow, variable) !== '';
  const missing = variables.find((variable) => !variable.optional && !isGiven(variable));
  return missing && `Give a sample for {{${missing.path}}}.`;
}

export interface Samples {
  /** One for each variable whose value is not known. */
  fields: { path: string; text: string }[];
  set(path: string, text: string): void;
  /** The arguments as a run would send them. */
  filled: Schema;
  /** The values that the rule uses besides the result, by path. */
  ruleValues: Schema;
  /** Why the arguments cannot be sent yet. */
  obstacle?: string;
}

/** Fills in the variables of `args`: from `known` if it has them, and otherwise from what the user types. */
export function useSamples(schema: Schema, args: Schema, known: ReadonlyMap<string, unknown>, rule?: Rule): Samples {
  const [typed, setTyped] = useState(rememberedSamples);
  return useMemo(() => {
    const workflow = currentWorkflow();

    /** The variable's known value, or else its typed sample, or else its default. */
    function lookup(variable: Variable): unknown {
      const value = known.get(variable.path) ?? typed.get(variable.path);
      if (value === undefined) return defaultValueOf(workflow, variable);
      const isJsonText = typeof value === 'string' && holdsJson(workflow, variable);
      return isJsonText ? parseSample(value) : value;
    }

    function set(path: string, text: string): void {
      rememberedSamples = new Map(typed).set(path, text);
      setTyped(rememberedSamples);
    }

    const usedByArguments = stringsIn(args).flatMap(findVariables);
    const usedByRule = variablesOfRule(rule);
    const withoutKnownValue = [...usedByArguments, ...usedByRule].filter(({ path }) => !known.has(path));
    const fields = sampleFields(workflow, withoutKnownValue, typed);
    const obstacle = missingSampleMessage(workflow, withoutKnownValue, typed);
    const ruleValues = Object.fromEntries(usedByRule.map((variable) => [variable.path, lookup(variable)]));
    try {
      return { fields, set, ruleValues, obstacle, filled: fillArguments(args, lookup, schema) };
    } catch (error) {
      return { fields, set, ruleValues, obstacle: obstacle ?? messageOf(error), filled: args };
    }
  }, [schema, args, known, rule, typed]);
}
