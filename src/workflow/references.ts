// What the variables in a workflow's texts refer to.
import type { Flow, Workflow } from './document.ts';
import { isOffered, type McpHook, mapHookText } from './hooks.ts';
import { implicitFieldOf } from './implicit-fields.ts';
import { declaredVariablesOf, isStep, loopOf, mapNodeText, resultFieldsOf, type WorkflowNode } from './node.ts';
import type { ResultField } from './results.ts';
import { type MapText, mapFields, mapKeeping } from './values.ts';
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
  isOurs(variable: Variable): boolean;
}

function fieldIn(node: WorkflowNode | undefined, { field }: Variable): ResultField | undefined {
  if (!node || field === undefined) return undefined;
  const own = resultFieldsOf(node).find(({ name, type }) => field === name || (!type && field.startsWith(`${name}.`)));
  return own ?? implicitFieldOf(node, field);
}

/** The fields of a for-each's item, such as `item.title`. They are known if its list is a field that names them. */
export function itemFieldsOf(loop: WorkflowNode, flow: Flow): ResultField[] {
  const list = wholeVariable(loopOf(loop)?.items.trim());
  if (list?.scope !== 'steps') return [];
  const source = flow.nodes.find(({ name }) => name === list.name);
  const { type, itemFields = [] } = fieldIn(source, list) ?? {};
  if (type !== 'list') return [];
  return itemFields.map((field) => ({ ...field, name: `item.${field.name}`, inBody: true }));
}

export function referencesIn(workflow: Workflow, flow: Flow): References {
  const byName = (nodes: WorkflowNode[]): Map<string, WorkflowNode> => new Map(nodes.map((node) => [node.name, node]));
  const steps = byName(flow.nodes.filter(isStep));
  const outer = flow === workflow ? undefined : loopsByName(workflow.nodes);
  const names = {
    steps,
    inputs: new Set(workflow.inputs?.map(({ name }) => name)),
    files: new Set(workflow.attachments?.map(({ name }) => name)),
    free: new Set([
      ...(workflow.freeVariables ?? []),
      ...flow.nodes.flatMap((node) => Object.keys(declaredVariablesOf(node))),
    ]),
  };
  function stepOf(variable: Variable): WorkflowNode | undefined {
    if (variable.scope !== 'steps') return undefined;
    const loop = outer?.get(variable.name);
    return steps.get(variable.name) ?? (fieldIn(loop, variable)?.inBody ? loop : undefined);
  }
  function itemFieldsFor(variable: Variable): ResultField[] {
    const step = stepOf(variable);
    return step ? itemFieldsOf(step, steps.has(step.name) ? flow : workflow) : [];
  }
  function fieldOf(variable: Variable): ResultField | undefined {
    return itemFieldsFor(variable).find(({ name }) => name === variable.field) ?? fieldIn(stepOf(variable), variable);
  }
  return {
    namesIn: (scope) => names[scope].keys(),
    stepOf,
    fieldOf,
    itemFieldsFor,
    isOurs(variable) {
      const { scope, name, path, field } = variable;
      if (scope === 'steps') return (field === undefined ? stepOf(variable) : fieldOf(variable)) !== undefined;
      return names[scope].has(name) || names.free.has(path);
    },
  };
}

const loopIndexes = new WeakMap<WorkflowNode[], Map<string, WorkflowNode>>();

/** Cached, because every sub-flow needs it. */
function loopsByName(nodes: WorkflowNode[]): Map<string, WorkflowNode> {
  const index = loopIndexes.get(nodes) ?? new Map(nodes.filter(loopOf).map((node) => [node.name, node]));
  loopIndexes.set(nodes, index);
  return index;
}

/** Returns the new text for a variable. `references` says what variables refer to in its flow. */
export type MapVariable = (variable: Variable, references: References, hook?: McpHook) => string;

/** Rewrites variables in every step and hook, the instructions and the results. What does not change keeps its identity. */
export function mapVariables(
  workflow: Workflow,
  change: MapVariable,
  shouldVisit: (text: string) => boolean = () => true,
): Workflow {
  /** Returns a maker of text mappers that share the flow's references, which are computed only if needed. */
  function textMapperFor(flow: Flow): (hook?: McpHook) => MapText {
    let references: References | undefined;
    return (hook) => (text) => {
      if (!shouldVisit(text)) return text;
      return replaceVariables(text, (variable) => {
        references ??= referencesIn(workflow, flow);
        return change(variable, references, hook);
      });
    };
  }
  function mapFlow<Part extends Flow>(flow: Part, mapText: MapText): Part {
    const nodes = mapKeeping(flow.nodes, (node) => mapNodeText(node, mapText, true));
    return nodes === flow.nodes ? flow : { ...flow, nodes };
  }
  const inMain = textMapperFor(workflow);
  const mapMainText = inMain();
  let result = mapFields(mapFlow(workflow, mapMainText), ['instructions', 'results'], mapMainText);
  const mcpHooks = workflow.mcpHooks && mapKeeping(workflow.mcpHooks, (hook) => mapHookText(hook, inMain(hook), true));
  if (mcpHooks !== workflow.mcpHooks) result = { ...result, mcpHooks };
  const subAgentFlows =
    workflow.subAgentFlows && mapKeeping(workflow.subAgentFlows, (flow) => mapFlow(flow, textMapperFor(flow)()));
  return subAgentFlows === workflow.subAgentFlows ? result : { ...result, subAgentFlows };
}

/**
 * Marks as plain text each `${{…}}` that refers to nothing in the workflow, such as one quoted from a CI file.
 * Checks and exports start from this copy, so they do not need to handle the difference.
 */
export function withForeignAsText(workflow: Workflow): Workflow {
  const markForeign: MapVariable = (variable, { isOurs }, hook) => {
    const isHookContext = hook !== undefined && isOffered(hook, variable.path);
    const isForeign = variable.afterDollar && !isOurs(variable) && !isHookContext;
    return isForeign ? asLiteral(variable.raw) : variable.raw;
  };
  return mapVariables(workflow, markForeign, (text) => text.includes('${{'));
}
