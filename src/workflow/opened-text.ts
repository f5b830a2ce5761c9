// Converts between the pieces of an opened skill's file and the fields that hold them.
import type { Workflow } from './document.ts';
import { isDisabled } from './flows.ts';
import type { Command } from './kinds/kind.ts';
import { isPrompt, type NodeOf, textsOf, type WorkflowNode } from './node.ts';
import { patched } from './values.ts';
import { asLiteral, findVariables, replaceVariables, withPlainBraces } from './variables.ts';

type PromptNode = NodeOf<'prompt'>;

/** A heading on the first line, and the blank lines after it. */
const HEADING = /^( {0,3}#{1,6}[ \t]+)(\S(?:[^\r\n]{0,200}\S)?)([^\S\r\n]*[\r\n](?:\s*[\r\n])?)/;

const VARIABLE_START = /(?<!\$)\{\{(?= {0,4}(?:inputs|steps)\.)/g;

/** Escapes the braces in a skill's text. Only the variables that the field's `earlier` text used stay variables. */
export function withLiteralBraces(text: string, earlier = ''): string {
  const keptVariables = new Set(findVariables(earlier).map(({ raw }) => raw));
  const withEscapesEscaped = text.replaceAll('{{literal:', asLiteral);
  const escaped = replaceVariables(withEscapesEscaped, ({ raw }) => (keptVariables.has(raw) ? raw : asLiteral(raw)));
  // Text that only begins like a variable, such as `{{inputs.city}`, is escaped too, or it would be reported as a typo.
  return escaped.replace(VARIABLE_START, (braces, offset: number) => {
    const isKept = [...keptVariables].some((raw) => escaped.startsWith(raw, offset));
    return isKept ? braces : asLiteral(braces);
  });
}

/** The author's heading of a step, with the blank space after it. Empty if the step has none. */
export function headingOfStep({ verbatim, data }: WorkflowNode): string {
  const title = typeof data.label === 'string' ? data.label.replace(/[\r\n]+/g, ' ').trim() : '';
  if (!verbatim?.heading || !title) return '';
  return verbatim.heading + title + (verbatim.afterHeading ?? '\n\n');
}

/** A step's piece of the file, up to where the next one begins. */
export function textOfStep(node: PromptNode): string {
  return headingOfStep(node) + withPlainBraces(node.data.prompt) + (node.verbatim?.after ?? '\n\n');
}

interface StepTextOptions {
  /** Whether a heading on the first line becomes the step's label. Default: if the step has one now. */
  takesHeading?: boolean;
  /** The text whose variables stay variables. Default: the step's present prompt. */
  earlier?: string;
}

/** The step with `text` as its piece of the file, so that `textOfStep` gives that text back. */
export function withStepText(node: PromptNode, text: string, options: StepTextOptions = {}): PromptNode {
  const { takesHeading = node.verbatim?.heading !== undefined, earlier = node.data.prompt } = options;
  const headingMatch = takesHeading ? HEADING.exec(text.trimEnd()) : undefined;
  const [headingLine = '', heading, title, afterHeading] = headingMatch ?? [];
  const prompt = text.slice(headingLine.length).trimEnd();
  const after = text.slice(headingLine.length + prompt.length);
  return {
    ...node,
    data: patched(node.data, { label: title ?? node.data.label, prompt: withLiteralBraces(prompt, earlier) }),
    verbatim: heading ? { heading, afterHeading, after } : { after },
  };
}

/** The piece of the file between the frontmatter and the first step. */
export function textOfInstructions({ instructions = '', opened }: Workflow): string {
  return instructions ? withPlainBraces(instructions) + (opened?.afterInstructions ?? '\n\n') : '';
}

export function withInstructionsText(workflow: Workflow, text: string): Workflow {
  const words = text.trimEnd();
  const afterInstructions = words ? text.slice(words.length) : undefined;
  return patched(workflow, {
    instructions: withLiteralBraces(words, workflow.instructions) || undefined,
    opened: workflow.opened && patched(workflow.opened, { afterInstructions }),
  });
}

/** Claude Code may replace these by nothing, which joins their neighbours. */
const GAP = String.raw`(?:\$(?:\w+(?:\[\d+\])?|\{[\w.]*\})){0,20}`;
const FENCED_COMMAND = String.raw`(?:\x60${GAP}){3}![\s\S]*?\x60{3}`;
const INLINE_COMMAND = String.raw`!(?<=(?:^|\s)${GAP}!)${GAP}\x60[^\x60]+\x60`;
const BANG_COMMANDS = [FENCED_COMMAND, INLINE_COMMAND].map((pattern) => new RegExp(pattern, 'g'));

/** What Claude Code runs as it loads a text, each as it is written. A code fence around one does not stop it. */
export function bangCommandsIn(text: string): string[] {
  if (!text.includes('!')) return [];
  const plain = text.replace(/\r\n?/g, '\n');
  return [...new Set(BANG_COMMANDS.flatMap((pattern) => plain.match(pattern) ?? []))];
}

/** Whether the `!` commands in a step of an opened skill are live. They stay so if the author's step changes its kind. */
export const mayRunCommands = (node: WorkflowNode): boolean => isPrompt(node) || node.verbatim !== undefined;

/** The `!` commands that are live in an export. In a workflow that was not opened from a skill, they are only text. */
export function bangCommandsOf(workflow: Workflow): Command[] {
  if (!workflow.opened) return [];
  const steps = workflow.nodes.filter((node) => mayRunCommands(node) && !isDisabled(workflow, node));
  const texts = steps.map((node) => {
    if (!isPrompt(node)) return `${withPlainBraces(textsOf(node).join('\n\n'))}\n\n`;
    // The last step of a file may lack a line break. One is added, so that its text does not run into that of a later
    // step.
    return textOfStep(node) + (node.verbatim?.after === '' ? '\n\n' : '');
  });
  return bangCommandsIn(textOfInstructions(workflow) + texts.join('')).map((command) => ({ command }));
}
