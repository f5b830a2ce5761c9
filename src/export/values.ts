import { defaultOf, type Workflow, type WorkflowInput } from '../workflow/document.ts';
import { implicitFieldOf } from '../workflow/implicit-fields.ts';
import { storedValueOf } from '../workflow/kinds/prompt.ts';
import {
  commandOf,
  declaredVariablesOf,
  holdsAction,
  isDecision,
  isDirect,
  isPrompt,
  isWorkflowCall,
  loopOf,
  textsOf,
  textsOfWork,
} from '../workflow/node.ts';
import { OUTCOME } from '../workflow/results.ts';
import { groupBy, recordOf } from '../workflow/values.ts';
import { findVariables, type Variable, withPath, withPlainBraces } from '../workflow/variables.ts';
import { whereToFind } from './attachments.ts';
import { usesArguments } from './markdown/preprocessing.ts';
import {
  authorPrompt,
  type Block,
  code,
  codeList,
  heading,
  type Inline,
  json,
  list,
  ofWorkflow,
  paragraph,
  text,
} from './markdown/tree.ts';
import { isNumbered, type Plan, type PlannedStep, stepName } from './plan.ts';
import type { Target } from './targets.ts';
import { HEADINGS, IMPLICIT_FIELDS, say, VALUES, words } from './wording.ts';

const ARGUMENTS = '$ARGUMENTS';
const placeholderOf = (variable: Variable): string => withPath({ optional: variable.optional }, variable.path);

export const textsOfPlan = ({ steps }: Plan): string[] => steps.flatMap(({ node }) => textsOf(node));

/** The distinct placeholders in some texts. */
export function placeholdersIn(texts: string[]): string[] {
  const variables = new Set(texts.flatMap(findVariables).map(placeholderOf));
  return [...variables, ...(texts.some(usesArguments) ? [ARGUMENTS] : [])];
}

function inputItem(input: WorkflowInput): Inline[] {
  const { name, description, required } = input;
  const fallback = defaultOf(input);
  const need = required ? VALUES.required : VALUES.optional;
  return [
    code(`{{inputs.${name}}}`),
    ...(fallback !== undefined ? say(VALUES.default, json(fallback)) : [need]),
    ...(description?.trim() ? say(VALUES.meaning, text(description, ofWorkflow('inputs', name, 'description'))) : []),
  ];
}

/** What an older prompt step says about one of its free variables. */
interface Declaration {
  name: string;
  stepNumber: number;
  value: unknown;
  description: unknown;
}

/** By the variable's name. */
function declarationsOf({ steps }: Plan): Map<string, Declaration[]> {
  const all = steps.flatMap(({ node, number }) =>
    Object.entries(declaredVariablesOf(node)).map(([name, declared]): Declaration => {
      return { name, stepNumber: number, value: storedValueOf(declared), description: recordOf(declared).description };
    }),
  );
  return groupBy(all, ({ name }) => name);
}

/** Says what a free variable means, and gives its stored value, which may differ from step to step. */
function describeFreeVariable(plan: Plan, declarations: Declaration[] = []): Inline[] {
  const described = declarations.findLast(({ description }) => typeof description === 'string' && description.trim());
  const meaning = described ? say(VALUES.about, text(String(described.description))) : [];
  const stored = declarations.filter(({ value }) => value !== undefined);
  const [first] = stored;
  if (!first) return [...meaning, ': ', VALUES.ask];
  const isSameEverywhere = declarations.every(({ value }) => JSON.stringify(value) === JSON.stringify(first.value));
  if (isSameEverywhere) return [...meaning, ': ', json(first.value)];
  const bySteps = stored.flatMap(({ stepNumber, value }) =>
    say(VALUES.inStep, json(value), stepName(plan, stepNumber)),
  );
  return [...meaning, ': ', ...bySteps, `elsewhere ${VALUES.ask}`];
}

/**
 * Tells the agent which braces are plain text. If the texts use the same braces both as text and as a placeholder, the
 * `literal:` marks must stay.
 */
export function literalNote(texts: string[]): { keepsMarks: boolean; blocks: Block[] } {
  const marked = texts.flatMap((one) => one.match(/(?<!\$)\{\{literal:[^{}]*\}\}/g) ?? []);
  const literals = [...new Set(marked.map(withPlainBraces).flatMap(findVariables).map(placeholderOf))];
  if (literals.length === 0) return { keepsMarks: false, blocks: [] };
  const keepsMarks = placeholdersIn(texts).some((one) => literals.includes(one));
  const note = keepsMarks ? paragraph(VALUES.marks) : paragraph(...say(VALUES.literals, codeList(literals)));
  return { keepsMarks, blocks: [note] };
}

/** Says in words what `{{steps.NAME}}` means for this step, or `{{steps.NAME.FIELD}}` if there is a `field`. */
function describeResult(plan: Plan, { node, number }: PlannedStep, field: string | undefined): Inline[] {
  const step = stepName(plan, number);
  const implicit = implicitFieldOf(node, field);
  if (implicit) return [words(IMPLICIT_FIELDS[implicit.name] ?? '', step)];
  if (loopOf(node)) {
    if (field === undefined) return [`a list with the last result for each item of ${step}`];
    if (field === 'index') return [`the current item's position in the list of ${step}, from 1`];
    const inner = field.slice('item.'.length);
    return [...(inner ? [code(inner), ' of '] : []), `the current item of ${step}`];
  }
  const fieldPrefix = field ? [code(field), ' in '] : [];
  if (!commandOf(node)) return [...fieldPrefix, `the result of ${step}`];
  if (field === 'stderr') return [`the error output of ${step}`];
  if (field === 'exitCode') return [`the exit code of ${step}`];
  return [...fieldPrefix, `the standard output of ${step}`];
}

/** Whether the general rule for `{{steps.NAME}}` explains this variable, so that it needs no line of its own. */
function isPlainResult(plan: Plan, step: PlannedStep, { optional, field }: Variable): boolean {
  if (implicitFieldOf(step.node, field)) return false;
  return !plan.byTitle && !optional && !isNumbered(step) && !loopOf(step.node) && !commandOf(step.node);
}

/**
 * Whether the general rule for `{{steps.NAME.outcome}}` explains this variable, so that it needs no line of its own.
 */
function isPlainOutcome(plan: Plan, step: PlannedStep, { field }: Variable): boolean {
  return !plan.byTitle && !isNumbered(step) && implicitFieldOf(step.node, field)?.name === OUTCOME;
}

/** Whether a step passes a placeholder to something other than the agent that reads it. */
function handsOverValues({ node }: PlannedStep): boolean {
  if (isPrompt(node) || isDecision(node) || loopOf(node) || isWorkflowCall(node)) return false;
  return findVariables(textsOfWork(node).join()).length > 0;
}

/** The general rules that a flow's placeholders need. */
function valueRules(plan: Plan, target: Target, texts: string[]): string[] {
  const steps = new Map(plan.steps.map((step) => [step.node.name, step]));
  const variablesThat = (test: typeof isPlainResult): Variable[] =>
    texts.flatMap(findVariables).filter((variable) => {
      const step = variable.scope === 'steps' ? steps.get(variable.name) : undefined;
      return step && test(plan, step, variable);
    });
  const results = variablesThat(isPlainResult);
  const isTrackedFlow = target.tracksRuns && plan.flowId === undefined;
  // Runsheet fills in the arguments of the calls that it makes itself.
  const handingOver = plan.steps.filter((step) => handsOverValues(step) && !(isTrackedFlow && isDirect(step.node)));
  const rules: string[] = [];
  if (results.some(({ field }) => field === undefined)) rules.push(VALUES.stepResult);
  if (results.some(({ field }) => field !== undefined)) rules.push(VALUES.stepField);
  if (variablesThat(isPlainOutcome).length > 0) rules.push(VALUES.outcome);
  if (handingOver.length > 0) rules.push(VALUES.handOver);
  if (handingOver.some(({ node }) => holdsAction(node))) rules.push(VALUES.typed);
  return rules;
}

/** One list item for each placeholder in `texts` that nothing else in the export explains. */
function variableItems(workflow: Workflow, plan: Plan, target: Target, texts: string[]): Inline[][] {
  const variables = new Map(texts.flatMap(findVariables).map((variable) => [placeholderOf(variable), variable]));
  const steps = new Map(plan.steps.map((step) => [step.node.name, step]));
  const files = new Map(workflow.attachments?.map((attachment) => [`files.${attachment.name}`, attachment]));
  const declarations = declarationsOf(plan);
  const isSubFlow = plan.flowId !== undefined;

  /**
   * Returns undefined if the variable is explained elsewhere: in the list of inputs, by a general rule or by the main
   * flow.
   */
  function meaningOf(variable: Variable): Inline[] | undefined {
    const { scope, name, path, optional } = variable;
    if (scope === 'inputs') return optional ? [': that input, or nothing if it is not given'] : undefined;
    const file = files.get(path);
    if (file) {
      const isInAgentFile = isSubFlow && target.agentsFolder;
      return isInAgentFile ? undefined : [': ', ...whereToFind(file, target)];
    }
    if (scope !== 'steps') return describeFreeVariable(plan, declarations.get(path));
    const step = steps.get(name);
    return step ? meaningOfResult(step, variable) : meaningOfOutsideStep(variable);
  }

  function meaningOfResult(step: PlannedStep, variable: Variable): Inline[] | undefined {
    if (isPlainResult(plan, step, variable) || isPlainOutcome(plan, step, variable)) return undefined;
    const fallback = variable.optional ? ', or nothing if it has none' : '';
    return [': ', ...describeResult(plan, step, variable.field), fallback];
  }

  /** The variable names a step that is not in this plan. */
  function meaningOfOutsideStep({ name }: Variable): Inline[] | undefined {
    // A sub-flow may use a value from a step of the main flow. The main flow explains that value and passes it on.
    if (isSubFlow && workflow.nodes.some((node) => node.name === name)) return undefined;
    return [': no value, because that step never runs'];
  }

  return [...variables].flatMap(([placeholder, variable]) => {
    const meaning = meaningOf(variable);
    return meaning ? [[code(placeholder), ...meaning]] : [];
  });
}

/** The section that explains a flow's placeholders. `passes` are those whose values are passed on to an agent. */
export function valueBlocks(workflow: Workflow, plan: Plan, target: Target, passes: string[] = []): Block[] {
  if (plan.flowId === undefined) return mainFlowValueBlocks(workflow, plan, target, passes);
  const texts = textsOfPlan(plan);
  return valuesSection(valueRules(plan, target, texts), variableItems(workflow, plan, target, texts));
}

/** The main flow also explains the workflow's inputs and the user's request. */
function mainFlowValueBlocks(workflow: Workflow, plan: Plan, target: Target, passes: string[]): Block[] {
  // A sub-flow says itself what its free variables mean.
  const passedOn = passes.filter((one) => findVariables(one).some(({ scope }) => scope !== 'free'));
  const texts = [...textsOfPlan(plan), workflow.instructions ?? '', ...passedOn];
  const inputs = workflow.inputs ?? [];
  const rules = valueRules(plan, target, texts);
  const items = [...inputs.map(inputItem), ...variableItems(workflow, plan, target, texts)];

  // Where Claude Code preprocesses the file, it replaces `$ARGUMENTS` with the request. Elsewhere that needs explaining.
  const passesRequest = passes.some(usesArguments);
  const hasUnfilledRequest = !target.preprocesses && texts.some(usesArguments);
  if (passesRequest || hasUnfilledRequest) items.push([code(ARGUMENTS), ": the user's request"]);

  const hasInputs = inputs.length > 0;
  if (target.preprocesses && (hasInputs || passesRequest)) {
    rules.push(hasInputs ? VALUES.inputsFromRequest : VALUES.request);
    return valuesSection(rules, items, authorPrompt(ARGUMENTS));
  }
  if (hasInputs) rules.push(VALUES.inputs);
  return valuesSection(rules, items);
}

function valuesSection(rules: string[], items: Inline[][], request: Block[] = []): Block[] {
  if (rules.length === 0 && items.length === 0) return [];
  const rulesParagraph = rules.length > 0 ? [paragraph(rules.join(' '))] : [];
  return [heading(2, HEADINGS.values), ...rulesParagraph, ...request, ...list(items)];
}
