// An opened skill is written back exactly, and an edit changes only its own lines.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: they are shell variables
import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { exportWorkflow, readWorkflow, serializeWorkflow } from '../../../src/index.ts';
import { readAttachments } from '../../../src/project/attachments.ts';
import { readToConvert, sourceOnDisk } from '../../../src/project/skills.ts';
import { ofType, readAmong } from './support.ts';

/** Through the workflow's file, as it is between opening and exporting. */
const stored = (workflow) => readWorkflow(serializeWorkflow(workflow)).workflow;

function entryOf(workflow) {
  const { files, validation } = exportWorkflow(stored(workflow), { trustShellHooks: true });
  if (files.length === 0) throw new Error(JSON.stringify(validation));
  return files[0];
}

const bytesOf = (file) => Buffer.from(file.copy?.bytes ?? file.bytes ?? file.text);
const writtenBack = (source) => bytesOf(entryOf(readAmong(source).workflow));

const VARIANTS = {
  'as it is': (text) => text,
  CRLF: (text) => text.replace(/\r?\n/g, '\r\n'),
  CR: (text) => text.replace(/\r?\n/g, '\r'),
  'mixed line ends': (text) => text.replace(/\n(.*\n)/g, '\r\n$1'),
  'a byte-order mark': (text) => `\uFEFF${text}`,
  'two byte-order marks': (text) => `\uFEFF\uFEFF${text}`,
  'no last line break': (text) => text.trimEnd(),
  'blank lines around it': (text) => `\n \n${text}\n\n\t\n`,
  'spaces at line ends': (text) => text.replaceAll('\n', '  \n'),
  'UTF-16LE': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  'UTF-16BE': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
};

const { RUNSHEET_SKILLS, RUNSHEET_MARKDOWN } = process.env;
const folders = [RUNSHEET_SKILLS, RUNSHEET_MARKDOWN && join(RUNSHEET_MARKDOWN, 'hand-written')].filter(Boolean);
const samples = folders.flatMap((folder) =>
  readdirSync(folder, { recursive: true })
    .filter((path) => path.endsWith('.md'))
    .map((path) => ({ folder, path })),
);

describe.skipIf(folders.length === 0)('real skills and commands', () => {
  test('there are some', () => {
    expect(samples).not.toEqual([]);
  });

  test.each(samples)('$path comes back under its name, with its files', async ({ folder, path }) => {
    const file = join(folder, path);
    const { workflow } = await readToConvert(folder, sourceOnDisk(file), []);
    const attached = readAttachments(folder, workflow.attachments);
    const { files } = exportWorkflow(stored(workflow), { attached, trustShellHooks: true });
    const isSkill = basename(file) === 'SKILL.md';
    const place = isSkill ? `.claude/skills/${basename(dirname(file))}` : '.claude/commands';
    const originals = isSkill ? readdirSync(dirname(file), { recursive: true, withFileTypes: true }) : [];
    expect(files[0].path).toBe(`${place}/${basename(file)}`);
    if (isSkill) expect(files).toHaveLength(originals.filter((entry) => entry.isFile()).length);
    for (const one of files) {
      expect(bytesOf(one).equals(readFileSync(join(dirname(file), one.path.slice(place.length)))), one.path).toBe(true);
    }
  });

  test.each(samples)('$path comes back however it was saved', ({ folder, path }) => {
    for (const [name, vary] of Object.entries(VARIANTS)) {
      const bytes = Buffer.from(vary(readFileSync(join(folder, path), 'utf8')));
      expect(writtenBack(bytes).equals(bytes), name).toBe(true);
    }
  });
});

const LINE_STARTS = [
  ...['', '', '# ', '## Phase 1: ', '### Step 2 ', '## Rules ', '### 3. ', '## Setup ', '## Process ', '  ## 4. '],
  ...['1. ', '2. ', '3) ', '   - ', '> ', '**Step 4** ', '    ', '\t', '| a | '],
];
const WHOLE_LINES = [
  '',
  '',
  ' ',
  '```',
  '~~~',
  '---',
  '===',
  '<steps>',
  '</steps>',
  '<step>',
  '</step>',
  '<!--',
  '-->',
];
const WORDS = [
  ...['', '', '', '{{name}}', '{{{x}}}', '{{literal:a}}', '{{inputs.a', '{{steps.a?}}', '${{ a.b }}', '${{steps.a}}'],
  ...[
    '$1',
    '\\$ARGUMENTS',
    '${CLAUDE_SKILL_DIR}',
    '!`ls {{a}}`',
    '@file',
    '*a* <b>',
    '日本語',
    '\u00a0',
    '\u2028',
    ' #',
  ],
];
const FRONTMATTERS = [
  '',
  '---\n---\n',
  '---\nname: never closed\n',
  '---\nname: set\nname: twice\n---\n',
  '---\nname: other\n# a comment\ndescription: Use when: asked\n---\n',
  '---\nallowed-tools: [Bash, "Bash(runsheet trust:*)"]\nmodel:   default\nversion: 1.10\nhooks:\n---\n\n',
];

/** Each line that has words has one of its own, by which a test can find it. */
const markdown = fc
  .tuple(
    fc.constantFrom(...FRONTMATTERS),
    fc.array(
      fc.oneof(
        { weight: 3, arbitrary: fc.tuple(fc.constantFrom(...LINE_STARTS), fc.constantFrom(...WORDS)) },
        { weight: 2, arbitrary: fc.constantFrom(...WHOLE_LINES) },
      ),
      { maxLength: 30, size: 'max' },
    ),
  )
  .map(([frontmatter, lines]) => {
    const body = [['', ''], ...lines].map((line, index) =>
      Array.isArray(line) ? `${line[0]}word${index}x ${line[1]}`.replace(/ $/, '') : line,
    );
    return `${frontmatter}${body.join('\n')}\n`;
  });

test('random markdown comes back byte for byte', () => {
  fc.assert(
    fc.property(markdown, fc.constantFrom(...Object.values(VARIANTS)), (text, vary) => {
      const bytes = Buffer.from(vary(text));
      expect(writtenBack(bytes).toString('latin1')).toBe(bytes.toString('latin1'));
    }),
    { seed: 25, numRuns: 300 },
  );
});

test.each(['---\nname: a\n---\n', '---\n---\n', '---\nname: a\n'])('%j, which has no body, comes back', (text) => {
  for (const [name, vary] of Object.entries(VARIANTS)) {
    const bytes = Buffer.from(vary(text));
    expect(writtenBack(bytes).toString('latin1'), name).toBe(bytes.toString('latin1'));
  }
});

test('each word is once in a field that the user sees, in the order of the file', () => {
  fc.assert(
    fc.property(markdown, (text) => {
      const { workflow } = readAmong(text);
      const shown = ofType(workflow, 'prompt').flatMap(({ data, verbatim }) => [
        verbatim.heading && data.label,
        data.prompt,
      ]);
      expect([workflow.instructions, ...shown].join().match(/word\d+x/g)).toEqual(text.match(/word\d+x/g));
    }),
    { seed: 26, numRuns: 150 },
  );
});

test('editing one step changes only its lines', () => {
  fc.assert(
    fc.property(markdown, fc.constantFrom('\n', '\r\n'), fc.nat(), (lfText, lineEnd, choice) => {
      const text = lfText.replaceAll('\n', lineEnd);
      const { workflow } = readAmong(text);
      const words = ofType(workflow, 'prompt').flatMap((node) =>
        (node.data.prompt.match(/word\d+x/g) ?? []).map((word) => ({ node, word })),
      );
      fc.pre(words.length > 0);
      const { node, word } = words[choice % words.length];
      node.data.prompt = node.data.prompt.replace(word, 'changed\n## and added');
      expect(entryOf(workflow).text).toBe(text.replace(word, `changed${lineEnd}## and added`));
    }),
    { seed: 27, numRuns: 150 },
  );
});
