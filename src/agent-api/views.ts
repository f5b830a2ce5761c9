import type { CallToolResult, ToolAnnotations } from '@modelcontextprotocol/sdk/types.js';
import type { Flow, FlowId, Workflow } from '../workflow/document.ts';
import { findFlow, flowOf, groupOf, nodesById } from '../workflow/flows.ts';
import { nodesInOrder } from '../workflow/graph/order.ts';
import type { ToolSnapshot } from '../workflow/mcp/action.ts';
import { asText } from '../workflow/mcp/arguments/fill.ts';
import { reviewReasonOf, stringsIn } from '../workflow/mcp/server-text.ts';
import { isReadOnly, parameterSignature } from '../workflow/mcp/tools.ts';
import { findPort, holdsAction, type WorkflowNode } from '../workflow/node.ts';
import type { Problem } from '../workflow/problem.ts';
import { excerpt, groupBy, mapStrings } from '../workflow/values.ts';
import { mcpFieldsOf } from './mcp-step.ts';

// What an agent is shown: names in place of ids, no coordinates, and little enough to fit its context.

const PAGE_CHARACTERS = 50_000;
const MAX_PROBLEMS = 40;
const DESCRIPTION_LENGTH_IN_LIST = 120;
const DESCRIPTION_LENGTH_IN_FULL = 1000;

/** A step's data as an agent sees it: without the fields that Runsheet maintains, and with its sub-flow by name. */
function dataView(workflow: Workflow, node: WorkflowNode): object {
  if (holdsAction(node)) {
    const { label, direct, timeoutSeconds } = node.data;
    return { label, ...mcpFieldsOf(node.data), direct, timeoutSeconds };
  }
  // Older files hold `outputPorts`, a count that nothing keeps up to date.
  const { outputPorts, validationStatus, subAgentFlowId, ...data }: Record<string, unknown> = node.data;
  return { ...data, flow: workflow.subAgentFlows?.find(({ id }) => id === subAgentFlowId)?.name };
}

function stepViewer(workflow: Workflow, flow: Flow): (node: WorkflowNode) => object {
  const leaving = groupBy(flow.connections, ({ from }) => from);
  return (node) => ({
    name: node.name,
    kind: node.type,
    phase: node.phase,
    disabled: node.disabled,
    outputs: node.outputs,
    onFailure: node.onFailure,
    onlyIf: node.onlyIf,
    group: groupOf(flow, node)?.name,
    data: dataView(workflow, node),
    next: leaving.get(node.id)?.map(({ fromPort, to, maxIterations, whenExhausted }) => ({
      port: findPort(node, fromPort)?.label,
      to: nodesById(flow).get(to)?.name ?? to,
      maxIterations,
      whenExhausted,
    })),
  });
}

/** A page of a flow's steps, in running order. */
export function stepsView(
  workflow: Workflow,
  flowId: FlowId,
  offset: number,
): { steps: object[]; nextOffset?: number } {
  const flow = flowOf(workflow, flowId);
  const viewOf = stepViewer(workflow, flow);
  const steps: object[] = [];
  let length = 0;
  for (const node of nodesInOrder(flow).slice(offset)) {
    const view = viewOf(node);
    length += JSON.stringify(view).length;
    // A page has at least one step, however long it is, or the agent could never get past that step.
    if (length > PAGE_CHARACTERS && steps.length > 0) return { steps, nextOffset: offset + steps.length };
    steps.push(view);
  }
  return { steps };
}

function stepNameIn(flow: Flow, nodeId: string | undefined): string | undefined {
  return nodeId === undefined ? undefined : nodesById(flow).get(nodeId)?.name;
}

export function settingsView(workflow: Workflow): object {
  const { name, description, inputs, tracking, slashCommandOptions: options, subAgentFlows, mcpHooks } = workflow;
  const hooks = mcpHooks?.map(({ name, enabled, required, when: { event, nodeId, tool }, action, expect }) => ({
    name,
    enabled,
    required,
    when: { event, tool, step: stepNameIn(workflow, nodeId) },
    action: mcpFieldsOf(action),
    expect,
  }));
  const subFlows = subAgentFlows?.map((flow) => flow.name);
  return {
    name,
    description,
    inputs,
    results: workflow.results,
    instructions: workflow.instructions,
    attachments: workflow.attachments,
    model: options?.model,
    argumentHint: options?.argumentHint,
    tracking,
    subFlows,
    hooks,
  };
}

/** The first problems, with names in place of ids. `moreProblems` counts those that are left out. */
export function problemsView(workflow: Workflow, all: Problem[]): { problems: object[]; moreProblems?: number } {
  const problems = all.slice(0, MAX_PROBLEMS).map(({ severity, code, message, nodeId, flowId, hookId }) => ({
    severity,
    code,
    message,
    step: stepNameIn(findFlow(workflow, flowId) ?? workflow, nodeId),
    flow: workflow.subAgentFlows?.find(({ id }) => id === flowId)?.name,
    hook: workflow.mcpHooks?.find(({ id }) => id === hookId)?.name,
  }));
  return { problems, moreProblems: all.length > MAX_PROBLEMS ? all.length - MAX_PROBLEMS : undefined };
}

const LEFT_OUT = '(left out: it gives orders or hides text)';

/** Replaces a server's text with a note if it seems to give the agent orders or to hide something. */
const unlessSuspicious = (text: string): string => (reviewReasonOf(text) ? LEFT_OUT : text);

/**
 * A server's tool as an agent sees it: with its whole input schema if `inFull`, or else with a summary of its
 * parameters. A text is suspicious, and is left out, if it seems to give the agent orders or to hide something.
 */
export function toolView(tool: ToolSnapshot, { inFull }: { inFull: boolean }): object {
  const { name, description = '', inputSchema = {} } = mapStrings(tool, unlessSuspicious);
  const length = inFull ? DESCRIPTION_LENGTH_IN_FULL : DESCRIPTION_LENGTH_IN_LIST;
  const summary = { name, readOnly: isReadOnly(tool), description: excerpt(description, length) };
  // The parameters' names are keys, which `mapStrings` has not checked.
  if (!inFull) return { ...summary, parameters: unlessSuspicious(parameterSignature(inputSchema)) };
  const hasSuspiciousKey = stringsIn(inputSchema).some(reviewReasonOf);
  return { ...summary, inputSchema: hasSuspiciousKey ? LEFT_OUT : inputSchema };
}

export const READ_ONLY: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };

export function writeHints(
  hints: Pick<Required<ToolAnnotations>, 'destructiveHint' | 'idempotentHint'>,
): ToolAnnotations {
  return { readOnlyHint: false, openWorldHint: false, ...hints };
}

export function reply(value: object | string): CallToolResult {
  return { content: [{ type: 'text', text: asText(value) }] };
}
