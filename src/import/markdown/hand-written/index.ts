import { stringsIn } from '../../../workflow/mcp/server-text.ts';
import { nameClaimer, toName } from '../../../workflow/names.ts';
import { assertNodeCount, refusal } from '../../refusal.ts';
import { type Fields, type Log, quoted } from '../../report.ts';
import { attachmentsOf } from '../attachments.ts';
import { noteUnclosedFence, withoutBlankEdges } from '../parse.ts';
import { settingsOf } from '../settings.ts';
import { type Skill, wire } from '../skill.ts';
import { Commands } from './commands.ts';
import { type Part, partsOf } from './outline.ts';
import { withoutNumber } from './titles.ts';

/** A chain of the author's own steps, word for word. No branch is guessed from prose. */
export function fromHandWritten(skill: Skill, log: Log): Fields {
  const { name, description, options } = settingsOf(skill.frontmatter);
  const lines = skill.text.split('\n');
  const parts = partsOf(skill, skill.bodyStart && skill.text.slice(0, skill.bodyStart).split('\n').length);
  assertNodeCount(parts.filter(({ isStep }) => isStep).length);
  log.note(
    'MARKDOWN_CONVERTED',
    parts.length > 1
      ? 'This is a hand-written skill or command. Its steps run one after another, as no branch is guessed from prose.'
      : 'No numbered headings or main list were found, so the text is one prompt. "Split here" in the editor divides it.',
  );
  noteUnclosedFence(skill, log);

  const attachments = attachmentsOf(skill, log);
  const claim = nameClaimer(['start', 'end']);
  const commands = new Commands({ claim, attachments, folder: skill.folder });
  const groups = new Map<Part['group'], Fields>();
  const steps: Fields[] = [];
  const instructions: string[] = [];

  function groupOf({ group }: Part): Fields | undefined {
    if (!group) return undefined;
    const known = groups.get(group);
    if (known) return known;
    const added = node('group', claim(slugOf(group.title)), { label: group.title });
    groups.set(group, added);
    log.on(added).note('SECTION_PLACED', 'It holds steps, so it became a group. Its own text opens the first of them.');
    return added;
  }

  for (const [index, part] of parts.entries()) {
    const own = lines.slice(part.line, parts[index + 1]?.line);
    const whole = textOf(own);
    if (!whole) continue;
    const place = placeOf(part.line, own);
    if (!part.isStep) {
      instructions.push(commands.takeFrom(whole));
      log.note('SECTION_PLACED', `${part.title ? `${quoted(part.title)}: ` : ''}${place} went to the instructions.`);
      continue;
    }
    const prompt = commands.takeFrom((part.isTitleLine && textOf(own.slice(1))) || whole);
    const parentId = groupOf(part)?.id;
    const data = { ...(part.title && { label: part.title }), prompt };
    const step = { ...node('prompt', claim(slugOf(part.title)), data), ...(parentId !== undefined && { parentId }) };
    steps.push(step);
    log.on(step).note('SECTION_PLACED', `${place} became this step.`);
  }
  if (steps.length === 0) throw refusal('There is no text after the frontmatter. Write what the agent should do.');

  const commandSteps = [...commands.steps.values()].map((step) => node('shell', step.name, step.data));
  for (const step of commandSteps) {
    const message = `This "!" command now runs first, and {{steps.${step.name}}} stands where it stood. Importing does not trust it.`;
    log.on(step).note('COMMAND_FOUND', message);
  }
  const chain = [
    node('start', 'start', { label: 'Start' }),
    ...commandSteps,
    ...steps,
    node('end', 'end', { label: 'End' }),
  ];
  return {
    name,
    description,
    inputs: commands.inputs.size > 0 ? [...commands.inputs.values()] : undefined,
    instructions: instructions.join('\n\n') || undefined,
    attachments: attachments.length > 0 ? attachments : undefined,
    slashCommandOptions: { ...options, keepSubstitutions: true },
    nodes: [...groups.values(), ...chain, ...commentsAsNote(skill, claim, log)],
    connections: chain.slice(1).map(({ id }, index) => wire(String(chain[index]?.id), String(id))),
  };
}

const node = (type: string, name: string, data: Fields): Fields => ({ id: name, type, name, data });

const slugOf = (title: string): string =>
  toName(withoutNumber(title).toLowerCase().split(/\s+/).slice(0, 4).join(' ').replace(/ - /g, ' '), 'prompt');

/** Without the rule that only parted it from the next section. */
const textOf = (lines: string[]): string =>
  withoutBlankEdges(withoutBlankEdges(lines.join('\n')).replace(/(?:^|\n\n)---$/, ''));

function placeOf(start: number, lines: string[]): string {
  const [first, last] = [lines.findIndex((line) => line.trim()), lines.findLastIndex((line) => line.trim())];
  return first === last ? `Line ${start + first + 1}` : `Lines ${start + first + 1} to ${start + last + 1}`;
}

/** What may be a comment, as far as a quotation mark that could close a value. */
const AFTER_HASH = /(?<!\S)#[^"'\\\n]*/g;

/** No agent reads them, and settings have no place for them. */
function commentsAsNote({ text, bodyStart, frontmatter }: Skill, claim: (name: string) => string, log: Log): Fields[] {
  const inValues = new Set(stringsIn(frontmatter).flatMap((value) => value.match(AFTER_HASH) ?? []));
  const comments = text
    .slice(0, bodyStart)
    .split('\n')
    .filter((line) => line.startsWith('#') || line.match(AFTER_HASH)?.some((words) => !inValues.has(words)));
  if (comments.length === 0) return [];
  log.note('SECTION_PLACED', 'The comments in the frontmatter went to a note, which is not exported.');
  return [node('note', claim('comments'), { label: 'From the frontmatter', text: comments.join('\n') })];
}
