import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyPull } from '../../src/changes/pull/apply.ts';
import { findEdits } from '../../src/changes/pull/index.ts';
import { exportWorkflow } from '../../src/export/index.ts';
import { readSkill } from '../../src/import/markdown/index.ts';
import { parseWritten, printWritten, writtenOf } from '../../src/project/exports/written.ts';

const PATH = '.claude/skills/ship/SKILL.md';
const HEAD = '---\nname: ship\ndescription: Ships it\n---\n\n';
const BODY =
  '# Ship\n\nBe careful.\n\n## Step 1: Build\n\nRun make.\n\n## Step 2: Test\n\nRun {{tests}}.\n\n## Step 3: Tag\n\nTag it.\n';

const entryOf = (workflow) => exportWorkflow(workflow, { trustShellHooks: true }).files[0];

/** Opens `original`, stores its export as a record does, and pulls `edited`. */
function pulled(original, edited) {
  const { workflow } = readSkill(Buffer.from(original), { fileName: PATH });
  const exported = parseWritten({ [PATH]: JSON.parse(printWritten(writtenOf(entryOf(workflow)))) }, PATH);
  const found = findEdits(workflow, { path: PATH, text: edited, exported });
  return { ...found, ...applyPull(workflow, found, { sides: {}, moves: {} }) };
}

test('an edit goes to the step that it stands in, and the frontmatter gives the settings', () => {
  const edited = (HEAD + BODY)
    .replace('Ships it', 'Ships it\nmodel: opus')
    .replace('2: Test', '2: Check')
    .replace('Run make.\n', 'Run make.\n\nTwice.\n');
  const { workflow } = pulled(HEAD + BODY, edited);
  expect(workflow.slashCommandOptions.model).toBe('opus');
  expect(workflow.nodes.filter(({ type }) => type === 'prompt').map(({ data }) => [data.label, data.prompt])).toEqual([
    ['Step 1: Build', 'Run make.\n\nTwice.'],
    ['Step 2: Check', 'Run {{literal:tests}}.'],
    ['Step 3: Tag', 'Tag it.'],
  ]);
});

test.each([
  ['a step is removed', HEAD + BODY, HEAD + BODY.replace(/## Step 2.*(?=## Step 3)/s, '')],
  ['frontmatter is added', BODY, HEAD + BODY],
  ['frontmatter is removed', HEAD + BODY, BODY],
  ['the last line break is removed', HEAD + BODY, HEAD + BODY.trimEnd()],
  ['the file has CRLF', (HEAD + BODY).replaceAll('\n', '\r\n'), `${HEAD}${BODY}More.\n`],
])('the export is the edited file when %s', (_, original, edited) => {
  expect(entryOf(pulled(original, edited).workflow).text.replaceAll('\r\n', '\n')).toBe(edited);
});

test('frontmatter that cannot be read is left over', () => {
  const { edits, leftovers } = pulled(
    HEAD + BODY,
    HEAD.replace('Ships it', 'Ships it\n  - [').replace('name: ship', 'name: ship\n]') + BODY,
  );
  expect([edits, leftovers.length > 0]).toEqual([[], true]);
});

test('after any edits of its lines, the export is the edited file', () => {
  const line = fc.constantFrom('', 'Word.', '## Step 9: New', '1. One', '```', '!`ls`', '{{x}}', 'Run make.', '  ');
  const splice = fc.tuple(fc.nat(18), fc.nat(4), fc.array(line, { maxLength: 3 }));
  fc.assert(
    fc.property(fc.array(splice, { minLength: 1, maxLength: 3 }), (splices) => {
      const lines = BODY.split('\n');
      for (const [at, count, added] of splices) lines.splice(at, count, ...added);
      const edited = HEAD + lines.join('\n');
      const { workflow, leftovers, conflicts } = pulled(HEAD + BODY, edited);
      expect([entryOf(workflow)?.text, leftovers, conflicts]).toEqual([edited, [], []]);
    }),
    { seed: 25, numRuns: 150 },
  );
});
