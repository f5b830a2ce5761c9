import type { Connection, FlowId, Workflow } from '../document.ts';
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
import { withHooksMoved } from './hooks.ts';
import { updateNode, updateNodeData } from './nodes.ts';

/** How far before the cut to look for the opening braces of a variable. */
const VARIABLE_SEARCH_LENGTH = 300;
const MAX_LABEL_LENGTH = 80;

/** Cuts a text at `offset`, without the blank space at the cut. Throws if a half is empty or a variable is cut. */
function halvesOf(text: string, offset: number): [string, string] {
  const head = text.slice(0, offset).trimEnd();
  // This removes blank lines, or the spaces at a cut inside a line. If the second half starts a line, it keeps its
  // indentation.
  const tail = text.slice(head.length).replace(/^\s*\n|^[ \t]+/, '');
  if (!head || !tail.trim()) throw new UserError('invalid', 'Put the cursor where the second step should begin.');
  if (cutsVariable(head, tail)) {
    throw new UserError('invalid', 'The cursor is inside a variable. Put it before or after.');
  }
  return [head, tail];
}

/** A cut is inside a variable if it follows an unclosed `{{`, or falls between those two braces. */
function cutsVariable(head: string, tail: string): boolean {
  const endOfHead = head.slice(-VARIABLE_SEARCH_LENGTH);
  const headOpensBraces = /\{\{[^{}\n]*$/.test(endOfHead) || endOfHead.endsWith('{');
  const tailClosesBraces = /^[^}\n]*\}/.test(tail);
  return headOpensBraces && tailClosesBraces;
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
  const spaceAtCut = text.slice(head.length, text.length - tail.length);
  const isCutBetweenLines = spaceAtCut.endsWith('\n');
  // A cut inside a line needs a new line break, so that the second step starts a line of its own.
  const spaceAfterFirst = isCutBetweenLines ? spaceAtCut : '\n';
  // The heading stays with the first half, and the blank space that followed the whole step now follows the second.
  return {
    first: { ...verbatim, after: spaceAfterFirst },
    second: { after: verbatim.after },
  };
}

function labelOfSecondHalf(text: string, firstLabel: string | undefined): string | undefined {
  const leadingHeading = /^#{1,6} +(.+)/.exec(text)?.[1];
  if (leadingHeading) return excerpt(leadingHeading, MAX_LABEL_LENGTH);
  if (!firstLabel || firstLabel.endsWith(' (continued)')) return firstLabel;
  return `${firstLabel} (continued)`;
}

/** Gives the step `toId` a copy of each failure wire of the step `fromId`. */
function withFailurePathCopied(workflow: Workflow, fromId: string, toId: string, flowId: FlowId): Workflow {
  function withCopy(wire: Connection): Connection[] {
    const isFailurePath = wire.from === fromId && wire.fromPort === FAILURE_PORT;
    return isFailurePath ? [wire, { ...wire, id: newId('wire'), from: toId }] : [wire];
  }
  return editFlow(workflow, flowId, ({ connections }) => ({ connections: connections.flatMap(withCopy) }));
}

/**
 * Splits a prompt into two consecutive steps. The second gives the result that later steps use, and takes over the
 * hooks that ran after the step. Both keep the failure path and the `onlyIf`.
 */
export function splitPrompt(workflow: Workflow, node: NodeOf<'prompt'>, offset: number, flowId?: FlowId): Workflow {
  const { name, outputs, onFailure, onlyIf, phase, disabled, position, data } = node;
  // `offset` comes from a text field, which counts a CRLF as one character, so the text must do the same.
  const text = data.prompt.replace(/\r\n?/g, '\n');
  const [head, tail] = halvesOf(text, offset);
  const layouts = layoutOfHalves(node, text, head, tail);
  const secondData = patched(data, { label: labelOfSecondHalf(tail, data.label), prompt: tail });
  const second = patched<NodeOf<'prompt'>>(
    { id: newId('prompt'), type: 'prompt', name, position, data: secondData },
    { outputs, onFailure, onlyIf, phase, disabled, verbatim: layouts.second },
  );

  let result = updateNodeData(workflow, node.id, { prompt: head }, flowId);
  result = updateNode(result, node.id, { outputs: undefined, verbatim: layouts.first }, flowId);
  result = addAfter(result, second, { from: node.id, fromPort: OUTPUT_PORT }, flowId);
  result = withFailurePathCopied(result, node.id, second.id, flowId);
  result = withHooksMoved(result, (when) => when.event === 'afterStep' && when.nodeId === node.id, second.id, flowId);

  // Adding the second step gave its name a number.
  const secondName = nodeOf(flowOf(result, flowId), second.id).name;
  return mapVariables(result, (variable, { stepOf }) =>
    stepOf(variable)?.id === node.id ? withPath(variable, stepPath(secondName, variable.field)) : variable.raw,
  );
}
