import type { Connection, Flow, Workflow } from '../../workflow/document.ts';
import { nodesById } from '../../workflow/flows.ts';
import { hooksOn } from '../../workflow/hooks.ts';
import { actionOf, kindOf, portsOf, titleOf, type WorkflowNode } from '../../workflow/node.ts';
import { onlyIfInWords } from '../../workflow/only-if.ts';
import { isBlank } from '../../workflow/values.ts';
import { joinWords, labelOf, portInWords, proseOf, wordsOfKey } from '../panels/outline/fields.ts';
import { wireLabel } from '../scene/scene.ts';

interface StepDetail {
  label: string;
  text: string;
  isCode?: boolean;
}

/** The keys of a step's data that mean nothing to a reader, or that are shown in another way. */
const HIDDEN_KEYS = new Set([
  'label',
  'mode',
  'outputPorts',
  'serverId',
  'subAgentFlowId',
  'toolDescription',
  'toolName',
  'validationStatus',
]);

function toolDetails(node: WorkflowNode): StepDetail[] {
  const action = actionOf(node);
  if (!action) return [];
  const { serverId = '', toolName = '', parameterValues } = action;
  return [
    { label: 'Server', text: serverId, isCode: true },
    { label: 'Tool', text: toolName, isCode: true },
    { label: 'Arguments', text: parameterValues ? JSON.stringify(parameterValues, null, 2) : '', isCode: true },
  ];
}

function textDetails(node: WorkflowNode): StepDetail[] {
  // An MCP step's arguments are left out, because `toolDetails` shows them as JSON.
  const fields = proseOf(node).filter(({ path }) => path[0] !== 'parameterValues');
  return fields.map((field) => ({
    label: labelOf(node, field),
    text: field.text,
    isCode: field.path[0] === 'command' || field.path[0] === 'env',
  }));
}

function settingInWords(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  return String(value);
}

/** The step's settings that are single values, such as its model or its timeout. */
function settingDetails(node: WorkflowNode): StepDetail[] {
  const textKeys = new Set(proseOf(node).map(({ path }) => path[0]));
  const details: StepDetail[] = [];
  for (const [key, value] of Object.entries(node.data)) {
    const isSingleValue = value !== undefined && typeof value !== 'object';
    if (!isSingleValue || HIDDEN_KEYS.has(key) || textKeys.has(key)) continue;
    details.push({ label: wordsOfKey(key), text: settingInWords(value) });
  }
  return details;
}

/** For example, "→ Run the tests (at most 3×)". */
function wireInWords(flow: Flow, wire: Connection): string {
  const target = nodesById(flow).get(wire.to);
  const limitNote = wireLabel(wire);
  return joinWords('→', target && titleOf(target), limitNote && `(${limitNote})`);
}

/** One line for each wire that leaves the step, and for each branch that has no wire. */
function exitsOf(flow: Flow, node: WorkflowNode): string[] {
  return portsOf(node).flatMap((port) => {
    const portText = portInWords(node, port);
    const wires = flow.connections.filter(({ from, fromPort }) => from === node.id && fromPort === port.id);
    if (wires.length === 0 && port.role === 'choice') return [portText];
    return wires.map((wire) => joinWords(portText, wireInWords(flow, wire)));
  });
}

/** Everything that a reader may want to know about a step, without what is empty. */
export function detailsOf(workflow: Workflow, flow: Flow, node: WorkflowNode): StepDetail[] {
  // Only the main flow has hooks.
  const hooks = flow === workflow ? hooksOn(node, workflow.mcpHooks) : [];
  const resultFields = (node.outputs ?? []).map(({ name, description }) =>
    description ? `${name}: ${description}` : name,
  );
  const details = [
    { label: 'Only if', text: node.onlyIf ? onlyIfInWords(node.onlyIf) : '' },
    ...toolDetails(node),
    ...textDetails(node),
    ...settingDetails(node),
    { label: 'Result fields', text: resultFields.join('\n') },
    { label: 'Next', text: exitsOf(flow, node).join('\n') },
    { label: 'Hooks', text: hooks.map(({ name }) => name).join('\n') },
    { label: 'Kind', text: kindOf(node).title },
    { label: 'Name', text: node.name, isCode: true },
    { label: 'Phase', text: node.phase ?? '' },
    { label: 'Disabled', text: node.disabled ? 'Yes' : '' },
  ];
  return details.filter(({ text }) => !isBlank(text));
}
