import type { FlowId, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { flowOf, nodeOf } from '../flows.ts';
import { FAILURE_PORT, OUTPUT_PORT } from '../kinds/kind.ts';
import { newId } from '../names.ts';
import type { NodeOf } from '../node.ts';
import { mapVariables } from '../references.ts';
import { excerpt, patched } from '../values.ts';
import { stepPath, withPath } from '../variables.ts';
import { addAfter } from './add-step.ts';
import { editFlow } from './flow.ts';
import { updateNode, updateNodeData } from './nodes.ts';

function halvesOf(text: string, offset: number): [string, string] {
  const head = text.slice(0, offset).trimEnd();
  // A line keeps its indentation.
  const tail = text.slice(head.length).replace(/^\s*\n|^[ \t]+/, '');
  if (!head || !tail.trim()) throw new UserError('invalid', 'Put the cursor where the second step should begin.');
  if (/\{\{[^{}\n]*$|\{$/.test(head.slice(-300)) && /^[^}\n]*\}/.test(tail)) {
    throw new UserError('invalid', 'The cursor is inside a variable. Put it before or after.');
  }
  return [head, tail];
}

type VerbatimLayout = NodeOf<'prompt'>['verbatim'];

/** In an opened skill, the blank space at the cut is kept, so that a split between lines leaves the export as it is. */
function layoutOfHalves(
  { verbatim }: NodeOf<'prompt'>,
  text: string,
  head: string,
  tail: string,
): Record<'first' | 'second', VerbatimLayout> {
  if (!verbatim) return { first: undefined, second: undefined };
  const space = text.slice(head.length, text.length - tail.length);
  return { first: { ...verbatim, after: space.endsWith('\n') ? space : '\n' }, second: { after: verbatim.after } };
}

function labelOfSecondHalf(text: string, firstLabel: string | undefined): string | undefined {
  const heading = /^#{1,6} +(.+)/.exec(text)?.[1];
  if (heading) return excerpt(heading, 80);
  return firstLabel && `${firstLabel.replace(/ \(continued\)$/, '')} (continued)`;
}
/**
 * Splits a prompt into two consecutive steps. The second gives the result that later steps use, and takes over the
 * hooks that ran after the step. Both keep the failure path and the `onlyIf`.
 */
export function splitPrompt(workflow: Workflow, node: NodeOf<'prompt'>, offset: number, flowId?: FlowId): Workflow {
  const id = newId('prompt');
  const { name, outputs, onFailure, onlyIf, phase, disabled, position, data } = node;
  // A text field counts a CRLF as one character.
  const text = data.prompt.replace(/\r\n?/g, '\n');
  const [head, tail] = halvesOf(text, offset);
  const label = labelOfSecondHalf(tail, data.label);
  const { first: firstLayout, second: secondLayout } = layoutOfHalves(node, text, head, tail);
  const second = patched<NodeOf<'prompt'>>(
    { id, type: 'prompt', name, position, data: patched(data, { label, prompt: tail }) },
    { outputs, onFailure, onlyIf, phase, disabled, verbatim: secondLayout },
  );
  const shortened = updateNode(
    updateNodeData(workflow, node.id, { prompt: head }, flowId),
    node.id,
    { outputs: undefined, verbatim: firstLayout },
    flowId,
  );
  const chained = addAfter(shortened, second, { from: node.id, fromPort: OUTPUT_PORT }, flowId);
  const joined = editFlow(chained, flowId, ({ connections }) => ({
    connections: connections.flatMap((wire) =>
      wire.from === node.id && wire.fromPort === FAILURE_PORT ? [wire, { ...wire, id: newId('wire'), from: id }] : wire,
    ),
  }));
  const added = nodeOf(flowOf(joined, flowId), id);
  const mcpHooks = joined.mcpHooks?.map((hook) =>
    hook.when.event === 'afterStep' && hook.when.nodeId === node.id
      ? { ...hook, when: { ...hook.when, nodeId: id } }
      : hook,
  );
  return mapVariables(flowId === undefined ? patched(joined, { mcpHooks }) : joined, (variable, { stepOf }) =>
    stepOf(variable)?.id === node.id ? withPath(variable, stepPath(added.name, variable.field)) : variable.raw,
  );
}
