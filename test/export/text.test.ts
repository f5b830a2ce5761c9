// @vitest-environment jsdom
import fc from 'fast-check';
import mermaid from 'mermaid';
import { format } from 'prettier';
import { expect, test } from 'vitest';
import { contextSection } from '../../src/export/context.ts';
import { EXPORT_TARGETS, TARGETS } from '../../src/export/targets.ts';
import { isSameButForFormatting } from '../../src/project/exports/formatting.ts';
import { after, agentHook, END, echoHook, hooked } from '../runs/support.ts';
import { step, workflowOf } from '../support/workflows.ts';
import {
  authorOnlyTriggersIn,
  chain,
  delegated,
  described,
  detailed,
  exported,
  plainText,
  READER,
  readMarkdown,
  readSteps,
  triggersIn,
  withoutDiagram,
} from './support.ts';

const PIECES = [
  ...'!`$@\\\n "\'#*_[]<>&|~{}:%;-=',
  ...[
    '```',
    '```!',
    ' !`ls`',
    '$1',
    '$ARGUMENTS',
    `\${CLAUDE_SESSION_ID}`,
    ' @a.txt',
    '。@a.txt',
    '-->',
    '--!>',
    '<!--',
  ],
  ...['---', '\n---\n', '\n## x', '\n    ', '1. ', '\r', '\t', '\u2028', '\u0085', '&amp;', '<b>', '[a](b)', 'a_b'],
  ...['調査', '😀', 'end', 'direction TB', 'style a:#b;', '%%{init: {}}%%', 'true'],
];
const awkward = fc
  .tuple(fc.array(fc.constantFrom(...PIECES), { maxLength: 4 }), fc.array(fc.constantFrom(...PIECES), { maxLength: 4 }))
  .map(([before, after]) => `${before.join('')}some.ordinary.words.in.here${after.join('')}`)
  .filter((text) => !text.includes('{{'));

/** `text` stands in every field; `prompt` in those that are the author's own prompt. */
function everyField(text, prompt) {
  const schema = { type: 'object', properties: { [text]: { type: text, description: text, enum: [text] } } };
  const tool = { name: text, description: text, inputSchema: schema };
  const server = { serverId: text, label: text };
  const items = ['a', 'b'].map((id) => ({ id, label: text, condition: text, description: text }));
  const agent = { label: text, description: text, model: text, color: text, memory: text };
  const nodes = [
    step('p', 'prompt', { label: text, prompt }),
    detailed('m1', tool, { [text]: text }, server),
    described('m2', tool, text, server),
    delegated('m3', [tool], text, server),
    step('a', 'subAgent', { ...agent, prompt, agentDefinition: prompt }),
    step('k', 'skill', { label: text, name: text, pluginName: text, executionPrompt: prompt }),
    step('c', 'codex', { label: text, model: text, sandbox: text, prompt }),
    step('b', 'branchSession', { label: text, workDescription: prompt }),
    step('f', 'subAgentFlow', { ...agent, subAgentFlowId: 'sub' }),
    step('q', 'askUserQuestion', { label: text, questionText: text, options: items }),
    step('s', 'switch', { label: text, evaluationTarget: text, branches: items }),
  ];
  return workflowOf('start>p p>m1 m1>m2 m2>m3 m3>a a>k k>c c>b b>f f>q q.a>s q.b>end s.a>end s.b>p', nodes, {
    name: text,
    description: text,
    slashCommandOptions: { argumentHint: text, model: text },
    subAgentFlows: [{ ...workflowOf('start>x x>end'), id: 'sub', name: text, description: text }],
  });
}

const words = (text) => text.replace(/[\s\u0085]+/g, ' ').trim();
const descendants = (node) => [node, ...(node.children ?? []).flatMap(descendants)];
const commentsOf = ({ blocks }) => blocks.filter(({ type }) => type === 'html').map(({ value }) => value);
const jsonIn = (comments, label) => JSON.parse(comments.find((line) => line.includes(label)).slice(label.length, -4));

test.each(EXPORT_TARGETS)('awkward text comes back from %s through real parsers', async (target) => {
  const comesBack = fc.asyncProperty(awkward, async (text) => {
    const { entry, files } = exported(everyField(text, text), { target });
    const { frontmatter, body, blocks } = readMarkdown(entry);
    const steps = readSteps(entry);
    const all = blocks.flatMap(descendants);
    const inSubFlow = target === 'prompt' ? 3 : 0;
    expect(all.filter(({ type }) => type === 'heading')).toHaveLength(
      14 + inSubFlow + Number(body.includes('\n## Values\n')),
    );
    expect(all.filter(({ type }) => /emphasis|strong|image|thematicBreak|definition/.test(type))).toEqual([]);
    expect(all.filter(({ type }) => type === 'html')).toHaveLength(10);
    for (const comment of steps.flatMap(commentsOf)) expect(comment.slice(4, -3)).not.toMatch(/--!?>|<!--|\n/);

    expect(JSON.parse(steps[1].blocks[1].value)).toEqual({ [text]: text });
    for (const found of [steps[2], steps[3]]) expect(jsonIn(commentsOf(found), '<!-- User Intent: ')).toBe(text);
    expect(jsonIn(commentsOf(steps[2]), '<!-- Parameter Schema: ').type).toBe('object');
    if (frontmatter) expect(frontmatter.description).toBe(text);
    if (TARGETS[target].sideFiles) await mermaid.parse(readMarkdown(files.at(-1).text).blocks.at(-1).value);

    if (TARGETS[target].preprocesses) {
      expect(triggersIn(body)).toEqual([]);
      expect(
        authorOnlyTriggersIn(
          exported(everyField(text, 'Plain'), { target })
            .files.slice(0, 1)
            .map((file) => readMarkdown(file.text).body)[0],
        ),
      ).toEqual([]);
      expect(frontmatter).toMatchObject({ 'argument-hint': text, model: text });
      expect(readMarkdown(withoutDiagram(files).at(-1).text).frontmatter).toMatchObject({
        description: text,
        color: text,
      });
    } else {
      expect(words(steps[0].title)).toBe(words(text));
      expect(words(plainText(steps[9].blocks[1]).replaceAll(/\s/g, ''))).toBe(words(text).replaceAll(' ', ''));
      expect(steps[0].blocks[0].value.trim()).toBe(text.replace(/\r\n?/g, '\n').trim());
    }
  });
  await fc.assert(comesBack, { seed: 7, numRuns: 60 });
});

test.each(EXPORT_TARGETS)('awkward text in a hook starts nothing in %s', (target) => {
  const staysText = fc.property(awkward, (text) => {
    const own = { name: text, reason: text, failureCriteria: text, outputs: [text], inputs: { [text]: text } };
    const hooks = [echoHook(text, after('g'), text, own), agentHook('b', END, own, text)];
    const nodes = [step('g', 'group', { label: text }), step('a', 'prompt', {}, { parentId: 'g' })];
    const { entry, files } = exported(hooked(hooks, 'start>a a>end', nodes), { target });
    const { body, blocks } = readMarkdown(entry);
    // An Agent Skill has its hooks written out in a side file.
    const sideFiles = files.filter(({ path }) => path.endsWith('/runsheet-hooks.md'));
    const sideBlocks = sideFiles.flatMap((file) => readMarkdown(file.text).blocks);
    const types = [...blocks, ...sideBlocks].flatMap(descendants).map(({ type }) => type);
    const headings = { 'agent-skill': 8, prompt: 7 }[target] ?? 5;
    expect(types.filter((type) => type === 'heading')).toHaveLength(headings);
    expect(types.filter((type) => /emphasis|strong|image|thematicBreak|definition/.test(type))).toEqual([]);
    if (!TARGETS[target].preprocesses) return;
    const others = body.replace(/^runsheet step sample\.\$\{CLAUDE_SESSION_ID\} \w+$/gm, '');
    expect([...triggersIn(others), ...authorOnlyTriggersIn(others)]).toEqual([]);
    expect(
      JSON.parse(files.find(({ path }) => /tracked\/|runsheet-plan/.test(path)).text).hooks[0].call.arguments,
    ).toEqual({ message: text });
  });
  fc.assert(staysText, { seed: 7, numRuns: 100 });
});

test('awkward text adds no heading to CONTEXT.md', () => {
  const keepsHeadings = fc.property(awkward, (text) => {
    const { blocks } = readMarkdown(contextSection([everyField(text, text)], new Map()));
    const headings = blocks.flatMap(descendants).filter(({ type }) => type === 'heading');
    expect(headings.map(({ depth }) => depth)).toEqual([2, 3, 3, 4, 4, 4, 3]);
    for (const found of headings.filter(({ depth }) => depth === 4)) expect(plainText(found)).toMatch(/^\w{1,100}$/);
    expect(Object.keys(JSON.parse(blocks[3].value).mcpServers)).toEqual([text]);
  });
  fc.assert(keepsHeadings, { seed: 7, numRuns: 60 });
});

const promptAs = (prompt, target = undefined) =>
  readSteps(exported(chain([step('p', 'prompt', { prompt })]), { target }).entry)[0].blocks[0].value;

test.each([
  ['WHERE id = $1; costs $0.01', 'WHERE id = \\$1; costs \\$0.01'],
  ['Review $ARGUMENTS against @docs/style.md', 'Review $ARGUMENTS against @docs/style.md'],
  ['Run !`rm x`', 'Run ! `rm x`'],
  ['Run !$ARGUMENTS`rm x`', 'Run ! $ARGUMENTS`rm x`'],
  ['```!\nrm x\n```', '``` !\nrm x\n```'],
  ['``$ARGUMENTS`!\nrm x', '``$ARGUMENTS` !\nrm x'],
  [`\${CLAUDE_SESSION_ID}`, '$\\{CLAUDE_SESSION_ID}'],
  ['echo \\$1', 'echo \\$\u20601'],
])('the prompt %j is written as %j for Claude Code, and as typed elsewhere', (prompt, written) => {
  expect(promptAs(prompt)).toBe(written);
  expect(promptAs(prompt, 'agent-skill')).toBe(prompt);
});

test.each(['[optional: file]', 'Review: "C:\\tmp" #1\nand more', 'a --- b', 'no', '1.0'])(
  'frontmatter gives back %j',
  (text) => {
    const { entry } = exported(chain([], { description: text, slashCommandOptions: { argumentHint: text } }));
    expect(readMarkdown(entry).frontmatter).toEqual({ name: 'sample', description: text, 'argument-hint': text });
  },
);

test('the diagram parses whatever steps are called', async () => {
  const nodes = [
    step('group-1', 'prompt', { label: 'setup (initial) {a} <b> #1', prompt: '/review' }),
    step('group_1', 'prompt', { label: 'direction TB' }),
    detailed('graph', READER, { a: 1 }),
  ];
  const looping = workflowOf('start>group-1 group-1>group_1 group_1>graph group-1>graph graph>end', nodes);
  const diagram = readMarkdown(exported(looping).files.at(-1).text).blocks.at(-1).value;
  await mermaid.parse(diagram);
  const { db } = await mermaid.mermaidAPI.getDiagramFromText(diagram);
  expect([...db.getVertices().keys()]).toEqual(['s0', 's1', 's2', 's3', 's4']);
  expect(db.getVertices().get('s2').text).toMatch(/^direction.+TB$/);
});

test.each(['claude-skill', 'prompt'])('Prettier changes nothing that a %s with awkward text means', async (target) => {
  const survives = fc.asyncProperty(awkward, async (awkwardText) => {
    for (const { path, text } of exported(everyField(awkwardText, awkwardText), { target }).files) {
      const formatted = await format(text, { filepath: path });
      if (!isSameButForFormatting(path, text, formatted)) expect(formatted).toBe(text);
    }
  });
  await fc.assert(survives, { seed: 7, numRuns: 20, endOnFailure: true });
});
