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

/** Samples last as long as the page, and are never saved. */
let lastSamples: ReadonlyMap<string, string> = new Map();

function defaultValueOf({ inputs }: Workflow, { scope, name }: Variable): unknown {
  const input = scope === 'inputs' ? inputs?.find((one) => one.name === name) : undefined;
  return input && defaultOf(input);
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

const isResultOfCall = ({ path }: Variable): boolean => /^result(?:\.|$)/.test(path);

export interface Samples {
  /** One for each variable whose value is not known. */
  fields: { path: string; text: string }[];
  set(path: string, text: string): void;
  /** The arguments as a run would send them. */
  filled: Schema;
  /** The values that the rule uses besides the result, by path. */
  ruleValues: Schema;
  obstacle?: string;
}

/** Fills the variables in the `written` arguments: from `known` if it has them, and otherwise from what the user types. */
export function useSamples(root: Schema, written: Schema, known: ReadonlyMap<string, unknown>, rule?: Rule): Samples {
  const [samples, setSamples] = useState(lastSamples);
  return useMemo(() => {
    const workflow = currentWorkflow();
    const used = stringsIn(written).flatMap(findVariables);
    const usedByRule = textsOfRule(rule)
      .flatMap(findVariables)
      .filter((one) => !isResultOfCall(one));
    const withoutKnownValue = [...used, ...usedByRule].filter(({ path }) => !known.has(path));

    /** The variable's known value, or else its typed sample, or else its input's default, or else empty text. */
    function lookup(variable: Variable): unknown {
      const value = known.get(variable.path) ?? samples.get(variable.path);
      if (value === undefined) return defaultValueOf(workflow, variable) ?? '';
      const isJsonText = typeof value === 'string' && holdsJson(workflow, variable);
      return isJsonText ? parseJson(keepingDigits(value), value) : value;
    }

    function set(path: string, text: string): void {
      lastSamples = new Map(samples).set(path, text);
      setSamples(lastSamples);
    }

    const texts = new Map(withoutKnownValue.map((one) => [one.path, samples.get(one.path) ?? asText(lookup(one))]));
    const fields = Array.from(texts, ([path, text]) => ({ path, text }));
    // A field that the user has emptied on purpose counts as given.
    const missing = withoutKnownValue.find(({ path, optional }) => !optional && !samples.has(path) && !texts.get(path));
    const obstacle = missing && `Give a sample for {{${missing.path}}}.`;
    const ruleValues = Object.fromEntries(usedByRule.map((one) => [one.path, lookup(one)]));
    try {
      return { fields, set, ruleValues, obstacle, filled: fillArguments(written, lookup, root) };
    } catch (error) {
      return { fields, set, ruleValues, obstacle: obstacle ?? messageOf(error), filled: written };
    }
  }, [root, written, known, rule, samples]);
}
