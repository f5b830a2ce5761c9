import type { Workflow } from '../../../workflow/document.ts';
import { nameClaimer, toName } from '../../../workflow/names.ts';
import type { NodeOf } from '../../../workflow/node.ts';
import type { Opened } from '../../../workflow/opened.ts';
import { bangCommandsIn, withLiteralBraces, withStepText } from '../../../workflow/opened-text.ts';
import { assertNodeCount, refusal } from '../../refusal.ts';
import { type Fields, type Log, quoted } from '../../report.ts';
import { attachmentsOf } from '../attachments.ts';
import { noteUnclosedFence } from '../parse.ts';
import { settingsOf, withoutUnset } from '../settings.ts';
import { type Skill, wire } from '../skill.ts';
import { type Part, stepPartsOf } from './outline.ts';
import { withoutNumber } from './titles.ts';

/**
 * A chain of the author's own steps. The file is only cut into pieces, each of which goes into one field, so that the
 * export can join them again. No branch is guessed from prose.
 */
export function fromHandWritten(skill: Skill, log: Log): Fields {
  const { lines, lineEnd } = linesOf(skill.written);
  const frontmatterLines = skill.bodyStart === 0 ? 0 : skill.text.slice(0, skill.bodyStart).split('\n').length;
  const firstLine = lines.findIndex((line, index) => index >= frontmatterLines && line.trim() !== '');
  if (firstLine < 0) throw refusal('There is no text after the frontmatter. Write what the agent should do.');
  const parts = stepPartsOf(skill, firstLine);
  assertNodeCount(parts.length);
  log.note(
    'MARKDOWN_CONVERTED',
    parts.length > 1
      ? 'An export gives this file back exactly, and changes only the lines that you edit. The steps are shown in a row, as no branch is guessed from prose.'
      : 'An export gives this file back exactly. It has no numbered headings or main list, so it is one step. "Split here" in the editor divides it.',
  );
  noteUnclosedFence(skill, log);
  for (const command of bangCommandsIn(skill.text.slice(skill.bodyStart))) {
    log.note('COMMAND_FOUND', `Claude Code runs ${quoted(command)} as it loads this. An export needs your trust.`);
  }

  const opening = lines.slice(firstLine, parts[0]?.line);
  const openingText = opening.join('');
  const instructions = openingText.trimEnd();
  if (instructions) log.note('SECTION_PLACED', `${placeOf(firstLine, opening)} became the instructions.`);

  const claim = nameClaimer(['start', 'end']);
  const groups = new Map<Part['group'], Fields>();
  const steps = parts.map((part, index) => {
    if (part.group && !groups.has(part.group)) {
      groups.set(part.group, node('group', claim(slugOf(part.group.title)), { label: part.group.title }));
    }
    const own = lines.slice(part.line, parts[index + 1]?.line);
    const step = stepOf(part, own.join(''), claim(slugOf(part.title)), groups.get(part.group));
    log.on(step).note('SECTION_PLACED', `${placeOf(part.line, own)} became this step.`);
    return step;
  });

  const settings = settingsOf(skill.frontmatter);
  const name = settings.name || skill.name || 'workflow';
  const opened: Opened = {
    ...skill.place,
    name,
    frontmatter: lines.slice(0, firstLine).join(''),
    afterInstructions: instructions ? openingText.slice(instructions.length) : undefined,
    lineEnd,
    encoding: skill.encoding,
  };
  const attachments = attachmentsOf(skill, log);
  const chain = [node('start', 'start', { label: 'Start' }), ...steps, node('end', 'end', { label: 'End' })];
  return {
    name,
    description: settings.description,
    instructions: withLiteralBraces(instructions) || undefined,
    attachments: attachments.length > 0 ? attachments : undefined,
    slashCommandOptions: { ...settings.options, keepSubstitutions: true } satisfies Workflow['slashCommandOptions'],
    opened: withoutUnset(opened),
    nodes: [...groups.values(), ...chain],
    connections: chain.slice(1).map(({ id }, index) => wire(String(chain[index]?.id), String(id))),
  };
}

/** Each line with its line break, which is LF where the whole file has one kind. */
function linesOf(written: string): { lines: string[]; lineEnd: Opened['lineEnd'] } {
  const lines = written.split(/(?<=\n|\r(?!\n))/);
  const [only, other] = new Set(written.match(/\r\n?|\n/g));
  if (other !== undefined || (only !== '\r\n' && only !== '\r')) return { lines, lineEnd: undefined };
  return { lines: lines.map((line) => line.replace(only, '\n')), lineEnd: only };
}

const node = (type: string, name: string, data: Fields): Fields => ({ id: name, type, name, data });

function stepOf({ title, isTitleLine = false }: Part, text: string, name: string, group?: Fields): Fields {
  const empty = { ...node('prompt', name, { label: title || undefined, prompt: '' }), parentId: group?.id };
  // It gets its position when the whole workflow is laid out.
  return withoutUnset(withStepText(empty as NodeOf<'prompt'>, text, { takesHeading: isTitleLine }));
}

const slugOf = (title: string): string =>
  toName(withoutNumber(title).toLowerCase().split(/\s+/).slice(0, 4).join(' ').replace(/ - /g, ' '), 'prompt');

function placeOf(start: number, lines: string[]): string {
  const last = lines.findLastIndex((line) => line.trim());
  return last === 0 ? `Line ${start + 1}` : `Lines ${start + 1} to ${start + last + 1}`;
}
