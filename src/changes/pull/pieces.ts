// An opened skill's file consists of pieces of the author's text, and each is pulled whole, whatever was edited in it.

import type { FieldRef } from '../../export/markdown/print.ts';
import { verbatimFrontmatter } from '../../export/verbatim/frontmatter.ts';
import { withFrontmatterText } from '../../import/markdown/settings.ts';
import type { Workflow } from '../../workflow/document.ts';
import { removeAndHeal } from '../../workflow/edits/wires.ts';
import { nodesById } from '../../workflow/flows.ts';
import { isPrompt } from '../../workflow/node.ts';
import { textOfInstructions, textOfStep, withInstructionsText, withStepText } from '../../workflow/opened-text.ts';
import { isBlank, mapKeeping } from '../../workflow/values.ts';

/** The `field` of a piece is `['piece', KIND]`. */
export const pieceKindOf = ({ field: [first, kind] }: FieldRef): string | undefined =>
  first === 'piece' ? kind : undefined;

/** An export may add frontmatter keys for its target, gates or hooks. The workflow's own text has none of them. */
const NO_ADDED_KEYS = { overrides: {}, defaults: {} };

/** Returns undefined if the workflow no longer has the piece. */
export function readPiece(workflow: Workflow, ref: FieldRef): string | undefined {
  const { opened } = workflow;
  if (!opened) return undefined;
  const kind = pieceKindOf(ref);
  if (kind === 'frontmatter') return verbatimFrontmatter(workflow, opened, NO_ADDED_KEYS);
  if (kind === 'instructions') return textOfInstructions(workflow);
  if (ref.nodeId === undefined) return undefined;
  const node = nodesById(workflow).get(ref.nodeId);
  return node && isPrompt(node) ? textOfStep(node) : undefined;
}

/** Writes edited pieces of an opened skill into the workflow. A step whose text is now blank is removed. */
export function writePieces(workflow: Workflow, pieces: { ref: FieldRef; text: string }[]): Workflow {
  let result = workflow;
  const stepTexts = new Map<string, string>();
  for (const { ref, text } of pieces) {
    if (ref.nodeId !== undefined) stepTexts.set(ref.nodeId, text);
    else if (pieceKindOf(ref) === 'frontmatter') result = withFrontmatterText(result, text);
    else result = withInstructionsText(result, text);
  }
  return stepTexts.size === 0 ? result : withStepTexts(result, stepTexts);
}

/** Sets the texts of steps, which are given by step id, and removes each step whose text is blank. */
function withStepTexts(workflow: Workflow, stepTexts: Map<string, string>): Workflow {
  const nodes = mapKeeping(workflow.nodes, (node) => {
    const text = stepTexts.get(node.id);
    if (text === undefined || !isPrompt(node)) return node;
    const edited = withStepText(node, text);
    // `withStepText` marks a step as part of the original skill. A step that was added in Runsheet takes only the new
    // data, because with that mark it would lose its title and no longer be enforced.
    return node.verbatim ? edited : { ...node, data: edited.data };
  });
  const emptied = [...stepTexts].filter(([, text]) => isBlank(text)).map(([id]) => id);
  return emptied.length > 0 ? removeAndHeal({ ...workflow, nodes }, emptied) : { ...workflow, nodes };
}
