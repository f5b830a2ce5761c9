import { describe, expect, test } from 'vitest';
import { readWorkflow, serializeWorkflow, validateWorkflow } from '../../../src/index.ts';
import { rectOf } from '../../../src/workflow/geometry.ts';
import { placed } from '../../../src/workflow/layout.ts';
import { chain } from '../../export/support.ts';
import { overlapping, step, wiresOf } from '../../support/workflows.ts';
import { exportedText, notes, ofType, readAmong } from './support.ts';

const labels = (text) => ofType(readAmong(text).workflow, 'prompt').map(({ data }) => data.label);

const RELEASE = `---
name: release
description: Cuts a release
argument-hint: [version]
allowed-tools: [Read, Grep]
license: MIT
# ask the team first
metadata:
  owner: tools
---

# Release

Release $ARGUMENTS with care.

## Phase 1: Prepare

Work on a clean tree.

### Step 1: Bump

Set the version to $1.

\`\`\`sh
## Step 9: not a heading
\`\`\`

### Step 2: Describe

Fill in {{title}} and {{inputs.a|b}}.

## Checkpoint

Ask before you go on.

---

## Phase 2: Publish

Tag it. If that fails, go back to Step 1.

## Rules

Never force a push.
`;

describe('headings', () => {
  const read = readAmong(RELEASE);
  const { workflow } = read;

  test('become a chain of steps, and a phase that holds steps becomes a group', () => {
    expect(wiresOf(workflow)).toBe(
      'bump>describe checkpoint>publish describe>checkpoint publish>rules rules>end start>bump',
    );
    const [group] = ofType(workflow, 'group');
    expect(group.data.label).toBe('Phase 1: Prepare');
    expect(ofType(workflow, 'prompt').map(({ data, parentId }) => [data.label, parentId])).toEqual([
      ['Step 1: Bump', group.id],
      ['Step 2: Describe', group.id],
      ['Checkpoint', undefined],
      ['Phase 2: Publish', undefined],
      ['Rules', undefined],
    ]);
    expect(workflow.instructions).toBe('# Release\n\nRelease $ARGUMENTS with care.');
    expect(overlapping(workflow)).toEqual([]);
    expect(validateWorkflow(workflow)).toEqual([]);
  });

  test('are laid out automatically, and level whether inside a group or not', () => {
    expect(workflow.autoLayout).toBe(true);
    const drawn = placed(workflow);
    const tops = drawn.nodes.filter(({ type }) => type !== 'group').map((node) => rectOf(drawn, node).y);
    expect(new Set(tops.slice(0, 4)).size).toBe(1);
  });

  test('the report says where each went', () => {
    expect(notes(read, 'SECTION_PLACED')).toEqual(
      expect.arrayContaining([
        'Checkpoint: Lines 32 to 36 became this step.',
        'Lines 12 to 14 became the instructions.',
      ]),
    );
  });

  test('settings, unknown keys, substitutions and braces reach the export as they were', () => {
    expect(exportedText(workflow)).toBe(RELEASE);
  });

  test.each([
    ['CRLF', RELEASE.replaceAll('\n', '\r\n')],
    ['a byte-order mark', Buffer.from(`\uFEFF${RELEASE}`)],
    ['UTF-16', Buffer.from(`\uFEFF${RELEASE}`, 'utf16le')],
  ])('%s makes no difference to the steps and settings', (_, source) => {
    expect({ ...readAmong(source).workflow, opened: workflow.opened }).toEqual(workflow);
  });
});

test.each([
  [
    'numbered headings',
    '## 1. Gather context\nx\n## 2. Fix\ny\n## 3. Notes\nz',
    ['1. Gather context', '2. Fix', '3. Notes'],
  ],
  ['text after the list', '1. Build\n2. Test\n\nThen promote it.', ['Build', 'Test', 'Then promote it']],
  ['a heading above the list', '## Setup\nx\n## Process\n1. Look\n2. Fix', ['Setup', 'Look', 'Fix']],
  [
    'numbered rules',
    '## Step 1\nx\n## Step 2\ny\n## Rules\n### 1. Be kind\n### 2. Be brief',
    ['Step 1', 'Step 2', 'Rules'],
  ],
  ['bold paragraphs', '**Step 1: Look**\nx\n\n**Step 2: Fix** it\ny', ['Step 1: Look', 'Step 2: Fix']],
  ['underlined headings', 'Step 1: a\n---\nx\n\nStep 2: b\n---\ny', ['Step 1: a', 'Step 2: b']],
  ['another language', '## ステップ1: 調査\nx\n## ステップ2: 修正\ny', ['ステップ1: 調査', 'ステップ2: 修正']],
  ['a list that a fence interrupts', '1. Build\n\n```\nmake\n```\n\n2. Test\n3. Ship', ['Build', 'Test', 'Ship']],
  ['the list of the process', '## Tips\n1. a\n2. b\n3. c\n## Process\n1. Look\n2. Fix', ['Look', 'Fix']],
  ['bold numbers', '**1. Look**\nx\n\n**2. Fix**\ny', ['1. Look', '2. Fix']],
  ['bold ideas', '## Process\n1. Look\n2. Fix\n## Ideas\n**1. Small**\n\n**2. Fast**', ['Look', 'Fix', 'Ideas']],
  ['bullets that name steps', '- **Step 1:** Look\n- **Step 2:** Fix', ['Step 1: Look', 'Step 2: Fix']],
  ['headings in a tag', '<task>\n## Step 1\nx\n## Step 2\ny\n</task>', ['Step 1', 'Step 2']],
  ['step tags', '<step name="load_state">\nx\n</step>\n<step_2>\ny\n</step_2>', ['Load state', 'Step 2']],
  ['a tag between items', '1. Look\n<example>\n1. a\n2. b\n</example>\n2. Fix', ['Look', 'Fix']],
  ['a tag that never closes', '## Step 1\n<name>\n## Step 2\ny', ['Step 1', 'Step 2']],
  ['a title alone', '# Explain\nExplain $ARGUMENTS.', ['Explain']],
  ['a minor list', `${'Prose.\n\n'.repeat(9)}1. a\n2. b`, [undefined]],
  ['no structure', 'Explain $ARGUMENTS.', [undefined]],
])('the steps of %s', (_, text, expected) => {
  expect(labels(text)).toEqual(expected);
});

test.each([
  ['**Reproduce.** Run the test.', 'Reproduce'],
  ['**Locate**: find it, e.g. with grep', 'Locate'],
  ['*Commit* — with a good message', 'Commit'],
  ['**Never** push', 'Never push'],
  ['Fix it. Then test it.', 'Fix it'],
  ['[ ] Read the [guide](https://example.com/a.md) for Node.js', 'Read the guide for Node.js'],
  ['Use `gh issue view` to get the details of the issue that is named', 'Use gh issue view to get the details…'],
])('the item %j has the title %j', (item, title) => {
  expect(labels(`1. ${item}\n2. Stop`)).toEqual([title, 'Stop']);
});

test("a prompt keeps the author's number, and a step's name does not", () => {
  const steps = (text) => ofType(readAmong(text).workflow, 'prompt').map(({ name, data }) => [name, data.prompt]);
  expect(steps('1. Look in:\n   - src\n2. Fix.')).toEqual([
    ['look-in', '1. Look in:\n   - src'],
    ['fix', '2. Fix.'],
  ]);
  expect(steps('## Step 1: Check the tree\nx\n## Step 2\ny')).toEqual([
    ['check-the-tree', 'x'],
    ['step-2', 'y'],
  ]);
});

test('a list directly inside a tag gives the steps, and a closing tag stays with the last', () => {
  const { workflow } = readAmong('<steps>\n1. Look\n2. Fix\n</steps>\n<rules>\n1. a\n2. b\n3. c\n</rules>');
  const prompts = ofType(workflow, 'prompt').map(({ data }) => data.prompt);
  expect(prompts).toEqual(['1. Look', '2. Fix\n</steps>', '<rules>\n1. a\n2. b\n3. c\n</rules>']);
  expect(workflow.instructions).toBe('<steps>');
});

test('End is not left alone in a row', () => {
  const { nodes } = placed(readAmong('1. a\n2. b\n3. c\n4. d').workflow);
  expect(nodes.map(({ position }) => position.y)).toEqual([0, 0, 0, 0, 0, 0]);
});

test('the steps of an inner phase join the outer group', () => {
  const { workflow } = readAmong('## Phase 1\n### Stage A\n#### Step 1\nx\n#### Step 2\ny\n### Stage B\nz');
  expect(ofType(workflow, 'prompt').map(({ data, parentId }) => [data.prompt, parentId])).toEqual([
    ['## Phase 1\n### Stage A\n#### Step 1\nx', 'phase-1'],
    ['y', 'phase-1'],
    ['z', 'phase-1'],
  ]);
});

test.each(['2. Publish\n\n```\nnpm publish\n```', '2. Report:\n\n- what changed'])(
  'the last item is all of %j',
  (item) => {
    const { workflow } = readAmong(`## Steps\n1. Build\n${item}\n\nBe brief.`);
    expect(ofType(workflow, 'prompt')[1].data.prompt).toBe(item);
    expect(ofType(workflow, 'prompt')[2].data.prompt).toBe('Be brief.');
  },
);

test.each(['True', 'yes', 'on'])('"disable-model-invocation: %s" keeps a skill for the user alone', (value) => {
  const { workflow } = readAmong(`---\ndisable-model-invocation: ${value}\n---\nDeploy.`);
  expect(workflow.slashCommandOptions.disableModelInvocation).toBe(true);
});

test("every file in a skill's folder becomes an attachment, and a link that leads nowhere is reported", () => {
  const files = {
    'guide.md': 'See references/deep.md.',
    'references/deep.md': 'Back to guide.md',
    'scripts/run.py': 'import helper',
    'scripts/helper.py': '',
    'templates/a.html': '',
    'not named.txt': '',
    '../secret.md': '',
  };
  const read = readAmong(
    'Read [it](./guide.md#top), run `scripts/run.py`, use templates/, [a](gone.md), [b](../secret.md).',
    files,
  );
  expect(read.workflow.attachments.map(({ as }) => as).sort()).toEqual(Object.keys(files).slice(0, 6).sort());
  expect(read.workflow.attachments[0]).toEqual({ name: 'guide', path: '.claude/skills/demo/guide.md', as: 'guide.md' });
  expect(notes(read, 'FILE_MISSING').join()).toMatch(/gone\.md.*secret\.md/);
});

test('a command attaches only what it links to', () => {
  const { workflow } = readAmong(
    'Update README.md as in [this](style.md).',
    { 'README.md': '', 'style.md': '' },
    'a.md',
  );
  expect(workflow.attachments.map(({ path }) => path)).toEqual(['style.md']);
});

describe('faults', () => {
  test('frontmatter that only Claude Code takes is read as it would be', () => {
    const read = readAmong('---\ndescription: Use when: asked\nargument-hint: [a] [b]\ntags: [x, y]\n---\nGo.');
    expect(read.workflow).toMatchObject({
      description: 'Use when: asked',
      slashCommandOptions: { argumentHint: '[a] [b]', frontmatter: { tags: ['x', 'y'] } },
    });
    expect(notes(read, 'FRONTMATTER_REPAIRED')).toHaveLength(1);
  });

  test('an unclosed fence opens, and is named', () => {
    expect(notes(readAmong('Run:\n\n```sh\nmake\n## Step 1'), 'FENCE_UNCLOSED').join()).toContain('line 3');
  });

  test.each([
    ['---\nhooks: {}\n--- Go.', /SKILL\.md: The frontmatter .* never ends/],
    ['---\nname: a\nname: b\nhooks: {}\n---\nGo.', /line 3.*set twice/],
    ['---\nname: a\nname: b\n"\\x68ooks": {}\n---\nGo.', /line 3.*set twice/],
    ['---\nname: a\n---\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n', /merge conflict/],
    ['x'.repeat(3_000_000), /limit of .* MB/],
    [`${'> '.repeat(5000)}x`, /levels of nesting/],
    ['## Step 1\n'.repeat(10_001), /over the limit of 10,000/],
  ])('%#: what cannot be read gets its cause', (text, cause) => {
    expect(() => readAmong(text)).toThrow(cause);
  });
});

test('an answer that holds a workflow is that workflow, and a skill that quotes one is not', () => {
  const workflow = chain([step('a', 'prompt', { prompt: 'Hi' })]);
  const answer = `## Here it is\n\n\`\`\`json\n${serializeWorkflow(workflow)}\`\`\`\n`;
  expect(readWorkflow(answer).workflow).toEqual(workflow);
  expect(readWorkflow(answer, { fileName: 'answer.md' }).workflow).toEqual(workflow);
  expect(readWorkflow(`---\nname: quoting\n---\n${answer}`).workflow.name).toBe('quoting');
});
