import { diffArrays } from 'diff';
import type { Connection, Flow, FlowId } from '../workflow/document.ts';
import { groupOf, isDisabled, nodesById } from '../workflow/flows.ts';
import { rectOf } from '../workflow/geometry.ts';
import { callOf } from '../workflow/hooks.ts';
import {
  actionOf,
  commandOf,
  failureOf,
  isDirect,
  isWorkflowCall,
  kindOf,
  portsOf,
  type WorkflowNode,
} from '../workflow/node.ts';
import { onlyIfInWords } from '../workflow/only-if.ts';
import { isSame } from '../workflow/three-way.ts';
import { excerpt, groupBy, recordOf } from '../workflow/values.ts';
import { type Change, changedFields, type Detail, type Words } from './details.ts';
import { withoutIncidental, withoutOtherModes } from './fields.ts';

const SUMMARY_LENGTH = 100;

/**
 * The fields that are shown for an added step. Its text is shortened, but a command or a call is shown in full.
 * A field that is set to undefined is not shown.
 */
function summaryOf(node: WorkflowNode): Record<string, unknown> {
  const command = commandOf(node);
  // The label does not change what runs, so it is left out.
  if (command) return { ...command, label: undefined };
  const { title, gist } = kindOf(node);
  const action = actionOf(node);
  if (action) {
    const { server, tool = '', ...call } = callOf(action);
    return { [title]: `${server} ${tool}`, ...call, direct: isDirect(node) || undefined };
  }
  if (isWorkflowCall(node)) return { [title]: node.data.workflow, inputs: node.data.inputs };
  const { tools, sandbox } = recordOf(node.data);
  const text = excerpt(gist?.(node.data) ?? '', SUMMARY_LENGTH);
  // `tools` is a list written as text. An empty text gives a sub-agent no tools, while a missing one gives it all.
  const shownTools = tools === '' ? 'none' : tools;
  return { [title]: text || undefined, tools: shownTools, sandbox };
}

/**
 * Returns a step's `onlyIf` as a field to compare. A rule and a condition get different field names, so that a change
 * from one to the other is listed even if the words are the same.
 */
function onlyIfField({ onlyIf }: WorkflowNode): Record<string, string> {
  if (!onlyIf) return {};
  return { [onlyIf.rule ? 'only if' : 'only if the agent judges']: onlyIfInWords(onlyIf) };
}

/** A step's fields and its data as one flat object. Its id is left out, and its group is given by name. */
function comparedFieldsOf(flow: Flow, node: WorkflowNode): Record<string, unknown> {
  const { id, name, data, parentId, onlyIf, ...rest } = withoutIncidental(node) as WorkflowNode;
  const dataFields = actionOf(node) ? withoutOtherModes(data) : data;
  return { ...dataFields, ...rest, ...onlyIfField(node), 'step name': name, group: groupOf(flow, node)?.name };
}

/**
 * The command or the direct call that a step runs, and what it allows the agent to run. The result is `{}` for any step
 * that runs nothing, also a missing or disabled one.
 */
function whatMayRun(flow: Flow, node: WorkflowNode | undefined): unknown {
  if (!node || isDisabled(flow, node)) return {};
  const action = actionOf(node);
  if (action && isDirect(node)) return callOf(action);
  const permitted = kindOf(node).permits?.(node.data);
  // The label and the description do not change what runs.
  return withoutIncidental({ ...commandOf(node), ...permitted, label: undefined, description: undefined });
}

function describeWire(wire: Connection, branch: string | undefined, target: string): string {
  const words = branch ? [`${branch}:`, target] : [target];
  if (wire.maxIterations) words.push(`(at most ${wire.maxIterations})`);
  if (wire.whenExhausted) words.push('(at the limit)');
  if (wire.condition) words.push(`(if ${wire.condition})`);
  return words.join(' ');
}

/** Describes, by step id, where each step leads. */
function exitsOf(flow: Flow, nameOf: (id: string) => string): Map<string, string> {
  const exits = new Map<string, string>();
  for (const [id, wires] of groupBy(flow.connections, ({ from }) => from)) {
    const node = nodesById(flow).get(id);
    const labels = new Map(node && portsOf(node).map((port) => [port.id, port.label]));
    const descriptions = wires.map((wire) => describeWire(wire, labels.get(wire.fromPort), nameOf(wire.to)));
    // They are sorted so that the same wires in another order do not count as a change.
    exits.set(id, descriptions.sort().join(', '));
  }
  return exits;
}

/** Splits a description of exits into words. It does not split at hyphens, so a step's name stays one word. */
const WORD_BREAK = /(,? |\))/;

/** Compares two descriptions of where a step leads, word by word. The result is empty if they are the same. */
function changedExits(before = '', after = ''): Detail[] {
  if (before === after) return [];
  const words = diffArrays(before.split(WORD_BREAK), after.split(WORD_BREAK)).map(
    ({ value, added, removed }): Words => {
      const text = value.join('');
      if (added) return { text, change: 'added' };
      return removed ? { text, change: 'removed' } : { text };
    },
  );
  // `split` leaves empty strings, such as for a step with no exits, and those can end up as a piece of their own.
  return [{ field: 'leads to', words: words.filter(({ text }) => text !== '') }];
}

/** One version of a step, with the flow that it is in. `node` is undefined if that flow lacks the step. */
interface StepVersion {
  flow: Flow;
  node: WorkflowNode | undefined;
  exits: string | undefined;
}

/** Whether the change alters what may run, or lets a run succeed at an end that used to fail it. */
function isSensitive(before: StepVersion, after: StepVersion): boolean {
  const stopsFailing = before.node && after.node && failureOf(before.node) && !failureOf(after.node);
  if (stopsFailing) return true;
  return !isSame(whatMayRun(before.flow, before.node), whatMayRun(after.flow, after.node));
}

type StepChange = Pick<Change, 'sensitive' | 'change' | 'details'>;

/** Describes what happened to one step. Returns undefined if it is unchanged. */
function changeOfStep(before: StepVersion, after: StepVersion): StepChange | undefined {
  const sensitive = isSensitive(before, after);
  if (!after.node) return { sensitive, change: 'removed', details: [] };

  const exits = changedExits(before.exits, after.exits);
  if (!before.node) {
    const summary = changedFields({}, { ...summaryOf(after.node), ...onlyIfField(after.node) });
    return { sensitive, change: 'added', details: [...summary, ...exits] };
  }

  // Edits reuse the objects that they do not change, so the fields of the same object need no comparison.
  // The same object can still have a sensitive change, if its group was disabled or enabled.
  if (before.node !== after.node || sensitive) {
    const fields = changedFields(comparedFieldsOf(before.flow, before.node), comparedFieldsOf(after.flow, after.node));
    if (fields.length > 0 || sensitive) return { sensitive, change: 'changed', details: [...fields, ...exits] };
  }
  return exits.length > 0 ? { sensitive, change: 'rewired', details: exits } : undefined;
}

export function changesInSteps(before: Flow, after: Flow, flowId: FlowId): Change[] {
  const oldNodes = nodesById(before);
  const newNodes = nodesById(after);
  // Both versions use a step's latest name, so that a rename does not look like a new wire.
  const nameOf = (id: string): string => (newNodes.get(id) ?? oldNodes.get(id))?.name ?? id;
  const oldExits = exitsOf(before, nameOf);
  const newExits = exitsOf(after, nameOf);

  const changes: Change[] = [];
  for (const id of new Set([...newNodes.keys(), ...oldNodes.keys()])) {
    const change = changeOfStep(
      { flow: before, node: oldNodes.get(id), exits: oldExits.get(id) },
      { flow: after, node: newNodes.get(id), exits: newExits.get(id) },
    );
    if (change) changes.push({ subject: 'step', name: nameOf(id), nodeId: id, flowId, ...change });
  }
  return changes;
}

export function countMovedSteps(before: Flow, after: Flow): number {
  const moved = after.nodes.filter((node) => {
    const oldNode = nodesById(before).get(node.id);
    if (!oldNode) return false;
    const from = rectOf(before, oldNode);
    const to = rectOf(after, node);
    return from.x !== to.x || from.y !== to.y;
  });
  return moved.length;
}
