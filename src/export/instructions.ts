import type { Workflow } from '../workflow/document.ts';
import { isBlank } from '../workflow/values.ts';
import { withPlainBraces } from '../workflow/variables.ts';
import { authorPrompt, type Block, heading, ofWorkflow, paragraph } from './markdown/tree.ts';
import { plainBracesNote } from './values.ts';
import { AGENT, HEADINGS } from './wording.ts';

export function instructionBlocks({ instructions = '' }: Workflow): Block[] {
  if (isBlank(instructions)) return [];
  const note = plainBracesNote([instructions]);
  const shown = note.keepsLiteralPrefix ? instructions : withPlainBraces(instructions);
  return [heading(2, HEADINGS.instructions), ...authorPrompt(shown, ofWorkflow('instructions')), ...note.blocks];
}

/** Tells the agent to pass the instructions on to a sub-agent that has no exported file of its own. */
export const forwardInstructionsBlocks = ({ instructions }: Workflow): Block[] =>
  isBlank(instructions) ? [] : [paragraph(AGENT.instructions)];
