import type { Workflow } from '../workflow/document.ts';
import { isBlank } from '../workflow/values.ts';
import { withPlainBraces } from '../workflow/variables.ts';
import { authorPrompt, type Block, heading, ofWorkflow, paragraph } from './markdown/tree.ts';
import { literalNote } from './values.ts';
import { AGENT, HEADINGS } from './wording.ts';

export function instructionBlocks({ instructions = '' }: Workflow): Block[] {
  if (isBlank(instructions)) return [];
  const { keepsMarks, blocks } = literalNote([instructions]);
  return [
    heading(2, HEADINGS.instructions),
    ...authorPrompt(keepsMarks ? instructions : withPlainBraces(instructions), ofWorkflow('instructions')),
    ...blocks,
  ];
}

/** Tells the agent to pass the instructions on to a sub-agent that has no exported file of its own. */
export const forwardInstructionsBlocks = ({ instructions }: Workflow): Block[] =>
  isBlank(instructions) ? [] : [paragraph(AGENT.instructions)];
