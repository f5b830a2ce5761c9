import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { exportWorkflow } from '../../src/export/index.ts';
import { EXPORT_TARGETS } from '../../src/export/targets.ts';
import { readWorkflow } from '../../src/import/index.ts';
import { decision, step, workflowOf } from '../support/workflows.ts';
import { chain, detailed, exported, READER, readMarkdown, triggersIn } from './support.ts';

const STANDARD_NAME = /^(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*$/;
const agent = (name, data = {}) =>
  step(name, 'subAgent', { description: 'Reviews', agentDefinition: 'You cost $1.', prompt: 'Review it.', ...data });
const inner = chain([detailed('sum', READER, { a: '{{inputs.n}}' })]);
const team = chain([agent('reviewer'), step('f', 'subAgentFlow', { subAgentFlowId: 'sub', tools: 'Read' })], {
  inputs: [{ name: 'n', default: 2 }],
  slashCommandOptions: { model: 'opus' },
  subAgentFlows: [{ id: 'sub', name: 'Add up', nodes: inner.nodes, connections: inner.connections }],
});
const pathsOf = (workflow, target = undefined) => exported(workflow, { target }).files.map(({ path }) => path);

test('each target has its files', () => {
  const agents = ['.claude/agents/sample-add-up.md', '.claude/agents/sample-reviewer.md'];
  expect(EXPORT_TARGETS.map((target) => pathsOf(team, target))).toEqual([
    ['.claude/skills/sample/SKILL.md', ...agents],
    ['.claude/commands/sample.md', ...agents],
    ['.agents/skills/sample/SKILL.md', '.agents/skills/sample/sample-add-up.md'],
    ['.runsheet/prompts/sample.md'],
  ]);
});

test('a skill that branches has its diagram in a file of its own, which gives way to an attached README', () => {
  const branching = workflowOf('start>d d.yes>a d.no>end a>end', [decision('d')]);
  for (const target of EXPORT_TARGETS) expect(exported(branching, { target }).entry).not.toContain('mermaid');
  expect(pathsOf(branching)).toEqual(['.claude/skills/sample/SKILL.md', '.claude/skills/sample/README.md']);
  expect(pathsOf(branching, 'claude-command')).toEqual(['.claude/commands/sample.md']);

  const workflow = { ...branching, attachments: [{ name: 'readme', path: 'README.md' }] };
  const { files } = exported(workflow, { attached: { readme: { text: 'Mine', executable: false } } });
  expect(files.slice(1)).toMatchObject([
    { path: '.claude/skills/sample/README.md', text: 'Mine' },
    { path: '.claude/skills/sample/diagram.md', text: expect.stringContaining('```mermaid') },
  ]);
});

test("the workflow's file is named where the model does not read it, whatever it is called", () => {
  const { entry } = exported(team, { source: 'a---b\nhooks: x.json' });
  const { frontmatter, body } = readMarkdown(entry);
  expect(entry).toMatch(/^# From a--.*runsheet pull$/m);
  expect([frontmatter.hooks, body.includes('runsheet pull')]).toEqual([undefined, false]);
  expect(exported(team, { target: 'prompt', source: 'a.json' }).entry).toContain('<!-- From a.json.');
});

test('an agent file holds its definition unescaped, and a sub-flow may call its own tools', () => {
  const { entry, files } = exported(team);
  expect(files[2].text).toBe('---\nname: sample-reviewer\ndescription: Reviews\n---\n\nYou cost $1.\n');
  expect(readMarkdown(files[1].text).frontmatter.tools).toBe('Read, mcp__calc__get-sum');
  expect(entry).toContain('Run the sub-agent `sample-add-up`.\n\nTell it the value of `{{inputs.n}}`.');
});

test('an agent that exists gets no file', () => {
  const nodes = [
    agent('a', { builtInType: 'explore' }),
    agent('b', { commandFilePath: 'C:\\x\\fixer.md', pluginName: 'kit' }),
  ];
  const { entry, files } = exported(chain(nodes));
  expect(files).toHaveLength(1);
  expect(entry).toMatch(/`Explore`.*`kit:fixer`/s);
});

test('an Agent Skill keeps to the standard, and warns of what it drops', () => {
  const { entry, problems } = exported({ ...team, description: 'x'.repeat(2000) }, { target: 'agent-skill' });
  const { frontmatter } = readMarkdown(entry);
  expect(Object.keys(frontmatter)).toEqual(['name', 'description']);
  expect(frontmatter.description).toHaveLength(1024);
  expect(problems.map(({ message }) => message).join('\n')).toMatch(/model.*1024.*reviewer: /s);
});

test('a description is measured in UTF-16 units, and no character is cut in half', () => {
  const { entry, problems } = exported({ ...team, description: '🙂'.repeat(600) }, { target: 'agent-skill' });
  expect(readMarkdown(entry).frontmatter.description).toBe(`${'🙂'.repeat(511)}…`);
  expect(problems.map(({ message }) => message).join()).toContain('1024');
});

test.each(['agent-skill', 'prompt'])('%s says that the definition of an existing agent is missing', (target) => {
  const nodes = [agent('a', { agentDefinition: '', commandFilePath: '.claude/agents/fixer.md' })];
  const { entry, problems } = exported(chain(nodes), { target });
  expect(entry).toMatch(/`fixer`.*instructions are not included/s);
  expect(problems.map(({ message }) => message)).toEqual([expect.stringContaining('"fixer" is not included')]);
});

test.each([
  ['1.5.0', '', []],
  ['1.5.0', undefined, undefined],
  ['1.4.0', '', undefined],
  ['1.2.0', '', undefined],
  ['1.2.0', [], []],
])('in format %s, an agent with the tools %j is exported with %j', (schemaVersion, tools, expected) => {
  const file = JSON.stringify({ ...chain([agent('a', { tools })]), schemaVersion });
  const { files } = exported(readWorkflow(Buffer.from(file)).workflow);
  const agentFile = files.find(({ path }) => path.includes('/agents/'));
  expect(readMarkdown(agentFile.text).frontmatter.tools).toEqual(expected);
});

test('a prompt holds everything', () => {
  expect(exported(team, { target: 'prompt' }).entry).toMatch(
    /^# sample.*You cost \$1\..*Call `get-sum` on the MCP server/s,
  );
});

test('file names are valid and distinct whatever the names', () => {
  const names = ['Reviewer', 'reviewer', 'reviewer-2', '調査', '修正', 'x'.repeat(300), `${'x'.repeat(300)}y`];
  const { files } = exported(
    chain(
      names.map((name) => agent(name)),
      { name: '計画'.repeat(40) },
    ),
  );
  const found = files.map(({ text }) => readMarkdown(text).frontmatter.name);
  expect(new Set(found).size).toBe(names.length + 1);
  for (const name of found) expect(name).toMatch(STANDARD_NAME);
  expect(['../Café  Plan', 'CON', 'synced'].map((name) => exported(chain([], { name })).name)).toEqual([
    'cafe-plan',
    'con-workflow',
    'synced-workflow',
  ]);
});

test('a workflow with shell hooks is refused until they are trusted', () => {
  const hooks = {
    Stop: [
      {
        hooks: [
          { type: 'command', command: 'make --- "x"' },
          { type: 'prompt', command: 'Done?' },
        ],
      },
    ],
  };
  const workflow = chain([], { slashCommandOptions: { hooks } });
  expect(exportWorkflow(workflow)).toMatchObject({ files: [], validation: [{ code: 'EXPORT_HOOKS_UNTRUSTED' }] });
  expect(readMarkdown(exported(workflow, { trustShellHooks: true }).entry).frontmatter.hooks).toEqual({
    Stop: [{ hooks: [hooks.Stop[0].hooks[0], { type: 'prompt', prompt: 'Done?' }] }],
  });
});

test('a Codex command quotes its options', () => {
  const { entry } = exported(chain([step('c', 'codex', { prompt: 'Fix it', model: "a'; rm x" })]));
  expect(entry).toContain("`codex exec --model='a'\\''; rm x' -`");
});

test('an error blocks the export', () => {
  const { files, validation } = exportWorkflow(chain([step('p', 'prompt', { prompt: '' })]));
  expect([files, validation[0].code]).toEqual([[], 'PROMPT_EMPTY']);
});

const corpus = process.env.RUNSHEET_CORPUS;

describe.skipIf(!corpus)('real workflows', () => {
  const read = (name) => readWorkflow(readFileSync(join(corpus, name))).workflow;

  test('all export to every target, with nothing for Claude Code to run', () => {
    for (const name of readdirSync(corpus).filter((file) => file.endsWith('.json'))) {
      for (const target of EXPORT_TARGETS) expect(pathsOf(read(name), target)[0]).toMatch(/\.md$/);
      expect(triggersIn(exported(read(name)).entry)).toEqual([]);
    }
  });

  test('10.3 kB of the author’s text exports as at most 16 kB', () => {
    const { files } = exported(read('upstream-github-issue-planning-3.json'));
    expect(Buffer.byteLength(files.map(({ text }) => text).join(''))).toBeLessThanOrEqual(16_000);
  });
});

test('a program that names an unknown target is told the known ones', () => {
  expect(() => exported(chain([]), { target: 'skill' })).toThrow('Use one of: claude-skill');
});
