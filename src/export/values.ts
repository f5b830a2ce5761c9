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
/** `{{literal:NAME}}`. After a `$` the braces are GitHub Actions' syntax, which needs no note. */
const PREFIXED_LITERAL = /(?<!\$)\{\{literal:[^{}]*\}\}/g;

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

/** What the plan's prompt steps declare about their free variables, by the variable's name. */
function declarationsByName({ steps }: Plan): Map<string, Declaration[]> {
  const declarations: Declaration[] = [];
  for (const { node, number } of steps) {
    for (const [name, declared] of Object.entries(declaredVariablesOf(node))) {
      const { description } = recordOf(declared);
      declarations.push({ name, stepNumber: number, value: storedValueOf(declared), description });
    }
  }
  return groupBy(declarations, ({ name }) => name);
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

interface PlainBracesNote {
  blocks: Block[];
  /** The export must show `{{literal:NAME}}` as it is, because `{{NAME}}` is also a real placeholder there. */
  keepsLiteralPrefix: boolean;
}

/**
 * An author writes `{{literal:NAME}}` for the plain text `{{NAME}}`, and the export normally shows it without the
 * prefix. This note tells the agent that such text is no placeholder to fill in.
 */
export function plainBracesNote(texts: string[]): PlainBracesNote {
  const withoutPrefix = texts.flatMap((one) => one.match(PREFIXED_LITERAL) ?? []).map(withPlainBraces);
  const lookalikes = [...new Set(withoutPrefix.flatMap(findVariables).map(placeholderOf))];
  if (lookalikes.length === 0) return { blocks: [], keepsLiteralPrefix: false };
  const isAlsoRealPlaceholder = placeholdersIn(texts).some((one) => lookalikes.includes(one));
  if (isAlsoRealPlaceholder) return { blocks: [paragraph(VALUES.marks)], keepsLiteralPrefix: true };
  return { blocks: [paragraph(...say(VALUES.literals, codeList(lookalikes)))], keepsLiteralPrefix: false };
}

/** Says in words what `{{steps.NAME}}` means for this step, or `{{steps.NAME.FIELD}}` if there is a `field`. */
function describeResult(plan: Plan, { node, number }: PlannedStep, field: string | undefined): Inline[] {
  const step = stepName(plan, number);
  // An implicit field, such as `outcome`, says how the step went. It is no part of the step's result.
  const implicitField = implicitFieldOf(node, field);
  if (implicitField) return [words(IMPLICIT_FIELDS[implicitField.name], step)];
  if (loopOf(node)) return describeForEachResult(step, field);

  const fieldPrefix = field ? [code(field), ' in '] : [];
  if (!commandOf(node)) return [...fieldPrefix, `the result of ${step}`];
  if (field === 'stderr') return [`the error output of ${step}`];
  if (field === 'exitCode') return [`the exit code of ${step}`];
  return [...fieldPrefix, `the standard output of ${step}`];
}

/** `field` is undefined for the whole result. Otherwise it is `index`, `item`, or `item.PATH` for a part of the item. */
function describeForEachResult(step: string, field: string | undefined): Inline[] {
  if (field === undefined) return [`a list with the last result for each item of ${step}`];
  if (field === 'index') return [`the current item's position in the list of ${step}, from 1`];
  const pathInItem = field.slice('item.'.length);
  const pathPrefix = pathInItem ? [code(pathInItem), ' of '] : [];
  return [...pathPrefix, `the current item of ${step}`];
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
function passesPlaceholder({ node }: PlannedStep): boolean {
  if (isPrompt(node) || isDecision(node) || loopOf(node) || isWorkflowCall(node)) return false;
  return findVariables(textsOfWork(node).join()).length > 0;
}

const stepsByName = ({ steps }: Plan): Map<string, PlannedStep> => new Map(steps.map((step) => [step.node.name, step]));

/** The general rules that a flow's placeholders need. */
const valueRules = (plan: Plan, target: Target, texts: string[]): string[] => [
  ...resultRules(plan, texts),
  ...passingRules(plan, target),
];

/** The rules that say what the `{{steps.…}}` placeholders in `texts` mean. */
function resultRules(plan: Plan, texts: string[]): string[] {
  const steps = stepsByName(plan);
  const uses = texts.flatMap(findVariables).flatMap((variable) => {
    const step = variable.scope === 'steps' ? steps.get(variable.name) : undefined;
    return step ? [{ step, variable }] : [];
  });
  const plainResults = uses.filter(({ step, variable }) => isPlainResult(plan, step, variable));
  const rules: string[] = [];
  if (plainResults.some(({ variable }) => variable.field === undefined)) rules.push(VALUES.stepResult);
  if (plainResults.some(({ variable }) => variable.field !== undefined)) rules.push(VALUES.stepField);
  if (uses.some(({ step, variable }) => isPlainOutcome(plan, step, variable))) rules.push(VALUES.outcome);
  return rules;
}

/** The rules for placeholders that the agent passes to a tool, a command or another agent. */
function passingRules(plan: Plan, target: Target): string[] {
  // In the main flow of a tracked run, Runsheet makes the direct calls and fills in their arguments itself.
  const makesDirectCalls = target.tracksRuns && plan.flowId === undefined;
  const agentSteps = makesDirectCalls ? plan.steps.filter(({ node }) => !isDirect(node)) : plan.steps;
  const passingSteps = agentSteps.filter(passesPlaceholder);
  if (passingSteps.length === 0) return [];
  const passesToTool = passingSteps.some(({ node }) => holdsAction(node));
  return passesToTool ? [VALUES.handOver, VALUES.typed] : [VALUES.handOver];
}

/** One list item for each placeholder in `texts` that nothing else in the export explains. */
function variableItems(workflow: Workflow, plan: Plan, target: Target, texts: string[]): Inline[][] {
  const variables = new Map(texts.flatMap(findVariables).map((variable) => [placeholderOf(variable), variable]));
  const steps = stepsByName(plan);
  const files = new Map(workflow.attachments?.map((attachment) => [`files.${attachment.name}`, attachment]));
  const declarations = declarationsByName(plan);
  const isInAgentFile = plan.flowId !== undefined && target.agentsFolder;

  /**
   * Returns undefined if the variable is explained elsewhere: in the list of inputs, by a general rule or by the main
   * flow.
   */
  function meaningOf(variable: Variable): Inline[] | undefined {
    const { scope, name, path, optional } = variable;
    if (scope === 'inputs') return optional ? [': that input, or nothing if it is not given'] : undefined;
    const file = files.get(path);
    // The main flow says where the file is, and passes that on to a sub-flow that has an agent file.
    if (file) return isInAgentFile ? undefined : [': ', ...whereToFind(file, target)];
    if (scope !== 'steps') return describeFreeVariable(plan, declarations.get(path));
    const step = steps.get(name);
    return step ? meaningOfResult(plan, step, variable) : meaningOfOutsideStep(workflow, plan, name);
  }

  return [...variables].flatMap(([placeholder, variable]) => {
    const meaning = meaningOf(variable);
    return meaning ? [[code(placeholder), ...meaning]] : [];
  });
}

/** Returns undefined if a general rule explains the variable. */
function meaningOfResult(plan: Plan, step: PlannedStep, variable: Variable): Inline[] | undefined {
  if (isPlainResult(plan, step, variable) || isPlainOutcome(plan, step, variable)) return undefined;
  const fallback = variable.optional ? ', or nothing if it has none' : '';
  return [': ', ...describeResult(plan, step, variable.field), fallback];
}

/** Explains a variable that names a step outside this plan. Returns undefined if the main flow explains it. */
function meaningOfOutsideStep(workflow: Workflow, plan: Plan, name: string): Inline[] | undefined {
  // A sub-flow may use a value from a step of the main flow, which passes it on.
  const isSubFlow = plan.flowId !== undefined;
  if (isSubFlow && workflow.nodes.some((node) => node.name === name)) return undefined;
  return [': no value, because that step never runs'];
}

/** The section that explains a flow's placeholders. Only the main flow has `placeholdersForSubAgents`. */
export function valueBlocks(
  workflow: Workflow,
  plan: Plan,
  target: Target,
  placeholdersForSubAgents: string[] = [],
): Block[] {
  if (plan.flowId === undefined) return mainFlowValueBlocks(workflow, plan, target, placeholdersForSubAgents);
  const texts = textsOfPlan(plan);
  return valuesSection(valueRules(plan, target, texts), variableItems(workflow, plan, target, texts));
}

/** The main flow also explains the workflow's inputs, and the user's request, for which `$ARGUMENTS` stands. */
function mainFlowValueBlocks(
  workflow: Workflow,
  plan: Plan,
  target: Target,
  placeholdersForSubAgents: string[],
): Block[] {
  const texts = [
    ...textsOfPlan(plan),
    workflow.instructions ?? '',
    ...placeholdersForSubAgents.filter(isExplainedByMainFlow),
  ];
  const inputs = workflow.inputs ?? [];
  const hasInputs = inputs.length > 0;
  const rules = valueRules(plan, target, texts);
  const items = [...inputs.map(inputItem), ...variableItems(workflow, plan, target, texts)];
  const requestItem = [code(ARGUMENTS), ": the user's request"];
  const subAgentsNeedRequest = placeholdersForSubAgents.some(usesArguments);

  if (!target.preprocesses) {
    // Nothing fills in `$ARGUMENTS` in this target, so any use of it needs explaining.
    if (subAgentsNeedRequest || texts.some(usesArguments)) items.push(requestItem);
    if (hasInputs) rules.push(VALUES.inputs);
    return valuesSection(rules, items);
  }
  if (!hasInputs && !subAgentsNeedRequest) return valuesSection(rules, items);

  // The agent must take values from the request, so the section shows `$ARGUMENTS`, which Claude Code fills in.
  if (subAgentsNeedRequest) items.push(requestItem);
  rules.push(hasInputs ? VALUES.inputsFromRequest : VALUES.request);
  return valuesSection(rules, items, authorPrompt(ARGUMENTS));
}

/** A sub-flow explains its own free variables. The main flow explains the other placeholders that it passes on. */
function isExplainedByMainFlow(placeholder: string): boolean {
  return findVariables(placeholder).some(({ scope }) => scope !== 'free');
}

function valuesSection(rules: string[], items: Inline[][], request: Block[] = []): Block[] {
  if (rules.length === 0 && items.length === 0) return [];
  const rulesParagraph = rules.length > 0 ? [paragraph(rules.join(' '))] : [];
  return [heading(2, HEADINGS.values), ...rulesParagraph, ...request, ...list(items)];
}
