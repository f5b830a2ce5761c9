// Converts between the pieces of an opened skill's file and the fields that hold them.
import type { Workflow } from './document.ts';
import { isDisabled } from './flows.ts';
import type { Command } from './kinds/kind.ts';
import { isPrompt, type NodeOf, textsOf, type WorkflowNode } from './node.ts';
import { patched } from './values.ts';
import { asLiteral, findVariables, replaceVariables, withPlainBraces } from './variables.ts';

type PromptNode = NodeOf<'prompt'>;

/** A heading on the first line. The groups are its `#` marks, its title, and the blank space after it. */
const HEADING = /^( {0,3}#{1,6}[ \t]+)(\S(?:[^\r\n]{0,200}\S)?)([^\S\r\n]*[\r\n](?:\s*[\r\n])?)/;

const INPUT_OR_STEP_START = /(?<!\$)\{\{(?= {0,4}(?:inputs|steps)\.)/g;

/**
 * Makes the braces in a skill's text plain text: `{{name}}` becomes `{{literal:name}}`. If the text replaces a
 * `previousText`, the variables that it already had stay variables.
 */
export function withLiteralBraces(text: string, previousText = ''): string {
  const keptVariables = new Set(findVariables(previousText).map(({ raw }) => raw));
  // The author's own `{{literal:` comes first, so that it is not confused with those that are added next.
  let result = text.replaceAll('{{literal:', asLiteral);
  result = replaceVariables(result, ({ raw }) => (keptVariables.has(raw) ? raw : asLiteral(raw)));
  return escapeMalformedVariables(result, keptVariables);
}

/** Escapes text that only begins like a variable, such as `{{inputs.city}`, which would be reported as a typo. */
function escapeMalformedVariables(text: string, keptVariables: ReadonlySet<string>): string {
  return text.replace(INPUT_OR_STEP_START, (braces, offset: number) => {
    const isKept = [...keptVariables].some((raw) => text.startsWith(raw, offset));
    return isKept ? braces : asLiteral(braces);
  });
}

/** The author's heading of a step, with the blank space after it. Empty if the step has none. */
export function headingOfStep({ verbatim, data }: WorkflowNode): string {
  const title = typeof data.label === 'string' ? data.label.replace(/[\r\n]+/g, ' ').trim() : '';
  if (!verbatim?.heading || !title) return '';
  const headingMarks = verbatim.heading;
  return headingMarks + title + (verbatim.afterHeading ?? '\n\n');
}

/** A step's piece of the file, up to where the next one begins. */
export function textOfStep(node: PromptNode): string {
  return headingOfStep(node) + withPlainBraces(node.data.prompt) + (node.verbatim?.after ?? '\n\n');
}

interface StepTextOptions {
  /** Whether a heading on the first line becomes the step's label. Default: if the step has one now. */
  takesHeading?: boolean;
}

/**
 * The step with `text` as its part of the file. The `#` marks and the blank space that the label and the prompt leave
 * out are stored in `verbatim`, so that `textOfStep` gives the same text back.
 */
export function withStepText(node: PromptNode, text: string, options: StepTextOptions = {}): PromptNode {
  const hasHeadingNow = node.verbatim?.heading !== undefined;
  const { takesHeading = hasHeadingNow } = options;
  // `HEADING` needs a line break after the title. With the end trimmed, it only matches if a prompt follows.
  const headingMatch = takesHeading ? HEADING.exec(text.trimEnd()) : undefined;
  const [wholeHeading = '', headingMarks, title, spaceAfterHeading] = headingMatch ?? [];
  const body = text.slice(wholeHeading.length);
  const prompt = body.trimEnd();
  const spaceAfterPrompt = body.slice(prompt.length);
  const headingLayout = headingMarks ? { heading: headingMarks, afterHeading: spaceAfterHeading } : {};
  return {
    ...node,
    data: patched(node.data, { label: title ?? node.data.label, prompt: withLiteralBraces(prompt, node.data.prompt) }),
    verbatim: { ...headingLayout, after: spaceAfterPrompt },
  };
}

/** The piece of the file between the frontmatter and the first step. */
export function textOfInstructions({ instructions = '', opened }: Workflow): string {
  return instructions ? withPlainBraces(instructions) + (opened?.afterInstructions ?? '\n\n') : '';
}

/** The reverse of `textOfInstructions`. The blank space at the end of `text` is stored apart from the instructions. */
export function withInstructionsText(workflow: Workflow, text: string): Workflow {
  const trimmed = text.trimEnd();
  const trailingSpace = text.slice(trimmed.length);
  const afterInstructions = trimmed ? trailingSpace : undefined;
  return patched(workflow, {
    instructions: withLiteralBraces(trimmed, workflow.instructions) || undefined,
    opened: workflow.opened && patched(workflow.opened, { afterInstructions }),
  });
}

/**
 * A run of substitutions, such as `$1` or `$ARGUMENTS[0]`. Claude Code may replace them with nothing, which joins the
 * text on both sides into a command.
 */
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

/** The text of a step in which to look for `!` commands. White space at its end keeps it apart from the next step. */
function searchableTextOf(node: WorkflowNode): string {
  if (!isPrompt(node)) {
    const allTexts = textsOf(node).join('\n\n');
    return `${withPlainBraces(allTexts)}\n\n`;
  }
  // The step that came last in the author's file may end without a line break.
  const lacksLineBreak = node.verbatim?.after === '';
  return lacksLineBreak ? `${textOfStep(node)}\n\n` : textOfStep(node);
}

/** The `!` commands that are live in an export. In a workflow that was not opened from a skill, they are only text. */
export function bangCommandsOf(workflow: Workflow): Command[] {
  if (!workflow.opened) return [];
  const steps = workflow.nodes.filter((node) => mayRunCommands(node) && !isDisabled(workflow, node));
  const text = textOfInstructions(workflow) + steps.map(searchableTextOf).join('');
  return bangCommandsIn(text).map((command) => ({ command }));
}
