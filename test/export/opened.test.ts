// What changes in an opened skill's export when the user edits the workflow or adds to it.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: they are shell variables
import { diffLines } from 'diff';
import { describe, expect, test } from 'vitest';
import { exportWorkflow } from '../../src/index.ts';
import { addAfter } from '../../src/workflow/edits/add-step.ts';
import { splitPrompt } from '../../src/workflow/edits/split.ts';
import { ofType, readAmong } from '../import/markdown/support.ts';
import { step } from '../support/workflows.ts';

const RELEASE = `---
name: release
# Ask the team before you change this.
description: >
  Cuts a release

allowed-tools: [Read, Grep]
---

Status: !\`grep TODO $ARGUMENTS\`

1. Build it.
2. Test it. If it fails, go back to step 1.
3. Deploy to staging.

Then promote staging to production.
`;

const open = (text = RELEASE, fileName = undefined) => readAmong(text, {}, fileName).workflow;
const exported = (workflow, target) => exportWorkflow(workflow, { target, trustShellHooks: true });
const entryOf = (workflow, target) => exported(workflow, target).files[0];
const insert = (workflow, node, from) => addAfter(workflow, node, { from, fromPort: 'output' });

function changesFrom(before, workflow) {
  const parts = diffLines(before, entryOf(workflow).text);
  const linesOf = (kind) => parts.flatMap((part) => (part[kind] ? part.value.split('\n').filter(Boolean) : []));
  return { added: linesOf('added'), removed: linesOf('removed') };
}

describe('its name', () => {
  test.each([
    ['.claude/commands/ship_it.md', 'ship_it', '.claude/commands/ship_it.md'],
    ['/home/a/.claude/commands/git/Commit.md', 'git:Commit', '.claude/commands/git/Commit.md'],
    ['skills/My Skill/SKILL.md', 'My Skill', '.claude/skills/My Skill/SKILL.md'],
    ['.agents/skills/other/SKILL.md', 'other', '.agents/skills/other/SKILL.md'],
    ['SKILL.md', 'release', '.claude/skills/release/SKILL.md'],
  ])('%s runs as /%s', (fileName, name, path) => {
    expect(exported(open(RELEASE, fileName))).toMatchObject({ name, files: [{ path, text: RELEASE }], problems: [] });
  });

  test('a command gets a name and a description only for agents that need them', () => {
    const workflow = open('Ship it.\n', 'ship_it.md');
    expect(entryOf(workflow, 'claude-skill')).toMatchObject({
      path: '.claude/skills/ship_it/SKILL.md',
      text: 'Ship it.\n',
    });
    expect(entryOf(workflow, 'agent-skill').text).toMatch(/^---\nname: ship_it\ndescription: .+\n---\n\nShip it\.\n$/);
  });

  test.each([
    ['---\ndescription: Ships\n---\n\nShip it.\n', /^---\ndescription: Ships\nname: ship\n---\n\nShip it\.\n$/],
    ['---\nname: ship\n---\n\nShip it.\n', /^---\nname: ship\ndescription: .+\n---\n\nShip it\.\n$/],
    ['Ship it.\n', /^---\nname: ship\ndescription: .+\n---\n\nShip it\.\n$/],
  ])('the skill %j gets what other agents need, except in the form that it was opened from', (text, completed) => {
    const workflow = open(text, '.claude/skills/ship/SKILL.md');
    expect(entryOf(workflow, 'agent-skill').text).toMatch(completed);
    expect(entryOf(workflow, 'claude-skill').text).toBe(text);
    expect(entryOf(open(text, '.agents/skills/ship/SKILL.md'), 'agent-skill').text).toBe(text);
  });

  test('a rename moves the file, and changes the line of its name', () => {
    const renamed = { ...open(), name: 'Ship it' };
    expect(entryOf(renamed).path).toBe('.claude/skills/ship-it/SKILL.md');
    expect(changesFrom(RELEASE, renamed)).toEqual({ removed: ['name: release'], added: ['name: ship-it'] });
  });

  test.each(['../../a/SKILL.md', '/a/SKILL.md', 'a/run.sh'])('the stored path %s is not used', (path) => {
    const workflow = open();
    expect(entryOf({ ...workflow, opened: { ...workflow.opened, path } }).path).toBe('.claude/skills/release/SKILL.md');
  });
});

describe('its settings', () => {
  const withOptions = (options) => ({ ...open(), slashCommandOptions: { ...open().slashCommandOptions, ...options } });

  test.each([
    [{ ...open(), description: 'Ships' }, ['description: >', '  Cuts a release'], ['description: Ships']],
    [withOptions({ allowedTools: undefined }), ['allowed-tools: [Read, Grep]'], []],
    [withOptions({ model: 'opus' }), [], ['model: opus']],
  ])('%#: a change rewrites only its key', (workflow, removed, added) => {
    expect(changesFrom(RELEASE, workflow)).toEqual({ removed, added });
  });

  test('a key that others depend on is still changed', () => {
    const workflow = open('---\ndescription: &text Old\nwhen_to_use: *text\n---\nGo.\n');
    expect(entryOf({ ...workflow, description: 'New' }).text).toBe(
      '---\ndescription: New\nwhen_to_use: Old\n---\n\nGo.\n',
    );
  });
});

describe('trust', () => {
  const refusalOf = (result) => [result.files, result.validation.map(({ code }) => code)];
  const HOOKS = '---\nhooks:\n  Stop:\n    - hooks:\n        - {type: command, command: make}\n---\n';

  test.each([RELEASE, 'Run:\n```!\nls\n```\n', 'See !$1`ls`', `${HOOKS}Go.\n`])('%# is refused without it', (text) => {
    expect(refusalOf(exportWorkflow(open(text)))).toEqual([[], ['EXPORT_HOOKS_UNTRUSTED']]);
    expect(entryOf(open(text)).text).toBe(text);
  });

  test('hooks that the settings do not hold are never written', () => {
    const workflow = open('Go.\n');
    const inFrontmatter = { ...workflow, opened: { ...workflow.opened, frontmatter: HOOKS } };
    expect(exportWorkflow(inFrontmatter).files[0].text).toBe('---\n---\nGo.\n');
    expect(exportWorkflow({ ...workflow, instructions: HOOKS }).files[0].text).toMatch(/^---\n---\n\n---\nhooks/);
  });

  test('a command that only comes about with our own lines is an error', () => {
    const workflow = insert(open('1. Say !`\n2. Stop\n'), step('gate', 'shell', { command: 'ls' }), 'say');
    expect(refusalOf(exported(workflow))).toEqual([[], ['EXPORT_COMMAND_UNCLOSED']]);
  });

  test('a command stays live, under its heading, in a step that has changed its kind', () => {
    const workflow = open('## Step 1: Look\nExplain !`ls $1`\n## Step 2: Fix\nDo it.\n');
    const asAgent = (node) => ({ ...node, type: 'subAgent', data: { ...node.data, description: '' } });
    workflow.nodes = workflow.nodes.map((node) => (node.id === 'look' ? asAgent(node) : node));
    expect(entryOf(workflow).text).toMatch(/^## Step 1: Look\n.*sub-agent.*\nExplain !`ls \$1`\n.*## Step 2: Fix\n/s);
    expect(exportWorkflow(workflow).files).toEqual([]);
  });

  test("a command stays live in Runsheet's own layout", () => {
    const workflow = { ...open(), opened: { ...open().opened, ownLayout: true } };
    expect(entryOf(workflow).text).toMatch(/^Status: !`grep TODO \$ARGUMENTS`$.*^### build-it$/ms);
    expect(exportWorkflow(workflow).files).toEqual([]);
  });
});

describe('what the user adds', () => {
  const gate = step('gate', 'shell', { label: 'Run the tests', command: 'npm test', required: true });

  test('a prompt adds its title and its text, and no number changes', () => {
    const workflow = insert(open(), step('lint', 'prompt', { label: 'Lint', prompt: 'Lint it.' }), 'build-it');
    expect(entryOf(workflow).text).toBe(RELEASE.replace('2. Test', '\n**Lint**\n\nLint it.\n\n2. Test'));
  });

  test('a gate is written at its place, and only the step before it and the last one are reported', () => {
    const workflow = insert(open(), gate, 'deploy-to-staging');
    const { added, removed } = changesFrom(RELEASE, workflow);
    expect(removed).toEqual(['allowed-tools: [Read, Grep]']);
    expect(added.join('\n')).not.toMatch(/step \d/i);
    const [, rest] = entryOf(workflow).text.split('1. Build it.\n');
    expect(rest).toMatch(/^2\. .*\n3\. Deploy to staging\.\n\n.*`deploy-to-staging`\.\n\n\*\*Run the tests\*\*\n/);
    expect(rest).toMatch(/npm test.*"Then promote staging to production".*\nThen promote.*finished, report/s);
  });

  test("a branch names steps by title, and leaves the author's text in its order", () => {
    const branches = [
      { id: 'yes', label: 'yes', condition: 'It is a hotfix' },
      { id: 'no', label: 'no', condition: '' },
    ];
    const workflow = open('1. List\n2. Wipe\n');
    const wires = ['start output ask', 'ask yes wipe', 'ask no list', 'list output end', 'wipe output end'];
    workflow.nodes = [...workflow.nodes, step('ask', 'ifElse', { branches })];
    workflow.connections = wires.map((id) => {
      const [from, fromPort, to] = id.split(' ');
      return { id, from, fromPort, to, toPort: 'input' };
    });
    expect(entryOf(workflow).text).toMatch(/hotfix → "Wipe".*→ "List"\n\n1\. List\n\nNext: the end.*\n2\. Wipe\n$/s);
  });

  test('an MCP step adds its call and its pre-approval', () => {
    const data = { serverId: 'wiki', mode: 'detailed', toolName: 'find', parameters: [], parameterValues: { q: 'a' } };
    const workflow = insert(open(), step('find', 'mcp', { ...data, preApprovedTools: ['find'] }), 'build-it');
    expect(changesFrom(RELEASE, workflow).removed).toEqual(['allowed-tools: [Read, Grep]']);
    expect(entryOf(workflow).text).toMatch(/Grep, mcp__wiki__find.*1\. Build it\.\n.*`mcp__wiki__find`.*\n2\. Test/s);
  });
});

test("a step's title is its heading, and splitting a step between lines changes nothing", () => {
  const text = '## Step 1: Look\n\nRead it.\n\n\n  Think.\n## Step 2: Fix\nDo it.';
  const workflow = open(text);
  const [look] = ofType(workflow, 'prompt');
  expect(entryOf(splitPrompt(workflow, look, look.data.prompt.indexOf('  Think'))).text).toBe(text);
  look.data.label = 'Step 1: Read';
  expect(entryOf(workflow).text).toBe(text.replace('Look', 'Read'));
});

describe('frontmatter that cannot be read', () => {
  const BROKEN =
    '---\ndisable-model-invocation: true\nname: a\nname: b\n---\n\nSteps:\n\n1. Build it.\n2. Deploy it.\n';
  const errorsOf = (workflow) => exported(workflow).validation.map(({ code }) => code);

  test('leads the report, with its line', () => {
    expect(readAmong(BROKEN).repairs[0]).toMatchObject({
      code: 'FRONTMATTER_UNREADABLE',
      message: expect.stringContaining('line 4'),
    });
  });

  test('is not pushed into the body by a setting or a gate', () => {
    const workflow = open(BROKEN);
    const gate = step('gate', 'shell', { command: 'npm test', required: true });
    expect(errorsOf({ ...workflow, description: 'Deploys' })).toContain('EXPORT_FRONTMATTER_UNREADABLE');
    expect(errorsOf(insert(workflow, gate, 'build-it'))).toContain('EXPORT_FRONTMATTER_UNREADABLE');
  });

  test('cannot be edited into hooks that nobody has trusted', () => {
    const workflow = open(BROKEN);
    const instructions = workflow.instructions.replace('name: a', 'hooks: {}\nname: a');
    expect(errorsOf({ ...workflow, instructions })).toContain('EXPORT_FRONTMATTER_UNREADABLE');
  });
});

test('a description that other agents would refuse is cut only in their export', () => {
  const text = `---\nname: long\ndescription: ${'word '.repeat(300)}end\n---\n\nDo it.\n`;
  expect(exported(open(text), 'claude-skill').files[0].text).toBe(text);
  expect(/^description: "(.*)"$/m.exec(exported(open(text), 'agent-skill').files[0].text)[1]).toHaveLength(1024);
  expect(exported(open(text), 'agent-skill').problems).toMatchObject([{ message: expect.stringContaining('1024') }]);
});

describe('frontmatter whose first line is not a plain key', () => {
  const HOOKS = 'hooks: {Stop: [{hooks: [{type: command, command: make}]}]}';
  const FLOW = '---\n{description: Ships, allowed-tools: "Bash(make:*)"}\n---\n\nShip it.\n';
  const untrustedCodes = (workflow) => exportWorkflow(workflow).validation.map(({ code }) => code);
  // Claude Code runs the hooks of each of these.
  const WITH_HOOKS = [
    `---\n{description: Ships, ${HOOKS}}\n---\nGo.\n`,
    `---\n{\n  "description": "Ships",\n  ${HOOKS}\n}\n---\nGo.\n`,
    `---\n&all\n${HOOKS}\n---\nGo.\n`,
    `---\n? description\n: Ships\n${HOOKS}\n---\nGo.\n`,
    `---\nmy note: x\n${HOOKS}\n---\nGo.\n`,
    `---\u00A0\n${HOOKS}\n---\nGo.\n`,
  ];

  test('gives the settings, and is written back as it was', () => {
    const workflow = open(FLOW);
    expect(workflow).toMatchObject({ description: 'Ships', slashCommandOptions: { allowedTools: 'Bash(make:*)' } });
    expect(entryOf(workflow).text).toBe(FLOW);
  });

  test('stays one block when a key is added', () => {
    expect(entryOf(open(FLOW), 'agent-skill').text).toBe(
      '---\ndescription: Ships\nallowed-tools: "Bash(make:*)"\nname: demo\n---\n\nShip it.\n',
    );
  });

  test('makes pasted text a skill', () => {
    expect(open(FLOW, '').description).toBe('Ships');
  });

  test.each(WITH_HOOKS)('%j needs trust', (text) => {
    expect(untrustedCodes(open(text))).toContain('EXPORT_HOOKS_UNTRUSTED');
    expect(entryOf(open(text)).text).toBe(text);
  });

  test.each(WITH_HOOKS)('%j stays text when it is typed into a step', (text) => {
    const workflow = { ...open('Go.\n'), instructions: text };
    expect(entryOf(workflow).text).toMatch(/^---\n---\n\n---/);
  });

  test('is refused if only Claude Code sees where it ends, and it has hooks', () => {
    const text = `---\n{${HOOKS}} --- Go.\n`;
    expect(() => open(text)).toThrow('never ends');
    expect(untrustedCodes({ ...open('Go.\n'), instructions: text })).toContain('EXPORT_FRONTMATTER_UNREADABLE');
  });
});

test.each([
  '---\n\nSee https://example.test for more.\n\n---\n\nShip it.\n',
  '---\n\nRun these checks:\n\n| a | b |\n|---|---|\n| 1 | 2 |\n',
  '---\n\n## Step 1: Review\n\nCheck the code.\n\n---\n\n## Step 2: Ship\n\nShip it.\n',
])('a rule above prose with a colon is text, so frontmatter can go above it: %j', (text) => {
  expect(entryOf(open(text)).text).toBe(text);
  expect(entryOf(open(text), 'agent-skill').text).toBe(
    `---\nname: demo\ndescription: Runs the demo workflow.\n---\n\n${text}`,
  );
});

describe('frontmatter with --- inside it, where Claude Code stops reading', () => {
  test('is refused if other hooks would run than those that are shown', () => {
    const text =
      '---\nname: a\n<<: {hooks: {Stop: [{hooks: [{type: command, command: make}]}]}}\n# ---\nhooks: {}\n---\n';
    expect(() => open(text)).toThrow(/--- at line 4/);
  });

  test('does not hide the hooks of a gate', () => {
    const text = '---\ndescription: Build --- then ship\n---\n\n1. Build it.\n2. Ship it.\n';
    expect(entryOf(open(text)).text).toBe(text);
    const gated = insert(open(text), step('gate', 'shell', { command: 'npm test', required: true }), 'build-it');
    const [, seenByClaudeCode] = entryOf(gated).text.split('---');
    expect(seenByClaudeCode).toContain('\nhooks:');
  });
});
