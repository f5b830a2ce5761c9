// What the variables in a workflow's texts refer to.
import type { Flow, Workflow } from './document.ts';
import { hookProvides, type McpHook, mapHookText } from './hooks.ts';
import { implicitFieldOf } from './implicit-fields.ts';
import { declaredVariablesOf, isStep, loopOf, mapNodeText, resultFieldsOf, type WorkflowNode } from './node.ts';
import type { ResultField } from './results.ts';
import { mapFields, mapKeeping } from './values.ts';
import { asLiteral, replaceVariables, type Variable, wholeVariable } from './variables.ts';

export interface References {
  /** The names that exist in a scope. */
  namesIn(scope: Variable['scope']): Iterable<string>;
  /** The step that a `steps.*` variable names. In a sub-flow that may be a for-each of the main flow, for its item. */
  stepOf(variable: Variable): WorkflowNode | undefined;
  /** The result field that the variable names, or names a part of. */
  fieldOf(variable: Variable): ResultField | undefined;
  /** The known fields of the item of the for-each that the variable names. */
  itemFieldsFor(variable: Variable): ResultField[];
  /** Whether it names an input, a file, a step's result, or a free variable that is declared. */
  isDefined(variable: Variable): boolean;
}

/** The field of a step's result that a variable names. A field with no type may hold an object, so it covers its parts. */
function fieldIn(node: WorkflowNode | undefined, { field }: Variable): ResultField | undefined {
  if (!node || field === undefined) return undefined;
  const own = resultFieldsOf(node).find(({ name, type }) => {
    const namesPartOfIt = !type && field.startsWith(`${name}.`);
    return field === name || namesPartOfIt;
  });
  return own ?? implicitFieldOf(node, field);
}

/**
 * The fields of a for-each's item, such as `item.title`. They are known only if the for-each runs over a list in a
 * step's result, and that step declares the list's `itemFields`.
 */
export function itemFieldsOf(loop: WorkflowNode, flow: Flow): ResultField[] {
  const list = wholeVariable(loopOf(loop)?.items.trim());
  if (list?.scope !== 'steps') return [];
  const source = flow.nodes.find(({ name }) => name === list.name);
  const { type, itemFields = [] } = fieldIn(source, list) ?? {};
  if (type !== 'list') return [];
  return itemFields.map((field) => ({ ...field, name: `item.${field.name}`, inBody: true }));
}

/** The free variables that the workflow or one of the flow's steps declares. */
function declaredFreeNames(workflow: Workflow, flow: Flow): Set<string> {
  const ofSteps = flow.nodes.flatMap((node) => Object.keys(declaredVariablesOf(node)));
  return new Set([...(workflow.freeVariables ?? []), ...ofSteps]);
}

/** What the variables in one flow can name. */
interface Reachable {
  workflow: Workflow;
  flow: Flow;
  /** For each scope, the names that exist in it. */
  names: { steps: Map<string, WorkflowNode>; inputs: Set<string>; files: Set<string>; free: Set<string> };
  /** For a sub-flow: the for-each steps of the main flow, by name. */
  outerLoops?: Map<string, WorkflowNode>;
}

function reachableIn(workflow: Workflow, flow: Flow): Reachable {
  const names = {
    steps: new Map(flow.nodes.filter(isStep).map((node) => [node.name, node])),
    inputs: new Set(workflow.inputs?.map(({ name }) => name)),
    files: new Set(workflow.attachments?.map(({ name }) => name)),
    free: declaredFreeNames(workflow, flow),
  };
  const outerLoops = flow === workflow ? undefined : loopsByName(workflow.nodes);
  return { workflow, flow, names, outerLoops };
}

function stepOf(variable: Variable, { names, outerLoops }: Reachable): WorkflowNode | undefined {
  if (variable.scope !== 'steps') return undefined;
  const ownStep = names.steps.get(variable.name);
  if (ownStep) return ownStep;
  // A sub-flow cannot use the steps of the main flow, except for the current `item` and `index` of a for-each.
  const loop = outerLoops?.get(variable.name);
  return fieldIn(loop, variable)?.inBody ? loop : undefined;
}

function itemFieldsFor(variable: Variable, reachable: Reachable): ResultField[] {
  const step = stepOf(variable, reachable);
  if (!step) return [];
  const { workflow, flow, names } = reachable;
  const isOwnStep = names.steps.has(step.name);
  return itemFieldsOf(step, isOwnStep ? flow : workflow);
}

function fieldOf(variable: Variable, reachable: Reachable): ResultField | undefined {
  const fieldOfItem = itemFieldsFor(variable, reachable).find(({ name }) => name === variable.field);
  return fieldOfItem ?? fieldIn(stepOf(variable, reachable), variable);
}

function isDefined(variable: Variable, reachable: Reachable): boolean {
  const { scope, name, path, field } = variable;
  const { names } = reachable;
  // A free variable of an older file may look like one with a scope, such as `files.count`, so the path is tried too.
  if (scope !== 'steps') return names[scope].has(name) || names.free.has(path);
  if (field === undefined) return stepOf(variable, reachable) !== undefined;
  return fieldOf(variable, reachable) !== undefined;
}

/** Says what the variables in `flow` refer to. `flow` is one of the sub-flows, or the workflow itself for its main flow. */
export function referencesIn(workflow: Workflow, flow: Flow): References {
  const reachable = reachableIn(workflow, flow);
  return {
    namesIn: (scope) => reachable.names[scope].keys(),
    stepOf: (variable) => stepOf(variable, reachable),
    fieldOf: (variable) => fieldOf(variable, reachable),
    itemFieldsFor: (variable) => itemFieldsFor(variable, reachable),
    isDefined: (variable) => isDefined(variable, reachable),
  };
}

const loopIndexes = new WeakMap<WorkflowNode[], Map<string, WorkflowNode>>();

/** Cached, because every sub-flow needs it. */
function loopsByName(nodes: WorkflowNode[]): Map<string, WorkflowNode> {
  const index = loopIndexes.get(nodes) ?? new Map(nodes.filter(loopOf).map((node) => [node.name, node]));
  loopIndexes.set(nodes, index);
  return index;
}

/** Whether it is another tool's `${{…}}`, such as one quoted from a CI file. */
export const isForeign = (variable: Variable, references: References): boolean =>
  variable.afterDollar && !references.isDefined(variable);

/** Returns the new text for a variable. `references` says what variables refer to in its flow. */
type MapVariable = (variable: Variable, references: References, hook?: McpHook) => string;

/**
 * Rewrites variables in every step and hook, the instructions and the results. What does not change keeps its identity.
 * Texts that are stored but not in use are rewritten too, so that they are right if a step's mode is switched back.
 * A text for which `shouldVisit` is false is not parsed.
 */
export function mapVariables(
  workflow: Workflow,
  change: MapVariable,
  shouldVisit: (text: string) => boolean = () => true,
): Workflow {
  // A flow's references are computed when its first variable is found.
  const referencesByFlow = new Map<Flow, References>();
  function mapText(text: string, flow: Flow, hook?: McpHook): string {
    if (!shouldVisit(text)) return text;
    return replaceVariables(text, (variable) => {
      const references = referencesByFlow.get(flow) ?? referencesIn(workflow, flow);
      referencesByFlow.set(flow, references);
      return change(variable, references, hook);
    });
  }
  function mapFlow<Part extends Flow>(flow: Part): Part {
    const mapInFlow = (text: string): string => mapText(text, flow);
    const nodes = mapKeeping(flow.nodes, (node) => mapNodeText(node, mapInFlow, { includeUnused: true }));
    return nodes === flow.nodes ? flow : { ...flow, nodes };
  }
  const mapHook = (hook: McpHook): McpHook =>
    mapHookText(hook, (text) => mapText(text, workflow, hook), { includeUnused: true });

  let result = mapFields(mapFlow(workflow), ['instructions', 'results'], (text) => mapText(text, workflow));
  const mcpHooks = workflow.mcpHooks && mapKeeping(workflow.mcpHooks, mapHook);
  if (mcpHooks !== workflow.mcpHooks) result = { ...result, mcpHooks };
  const subAgentFlows = workflow.subAgentFlows && mapKeeping(workflow.subAgentFlows, mapFlow);
  if (subAgentFlows !== workflow.subAgentFlows) result = { ...result, subAgentFlows };
  return result;
}

/**
 * Marks as plain text each `${{…}}` that refers to nothing in the workflow, such as one quoted from a CI file.
 * Checks and exports start from this copy, so they do not need to handle the difference.
 */
export function withForeignAsText(workflow: Workflow): Workflow {
  const markForeign: MapVariable = (variable, references, hook) => {
    const isHookContext = hook !== undefined && hookProvides(hook, variable.path);
    return isForeign(variable, references) && !isHookContext ? asLiteral(variable.raw) : variable.raw;
  };
  return mapVariables(workflow, markForeign, (text) => text.includes('${{'));
}
