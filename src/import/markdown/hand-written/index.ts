import type { Workflow } from '../../../workflow/document.ts';
import { countFrontmatterLines } from '../../../workflow/frontmatter.ts';
import { nameClaimer, toName } from '../../../workflow/names.ts';
import type { NodeOf } from '../../../workflow/node.ts';
import type { Opened } from '../../../workflow/opened.ts';
import { bangCommandsIn, withLiteralBraces, withStepText } from '../../../workflow/opened-text.ts';
import { holdsSecret } from '../../../workflow/secrets.ts';
import { unlessEmpty, withoutUndefined } from '../../../workflow/values.ts';
import { newNode, wiresAlong, withStartAndEnd } from '../../chain.ts';
import { assertNodeCount } from '../../refusal.ts';
import { type Fields, type Log, quoted } from '../../report.ts';
import { attachmentsOf } from '../attachments.ts';
import { noteUnclosedFence } from '../parse.ts';
import { settingsOf } from '../settings.ts';
import type { Skill } from '../skill.ts';
import { findSteps } from './outline.ts';
import type { Part } from './part.ts';
import { withoutNumber } from './titles.ts';

/**
 * Makes a chain of the author's own steps. The file is only cut into pieces, and each piece goes into one field, so
 * that the export can join them again. No branch is guessed from prose.
 */
export function fromHandWritten(skill: Skill, log: Log): Fields {
  const { lines, lineEnd } = splitLines(skill.originalText);
  const bodyLine = firstLineOfBody(skill, lines);
  const hasBody = bodyLine < lines.length;
  const parts = hasBody ? findSteps(skill, bodyLine) : [];
  assertNodeCount(parts.length);

  log.note('MARKDOWN_CONVERTED', summaryOf(parts.length));
  noteUnclosedFence(skill, log);
  noteCommands(skill, log);

  const openingLines = lines.slice(bodyLine, parts[0]?.line);
  const openingText = openingLines.join('');
  const instructions = openingText.trimEnd();
  const spaceAfterInstructions = openingText.slice(instructions.length);
  if (instructions) log.note('SECTION_PLACED', `${describeLines(bodyLine, openingLines)} became the instructions.`);

  const { groups, steps } = nodesOf(parts, lines, skill.knownSecrets, log);
  const chain = withStartAndEnd(steps);
  const settings = settingsOf(skill.frontmatter);
  const name = settings.name || skill.name || 'workflow';
  // The export needs these details of the original file to write it back unchanged.
  const opened: Opened = {
    ...skill.place,
    name,
    frontmatter: lines.slice(0, bodyLine).join(''),
    afterInstructions: instructions ? spaceAfterInstructions : undefined,
    lineEnd,
    encoding: skill.encoding,
  };
  const attachments = attachmentsOf(skill, log);
  return {
    name,
    description: settings.description,
    instructions: withLiteralBraces(instructions) || undefined,
    attachments: unlessEmpty(attachments),
    // The author wrote any `$1` or `CLAUDE_` variable for Claude Code to fill in, so the export must keep it.
    slashCommandOptions: { ...settings.options, keepSubstitutions: true } satisfies Workflow['slashCommandOptions'],
    opened: withoutUndefined(opened),
    nodes: [...groups, ...chain],
    connections: wiresAlong(chain),
  };
}

/** The index of the first line of text after the frontmatter, or the number of lines if there is none. */
function firstLineOfBody({ text, bodyStart }: Skill, lines: string[]): number {
  // If the frontmatter could not be read, `bodyStart` is 0 and the frontmatter counts as text.
  const frontmatterLines = bodyStart === 0 ? 0 : countFrontmatterLines(text);
  const firstTextLine = lines.findIndex((line, index) => index >= frontmatterLines && line.trim() !== '');
  return firstTextLine < 0 ? lines.length : firstTextLine;
}

function noteCommands({ text, bodyStart }: Skill, log: Log): void {
  for (const command of bangCommandsIn(text.slice(bodyStart))) {
    log.note('COMMAND_FOUND', `Claude Code runs ${quoted(command)} as it loads this. An export needs your trust.`);
  }
}

function summaryOf(stepCount: number): string {
  if (stepCount === 0) return 'An export gives this file back exactly. It has only frontmatter, so it has no steps.';
  if (stepCount === 1) {
    return 'An export gives this file back exactly. It has no numbered headings or main list, so it is one step. "Split here" in the editor divides it.';
  }
  return 'An export gives this file back exactly, and changes only the lines that you edit. The steps are shown in a row, as no branch is guessed from prose.';
}

/** Splits a text into lines that keep their line breaks. If the whole file uses CRLF or CR, they are changed to LF. */
function splitLines(text: string): { lines: string[]; lineEnd: Opened['lineEnd'] } {
  const lines = text.split(/(?<=\n|\r(?!\n))/);
  const lineEnds = new Set(text.match(/\r\n?|\n/g));
  const [lineEnd] = lineEnds;
  if (lineEnds.size > 1 || (lineEnd !== '\r\n' && lineEnd !== '\r')) return { lines, lineEnd: undefined };
  return { lines: lines.map((line) => line.replace(lineEnd, '\n')), lineEnd };
}

/** The nodes have no positions. They get those when the whole workflow is laid out. */
function nodesOf(
  parts: Part[],
  lines: string[],
  secrets: readonly string[],
  log: Log,
): { groups: Fields[]; steps: Fields[] } {
  const claimName = nameClaimer(['start', 'end']);
  const groups = new Map<Part['group'], Fields>();
  const steps = parts.map((part, index) => {
    const { group } = part;
    if (group && !groups.has(group)) {
      groups.set(group, newNode('group', claimName(nameFromTitle(group.title, secrets)), { label: group.title }));
    }
    const ownLines = lines.slice(part.line, parts[index + 1]?.line);
    const name = claimName(nameFromTitle(part.title, secrets));
    const step = promptStepOf(part, ownLines.join(''), name, groups.get(group));
    log.on(step).note('SECTION_PLACED', `${describeLines(part.line, ownLines)} became this step.`);
    return step;
  });
  return { groups: [...groups.values()], steps };
}

function promptStepOf({ title, isTitleLine = false }: Part, text: string, name: string, group?: Fields): Fields {
  const empty = { ...newNode('prompt', name, { label: title || undefined, prompt: '' }), parentId: group?.id };
  return withoutUndefined(withStepText(empty as NodeOf<'prompt'>, text, { takesHeading: isTitleLine }));
}

/** Makes a name from a title's first words: "Step 2: Build - fast" gives `build-fast`. The fallback is `prompt`. */
function nameFromTitle(title: string, secrets: readonly string[]): string {
  // The name is also the step's id, so the user could never remove a secret from it.
  if (holdsSecret(title, secrets)) return 'prompt';
  const firstWords = withoutNumber(title).toLowerCase().split(/\s+/).slice(0, 4);
  return toName(firstWords.join(' ').replaceAll(' - ', ' '), 'prompt');
}

/** Gives "Lines 4 to 9", without any blank lines at the end. `start` counts from 0. */
function describeLines(start: number, lines: string[]): string {
  const last = lines.findLastIndex((line) => line.trim());
  return last === 0 ? `Line ${start + 1}` : `Lines ${start + 1} to ${start + last + 1}`;
}
