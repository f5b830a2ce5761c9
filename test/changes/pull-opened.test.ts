import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { applyPull } from '../../src/changes/pull/apply.ts';
import { findEdits } from '../../src/changes/pull/index.ts';
import { exportWorkflow } from '../../src/export/index.ts';
import { readSkill } from '../../src/import/markdown/index.ts';
import { parseWritten, printWritten, recordedFileOf } from '../../src/project/exports/written.ts';
import { addAfter } from '../../src/workflow/edits/add-step.ts';
import { changeKind } from '../../src/workflow/edits/change-kind.ts';
import { joinWithNext } from '../../src/workflow/edits/join.ts';
import { splitPrompt } from '../../src/workflow/edits/split.ts';
import { step } from '../support/workflows.ts';

const PATH = '.claude/skills/ship/SKILL.md';
const HEAD = '---\nname: ship\ndescription: Ships it\n---\n\n';
const BODY =
  '# Ship\n\nBe careful.\n\n## Step 1: Build\n\nRun make.\n\n## Step 2: Test\n\nRun {{tests}}.\n\n## Step 3: Tag\n\nTag it.\n';

const entryOf = (workflow) => exportWorkflow(workflow, { trustShellHooks: true }).files[0];

/** Opens `original`, stores its export as a record does, and pulls `edited`. */
function pulled(original, edited) {
  const { workflow } = readSkill(Buffer.from(original), { fileName: PATH });
  const exported = parseWritten({ [PATH]: JSON.parse(printWritten(recordedFileOf(entryOf(workflow)))) }, PATH);
  const found = findEdits(workflow, { path: PATH, text: edited, exported });
  return { ...found, ...applyPull(workflow, found, { sides: {}, moves: {} }) };
}

test('an edit goes to the step that it is in, and the frontmatter gives the settings', () => {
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
  ['unreadable frontmatter is fixed', HEAD.replace('name', 'name: a\nname') + BODY, HEAD + BODY],
  ['a body is added', HEAD, HEAD + BODY],
  ['frontmatter is removed', HEAD + BODY, BODY],
  ['the last line break is removed', HEAD + BODY, HEAD + BODY.trimEnd()],
  ['the file has CRLF', (HEAD + BODY).replaceAll('\n', '\r\n'), `${HEAD}${BODY}More.\n`],
])('the export is the edited file when %s', (_, original, edited) => {
  expect(entryOf(pulled(original, edited).workflow).text.replaceAll('\r\n', '\n')).toBe(edited);
});

test('frontmatter that cannot be read is left over', () => {
  const { edits, unmatchedEdits } = pulled(
    HEAD + BODY,
    HEAD.replace('Ships it', 'Ships it\n  - [').replace('name: ship', 'name: ship\n]') + BODY,
  );
  expect([edits, unmatchedEdits.length > 0]).toEqual([[], true]);
});

test('after any edits of its lines, the export is the edited file', () => {
  const line = fc.constantFrom('', 'Word.', '## Step 9: New', '1. One', '```', '!`ls`', '{{x}}', 'Run make.', '  ');
  const splice = fc.tuple(fc.nat(18), fc.nat(4), fc.array(line, { maxLength: 3 }));
  fc.assert(
    fc.property(fc.array(splice, { minLength: 1, maxLength: 3 }), (splices) => {
      const lines = BODY.split('\n');
      for (const [at, count, added] of splices) lines.splice(at, count, ...added);
      const edited = HEAD + lines.join('\n');
      const { workflow, unmatchedEdits, conflicts } = pulled(HEAD + BODY, edited);
      expect([entryOf(workflow)?.text, unmatchedEdits, conflicts]).toEqual([edited, [], []]);
    }),
    { seed: 25, numRuns: 150 },
  );
});

describe('after the user has changed the steps', () => {
  const open = () => readSkill(HEAD + BODY, { fileName: PATH }).workflow;
  const insert = (workflow, node, from) => addAfter(workflow, node, { from, fromPort: 'output' });
  const gate = (name) => step(name, 'shell', { command: `make ${name}`, required: true });

  /** Edits the export of `exportedWorkflow`, and pulls that into `workflow`. */
  function pullInto(workflow, edit, exportedWorkflow = workflow) {
    const stored = JSON.parse(printWritten(recordedFileOf(entryOf(exportedWorkflow))));
    const exported = parseWritten({ [PATH]: stored }, PATH);
    const text = edit(exported.text);
    expect(text).not.toBe(exported.text);
    const found = findEdits(workflow, { path: PATH, text, exported, fresh: recordedFileOf(entryOf(workflow)) });
    return { text, ...found, ...applyPull(workflow, found, { sides: {}, moves: {} }) };
  }

  function expectAllPulled({ text, workflow, unmatchedEdits, conflicts }) {
    expect([entryOf(workflow).text, unmatchedEdits, conflicts]).toEqual([text, [], []]);
  }

  test('a join that was not exported does not stop a pull', () => {
    expectAllPulled(pullInto(joinWithNext(open(), 'test'), (text) => text.replace('Tag it', 'Tag all'), open()));
  });

  test('nor does a split', () => {
    const joined = joinWithNext(open(), 'test');
    const node = joined.nodes.find(({ id }) => id === 'test');
    const split = splitPrompt(joined, node, node.data.prompt.indexOf('## Step 3'));
    expectAllPulled(pullInto(split, (text) => text.replace('Tag it', 'Tag all'), joined));
  });

  test('an added prompt keeps its title', () => {
    const workflow = insert(open(), step('lint'), 'build');
    expectAllPulled(pullInto(workflow, (text) => text.replace('Do lint.', 'Lint it all.')));
  });

  test('the text of a step that changed its kind is pulled', () => {
    const workflow = changeKind(open(), 'build', 'subAgent');
    expectAllPulled(pullInto(workflow, (text) => text.replace('Run make.', 'Run make $1.')));
  });

  test("a gate's command is pulled, but not into another gate", () => {
    const workflow = insert(insert(open(), gate('one'), 'build'), gate('two'), 'one');
    expectAllPulled(pullInto(workflow, (text) => text.replace('\nmake one\n', '\nmake all\n')));
    const swap = (text) => text.replace(/^make (one|two)$/gm, (_, name) => (name === 'one' ? 'make two' : 'make one'));
    const { edits, unmatchedEdits } = pullInto(workflow, swap);
    expect([edits, unmatchedEdits.length > 0]).toEqual([[], true]);
  });
});
