import type { FlowId, Workflow } from '../workflow/document.ts';
import { addAfter, addBefore, addStep } from '../workflow/edits/add-step.ts';
import { groupNodes } from '../workflow/edits/arrange.ts';
import { tidy, withAutoLayout, withManualLayout } from '../workflow/edits/auto-layout.ts';
import { changeKind } from '../workflow/edits/change-kind.ts';
import { removeSubFlow } from '../workflow/edits/flow.ts';
import { joinWithNext } from '../workflow/edits/join.ts';
import { createNode, ensureSubFlow, updateNode, updateNodeData } from '../workflow/edits/nodes.ts';
import { placeConnected } from '../workflow/edits/place-connected.ts';
import {
  nameRefusal,
  renameAttachment,
  renameInput,
  renameNode,
  renameOutput,
  renameResult,
} from '../workflow/edits/rename.ts';
import { sideEffectsOf } from '../workflow/edits/side-effects/index.ts';
import { splitPrompt } from '../workflow/edits/split.ts';
import { connect, removeAndHeal, removeWires } from '../workflow/edits/wires.ts';
import { refuse, UserError } from '../workflow/errors.ts';
import { flowOf } from '../workflow/flows.ts';
import { boundsOfNodes } from '../workflow/geometry.ts';
import { newId } from '../workflow/names.ts';
import {
  canFail,
  doesWork,
  type Envelope,
  holdsAction,
  isKnown,
  isPrompt,
  kindOf,
  outputsOf,
  takesOutputs,
  type WorkflowNode,
} from '../workflow/node.ts';
import { findRoundedNumber } from '../workflow/numbers.ts';
import { STEP_GAP } from '../workflow/placement.ts';
import { isBlank, patched, unlessEmpty, withoutUndefined } from '../workflow/values.ts';
import type { Edit, EditOf } from './edit-schema.ts';
import { withExpectation, withNewHook } from './hook-edits.ts';
import { findByName, flowIdNamed, portNamed, stepNamed, subFlowNamed } from './lookup.ts';
import { type McpContext, mcpPatch, type ToolSource } from './mcp-step.ts';
import { dataPatch } from './step-fields.ts';

/** Refuses an edit with a number that has too many digits. JSON parsing has already rounded it, so it may be wrong. */
function refuseRounded(edit: Edit): void {
  const rounded = findRoundedNumber(edit);
  if (rounded === undefined) return;
  refuse(`A number arrived as ${rounded}: it has more digits than JavaScript can hold. Give it in quotes.`);
}

/** All or nothing: the first edit that fails is named, and the workflow given is never changed. */
export async function applyEdits(
  workflow: Workflow,
  edits: Edit[],
  listTools: ToolSource,
): Promise<{ workflow: Workflow; sideEffects: string[] }> {
  let result = workflow;
  const sideEffects: string[] = [];
  for (const [index, edit] of edits.entries()) {
    try {
      const before = result;
      const reportSideEffect = (message: string): void => {
        sideEffects.push(`Edit ${index + 1}: ${message}`);
      };
      refuseRounded(edit);
      result = await applyEdit(before, edit, { listTools, reportSideEffect });
      for (const { message } of sideEffectsOf(before, result)) reportSideEffect(message);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      throw new UserError(error.kind, `Edit ${index + 1} (${edit.op}) failed, so none was applied. ${error.message}`);
    }
  }
  // A step that was added with no wire waits beside the flow. If these edits have connected it, it now moves in.
  return { workflow: placeConnected(workflow, result), sideEffects };
}

async function applyEdit(workflow: Workflow, edit: Edit, context: McpContext): Promise<Workflow> {
  if (edit.op === 'settings') return withSettings(withLayoutMode(workflow, edit.autoLayout), edit);
  if (edit.op === 'add_hook') return withNewHook(workflow, edit, context);
  if (edit.op === 'expect') return withExpectation(workflow, edit);
  if (edit.op === 'remove_flow') return removeSubFlow(workflow, subFlowNamed(workflow, edit.flow).id);
  const flowId = flowIdNamed(workflow, edit.flow);
  switch (edit.op) {
    case 'add':
      return applyAdd(workflow, edit, flowId, context);
    case 'change':
      return applyChange(workflow, edit, flowId, context);
    case 'connect':
      return applyConnect(workflow, edit, flowId);
    case 'disconnect':
      return applyDisconnect(workflow, edit, flowId);
    case 'remove':
      return removeAndHeal(workflow, [stepNamed(flowOf(workflow, flowId), edit.step).id], flowId);
    case 'join':
      return joinWithNext(workflow, stepNamed(flowOf(workflow, flowId), edit.step).id, flowId);
    case 'split':
      return applySplit(workflow, edit, flowId);
    case 'tidy':
      return tidy(workflow, flowId);
    case 'rename':
      return applyRename(workflow, edit, flowId);
    case 'group':
      return applyGroup(workflow, edit, flowId);
  }
}

/** Turns the data fields that an agent has given into a patch for the step's data. */
async function patchFor(
  node: WorkflowNode,
  given: Record<string, unknown>,
  context: McpContext,
): Promise<Record<string, unknown>> {
  if (!isKnown(node)) refuse(`The kind "${node.type}" is unknown, so its data cannot be changed. Replace the step.`);
  return holdsAction(node) ? mcpPatch(node.data, given, context) : dataPatch(node, given);
}

/**
 * A patch for the fields that every kind of step has beside its data. An edit removes one of them by giving null, '',
 * [] or false, and a patch does so with undefined.
 */
function commonFieldsPatch(
  node: WorkflowNode,
  { phase, outputs, onFailure, onlyIf }: EditOf<'add' | 'change'>,
): Partial<Envelope> {
  if (outputs?.length && !takesOutputs(node)) refuse(`A ${node.type} step has no result that outputs could describe.`);
  if (onFailure && !canFail(node)) refuse(`A ${node.type} step cannot have a failure path.`);
  if (onlyIf && !doesWork(node)) refuse(`A ${node.type} step cannot be skipped. Put an ifElse before it.`);
  const patch: Partial<Envelope> = {};
  if (onlyIf !== undefined) patch.onlyIf = onlyIf ?? undefined;
  if (phase !== undefined) patch.phase = phase || undefined;
  if (outputs) patch.outputs = unlessEmpty(outputs);
  if (onFailure !== undefined) patch.onFailure = onFailure || undefined;
  return patch;
}

async function applyAdd(
  workflow: Workflow,
  edit: EditOf<'add'>,
  flowId: FlowId,
  context: McpContext,
): Promise<Workflow> {
  const { kind, name, after, before } = edit;
  const refusal = nameRefusal(name, flowOf(workflow, flowId).nodes);
  if (refusal) refuse(refusal);
  if (after !== undefined && before !== undefined) refuse('Give either after or before, not both.');
  const blank = createNode(kind, { x: 0, y: 0 }) as WorkflowNode;
  if (flowId !== undefined && kindOf(blank).mainFlowOnly) refuse(`A ${kind} step is allowed only in the main flow.`);

  const givenData = await patchFor(blank, edit.data ?? {}, context);
  const data = patched<Record<string, unknown>>(blank.data, givenData);
  const node = patched(blank, { name, data, ...commonFieldsPatch(blank, edit) } as Partial<WorkflowNode>);
  const withStep = placeNewStep(workflow, node, edit, flowId);
  // A new sub-flow step gets a blank sub-flow. For any other kind, this does nothing.
  return ensureSubFlow(withStep, node.id, flowId, name);
}

/** Puts a new step before or after the one that the edit names, or else below the flow, with no wires. */
function placeNewStep(workflow: Workflow, node: WorkflowNode, edit: EditOf<'add'>, flowId: FlowId): Workflow {
  const { after, before } = edit;
  const flow = flowOf(workflow, flowId);
  if (before !== undefined) return addBefore(workflow, node, stepNamed(flow, before), flowId);
  if (after !== undefined) {
    const previous = stepNamed(flow, after);
    return addAfter(workflow, node, { from: previous.id, fromPort: portNamed(previous, edit.port) }, flowId);
  }
  const { x, y, height } = boundsOfNodes(flow);
  const belowFlow = { x, y: y + height + 2 * STEP_GAP.y };
  return addStep(workflow, node, { at: belowFlow }, flowId);
}

/** Changes the fields that the edit gives. The kind comes first, because it decides which other fields are allowed. */
async function applyChange(
  workflow: Workflow,
  edit: EditOf<'change'>,
  flowId: FlowId,
  context: McpContext,
): Promise<Workflow> {
  const { step, kind, name, data, disabled } = edit;
  let result = workflow;
  if (kind) result = changeKind(result, stepNamed(flowOf(result, flowId), step).id, kind, flowId);
  const node = stepNamed(flowOf(result, flowId), step);
  if (data) result = updateNodeData(result, node.id, await patchFor(node, data, context), flowId);
  const patch = commonFieldsPatch(node, edit);
  if (Object.keys(patch).length > 0) result = updateNode(result, node.id, patch, flowId);
  // An enabled step has no `disabled` field.
  if (disabled !== undefined) result = updateNode(result, node.id, { disabled: disabled || undefined }, flowId);
  return name === undefined ? result : renameNode(result, node.id, name, flowId);
}

function applySplit(workflow: Workflow, { step, at: words }: EditOf<'split'>, flowId: FlowId): Workflow {
  const node = stepNamed(flowOf(workflow, flowId), step);
  if (!isPrompt(node)) refuse(`Only a prompt can be split, and "${node.name}" is a ${node.type} step.`);
  // `splitPrompt` counts a CRLF as one character.
  const text = node.data.prompt.replace(/\r\n?/g, '\n');
  const occurrences = text.split(words).length - 1;
  if (occurrences !== 1) refuse(`The prompt has those words ${occurrences} times. Give words that it has once.`);
  const firstHalf = text.slice(0, text.indexOf(words));
  if (isBlank(firstHalf)) refuse('Those words begin the prompt. Give the words that should begin the second step.');
  return splitPrompt(workflow, node, firstHalf.length, flowId);
}

function applyConnect(workflow: Workflow, edit: EditOf<'connect'>, flowId: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const from = stepNamed(flow, edit.from);
  const ends = { from: from.id, fromPort: portNamed(from, edit.port), to: stepNamed(flow, edit.to).id };
  const loopSettings = { maxIterations: edit.maxIterations, whenExhausted: edit.whenExhausted || undefined };
  return connect(workflow, ends, flowId, withoutUndefined(loopSettings));
}

function applyDisconnect(workflow: Workflow, edit: EditOf<'disconnect'>, flowId: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const from = stepNamed(flow, edit.from);
  const to = stepNamed(flow, edit.to);
  const port = edit.port === undefined ? undefined : portNamed(from, edit.port);
  const wireIds = flow.connections
    .filter((other) => other.from === from.id && other.to === to.id)
    .filter(({ fromPort }) => port === undefined || fromPort === port)
    .map(({ id }) => id);
  if (wireIds.length === 0) refuse(`No such wire leads from "${from.name}" to "${to.name}". read_workflow lists them.`);
  return removeWires(workflow, wireIds, flowId);
}

function applyGroup(workflow: Workflow, { name, steps, phase }: EditOf<'group'>, flowId: FlowId): Workflow {
  const members = new Set(steps.map((step) => stepNamed(flowOf(workflow, flowId), step).id));
  const id = newId('group');
  return renameNode(groupNodes(workflow, members, id, flowId, phase), id, name, flowId);
}

/** Renames an input, a result, an attached file or a field of a step, according to how `variable` begins. */
function applyRename(workflow: Workflow, { variable, name }: EditOf<'rename'>, flowId: FlowId): Workflow {
  const [scope, owner = '', field = ''] = variable.split('.');
  if (scope === 'inputs') {
    const input = findByName('input', owner, workflow.inputs ?? []);
    return renameInput(workflow, input.name, name);
  }
  if (scope === 'results') {
    const results = Object.keys(workflow.results ?? {}).map((result) => ({ name: result }));
    return renameResult(workflow, findByName('result', owner, results).name, name);
  }
  if (scope === 'files') {
    const attachment = findByName('file', owner, workflow.attachments ?? []);
    return renameAttachment(workflow, attachment.name, name);
  }
  if (scope !== 'steps' || !field) {
    refuse('Give inputs.NAME, results.NAME, files.NAME or steps.NAME.FIELD. To rename a step, use change.');
  }
  const node = stepNamed(flowOf(workflow, flowId), owner);
  const output = findByName('field', field, outputsOf(node));
  return renameOutput(workflow, node.id, output.name, name, flowId);
}

function withLayoutMode(workflow: Workflow, isAutomatic: boolean | undefined): Workflow {
  if (isAutomatic === undefined) return workflow;
  return isAutomatic ? withAutoLayout(workflow) : withManualLayout(workflow);
}

/** Applies the settings that the edit gives. */
function withSettings(workflow: Workflow, edit: EditOf<'settings'>): Workflow {
  // `given` holds fields of the workflow under their own names. The caller has already applied `autoLayout`.
  const { op, model, argumentHint, ownLayout, autoLayout, ...given } = edit;
  return { ...workflow, ...given, ...ownLayoutPatch(workflow, edit), ...commandOptionsPatch(workflow, edit) };
}

function ownLayoutPatch({ opened }: Workflow, { ownLayout }: EditOf<'settings'>): Partial<Workflow> {
  if (ownLayout === undefined) return {};
  if (!opened) refuse("This workflow was not opened from a skill, so it always has Runsheet's layout.");
  // A flag that is off is not stored, and `patched` removes a field that is undefined.
  return { opened: patched(opened, { ownLayout: ownLayout || undefined }) };
}

/** An empty `model` or `argumentHint` removes that option. */
function commandOptionsPatch(workflow: Workflow, { model, argumentHint }: EditOf<'settings'>): Partial<Workflow> {
  if (model === undefined && argumentHint === undefined) return {};
  const options: NonNullable<Workflow['slashCommandOptions']> = {};
  if (model !== undefined) options.model = model || undefined;
  if (argumentHint !== undefined) options.argumentHint = argumentHint || undefined;
  return { slashCommandOptions: patched(workflow.slashCommandOptions ?? {}, options) };
}
