import { defaultOf, type Workflow, type WorkflowInput } from '../workflow/document.ts';
import { declaredVariablesOf, holdsAction, textsOf } from '../workflow/node.ts';
import { isRecord } from '../workflow/values.ts';
import { findVariables, type Variable } from '../workflow/variables.ts';
import { usesArguments } from './markdown/preprocessing.ts';
import { authorPrompt, type Block, code, heading, type Inline, json, list, paragraph, text } from './markdown/tree.ts';
import type { Plan } from './plan.ts';
import type { Target } from './targets.ts';

const ARGUMENTS = '$ARGUMENTS';
const written = ({ path }: Variable): string => `{{${path}}}`;

export const textsOfPlan = ({ steps }: Plan): string[] => steps.flatMap(({ node }) => textsOf(node));

/** The distinct placeholders in some texts. */
export function placeholdersIn(texts: string[]): string[] {
  const variables = new Set(texts.flatMap(findVariables).map(written));
  return [...variables, ...(texts.some(usesArguments) ? [ARGUMENTS] : [])];
}

function inputItem(input: WorkflowInput): Inline[] {
  const { name, description, required } = input;
  const fallback = defaultOf(input);
  const need = required ? 'required; ask if it is not given' : 'optional';
  return [
    code(`{{inputs.${name}}}`),
    ...(fallback !== undefined ? [' (default ', json(fallback), ')'] : [` (${need})`]),
    ...(description?.trim() ? [': ', text(description)] : []),
  ];
}

/** An older prompt step may say what its free variables mean. */
function declaredMeanings({ steps }: Plan): Map<string, string> {
  const meanings = new Map<string, string>();
  for (const { node } of steps) {
    for (const [name, declared] of Object.entries(declaredVariablesOf(node))) {
      const meaning = isRecord(declared) ? declared.description : declared;
      if (typeof meaning === 'string' && meaning.trim()) meanings.set(name, meaning);
    }
  }
  return meanings;
}

function variableItems(plan: Plan, texts: string[]): Inline[][] {
  const variables = new Map(texts.flatMap(findVariables).map((variable) => [variable.path, variable]));
  const numbers = new Map(plan.steps.map(({ node, number }) => [node.name, number]));
  const meanings = declaredMeanings(plan);
  return [...variables.values()].flatMap((variable) => {
    const name = code(written(variable));
    if (variable.scope === 'inputs') return [];
    if (variable.scope === 'steps') {
      const number = numbers.get(variable.name);
      return [[name, number ? `: the result of step ${number}` : ': no value, because that step never runs']];
    }
    const meaning = meanings.get(variable.name);
    return [[name, ...(meaning ? [' (', text(meaning), ')'] : []), ': find it in the context, or ask the user']];
  });
}

/** Says what each placeholder of a flow stands for. `passesArguments`: some agent is to be told `$ARGUMENTS`. */
export function valueBlocks(workflow: Workflow, plan: Plan, target: Target, passesArguments: boolean): Block[] {
  const texts = textsOfPlan(plan);
  const isMain = plan.flowId === undefined;
  const inputs = (workflow.inputs ?? []).filter(() => isMain);
  const items = [...inputs.map(inputItem), ...variableItems(plan, texts)];
  const isSubstituted = isMain && target.preprocesses;
  if (isSubstituted ? passesArguments : isMain && (passesArguments || texts.some(usesArguments))) {
    items.push([code(ARGUMENTS), ": the user's request"]);
  }
  if (items.length === 0) return [];
  const showsRequest = isSubstituted && (inputs.length > 0 || passesArguments);
  const source = inputs.length > 0 ? " Inputs come from the user's request." : '';
  const typed = plan.steps.some(({ node }) => holdsAction(node) && findVariables(textsOf(node).join()).length > 0)
    ? ' An argument that is only a placeholder takes the type of its parameter.'
    : '';
  return [
    heading(2, 'Values'),
    paragraph(`Replace these placeholders wherever they appear.${source}${typed}`),
    ...list(items),
    ...(showsRequest ? [paragraph("The user's request:"), ...authorPrompt(ARGUMENTS)] : []),
  ];
}
