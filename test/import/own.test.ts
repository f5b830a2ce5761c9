import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { exportWorkflow } from '../../src/export/index.ts';
import { defuse, undefuse } from '../../src/export/markdown/preprocessing.ts';
import { ALL_TARGETS } from '../../src/export/targets.ts';
import { readWorkflow } from '../../src/import/index.ts';
import { readSkill } from '../../src/import/markdown/index.ts';
import { listTemplates } from '../../src/storage/templates.ts';
import { portsOf } from '../../src/workflow/node.ts';
import { chain, delegated, described, detailed, READER, WRITER } from '../export/support.ts';
import { SHIP, STORED, TARGETS, TOUR } from '../released/project.ts';
import { AUDIT_FILES, audit } from '../support/audit.ts';
import { step, workflowOf } from '../support/workflows.ts';

const textsOf = (files) => Object.fromEntries(files.map(({ path, text }) => [path, text]));

function readBack(texts, entry = Object.keys(texts)[0]) {
  const readFile = (path) => texts[posix.join(entry, '..', path)];
  return readSkill(texts[entry], { fileName: entry, readFile });
}

/** Exports, reads that back, and expects the same markdown from a second export. */
function roundTrip(workflow, target, attached = {}) {
  const options = { target, trustShellHooks: true, attached, source: '.runsheet/workflows/a.json' };
  const first = exportWorkflow(workflow, options);
  const texts = textsOf(first.files);
  const read = readBack(
    texts,
    Object.keys(texts).find((path) => path.endsWith('/SKILL.md')),
  );
  const second = exportWorkflow(read.workflow, options);
  expect(second.validation.filter(({ severity }) => severity === 'error')).toEqual([]);
  const markdown = (all) => textsOf(all.filter(({ path }) => path.endsWith('.md') && path !== 'README.md'));
  expect(markdown(second.files)).toEqual(markdown(first.files));
  return { ...read, first: texts, second: textsOf(second.files) };
}

const stored = (file) => readWorkflow(STORED[file]).workflow;
const named = (workflow, name) => workflow.nodes.find((node) => node.name === name);

describe.each(ALL_TARGETS)('as %s', (target) => {
  test.each([
    ['tour', stored(TOUR)],
    ['ship', stored(SHIP)],
    ['audit', audit()],
    ['tracked audit', audit({ required: true })],
    ...listTemplates().map(({ id, workflow }) => [id, workflow]),
  ])('%s exports to the same text again', (_, workflow) => {
    const { repairs } = roundTrip(workflow, target, workflow.name.startsWith('audit') ? AUDIT_FILES : {});
    expect(repairs.map(({ code }) => code)).toEqual(['MARKDOWN_CONVERTED', 'NOT_IN_MARKDOWN']);
  });

  test('an outline comes back with the bodies of its steps', () => {
    const prompts = Array.from(
      { length: 12 },
      (_, index) => `${index % 5 ? '' : '$ARGUMENTS '}${'Say more. '.repeat(300)}${index}`,
    );
    const { workflow } = roundTrip(
      chain(prompts.map((prompt, index) => step(`s${index}`, 'prompt', { prompt }))),
      target,
    );
    expect(workflow.nodes.flatMap(({ data }) => data.prompt ?? [])).toEqual(prompts);
  });
});

test('a tracked export has its hooks and groups from its plan', () => {
  const { workflow } = roundTrip(stored(SHIP), 'claude-skill');
  expect(workflow.mcpHooks.map(({ name, when }) => [name, when])).toEqual(
    stored(SHIP).mcpHooks.flatMap(({ name, when, enabled }) => (enabled ? [[name, when]] : [])),
  );
  expect(workflow.slashCommandOptions).toBeUndefined();
});

test('the plan of a tracked export comes out the same too', () => {
  const { first, second } = roundTrip(audit({ required: true }), 'claude-skill', AUDIT_FILES);
  expect(second).toEqual(first);
});

test('the additions of format 1.4.0 are fields again', () => {
  const original = audit();
  const { workflow } = roundTrip(original, 'claude-skill', AUDIT_FILES);
  expect(workflow).toMatchObject({ inputs: original.inputs, instructions: original.instructions });
  for (const name of ['plan', 'findings', 'reviews', 'tests', 'notes']) {
    const { type, outputs, onFailure, data } = named(original, name);
    const node = named(workflow, name);
    expect([node.type, node.outputs, node.onFailure, node.data]).toEqual([
      type,
      outputs,
      onFailure,
      { ...data, required: undefined },
    ]);
  }
  expect(named(workflow, 'risky').data.branches[0].rule).toEqual(named(original, 'risky').data.branches[0].rule);
  expect(workflow.connections.filter(({ whenExhausted }) => whenExhausted)).toHaveLength(1);
});

test.each(TARGETS.flatMap((target) => [TOUR, SHIP].map((file) => [target, file])))(
  'the %s export of %s by release 1.3.0 has the same steps',
  (target, file) => {
    const name = posix.basename(file, '.json');
    const [entry] = Object.keys(JSON.parse(STORED[`.runsheet/exports/${name}.${target}.json`]).files);
    const { workflow, repairs } = readBack(STORED, entry);
    expect(repairs.map(({ code }) => code)).toEqual(['MARKDOWN_CONVERTED', 'NOT_IN_MARKDOWN']);
    const steps = (one) => exportWorkflow(one, { target }).files[0].text.split('\n## Steps\n')[1];
    expect(steps(workflow)).toBe(steps(stored(file)));
  },
);

test('what is missing or was added by hand is named, and no text is lost', () => {
  const entry = '.claude/skills/ship/SKILL.md';
  const text = STORED[entry]
    .replace('> Ship it?', '> Ship it?\n\nBe polite.')
    .replace('## Steps', '## Style\n\nBe brief.\n\n## Steps');
  const { workflow, repairs } = readBack({ [entry]: text });
  expect(workflow.instructions).toBe('## Style\n\nBe brief.\n\nIn the step "confirm":\n\nBe polite.');
  expect(repairs.map(({ code }) => code)).toContain('FILE_MISSING');
  const tour = '.claude/skills/tour/SKILL.md';
  expect(readBack({ [tour]: STORED[tour] }).repairs.filter(({ code }) => code === 'AGENT_FILE_MISSING')).toHaveLength(
    2,
  );
});

const AWKWARD = [
  ...[
    'word',
    'two words',
    ' ',
    '\n',
    '\n\n',
    '`',
    '```',
    '```text\n',
    '!`ls`',
    '! `',
    'Done! `x`',
    '```!',
    '$1',
    '\\$1',
  ],
  ...['$ARGUMENTS', '$ARGUMENTS_FILE', '$', '{CLAUDE_SKILL_DIR}', '@file', '\\', '"', '": ', '")', ' → step 1', '('],
  ...[
    'Next: step 1.',
    '### 1. x',
    '## Steps',
    '- ',
    '> ',
    '1. ',
    '*',
    '_',
    '[a](b)',
    '<!--',
    '-->',
    '---',
    '&amp;',
    ')',
  ],
  ...[
    '|',
    '#',
    '日本語',
    'Otherwise',
    'None of these',
    'If it fails',
    ', with this task:',
    '{{literal:x}}',
    '{{inputs.n}}',
  ],
];
const prose = fc
  .array(fc.constantFrom(...AWKWARD), { minLength: 1, maxLength: 6 })
  .map((parts) => parts.join('').trim() || 'x');
const maybe = (value) => fc.option(value, { nil: undefined });

test('every escape for Claude Code is undone', () => {
  fc.assert(
    fc.property(prose, fc.constantFrom(undefined, 'arguments', 'all'), (text, live) => {
      expect(defuse(undefuse(defuse(text, live), live), live)).toBe(defuse(text, live));
      if (live === 'arguments') expect(undefuse(defuse(text, live), live)).toBe(text);
    }),
    { seed: 18, numRuns: 3000 },
  );
});

const choices = (shape) =>
  fc
    .array(fc.record(shape), { minLength: 2, maxLength: 3 })
    .map((items) => items.map((item, index) => ({ id: `p${index}`, ...item })));
const rule = fc.record({
  value: fc.constant('{{inputs.n}}'),
  is: fc.constantFrom('equals', 'differs', 'contains'),
  to: prose,
});
const branch = { label: fc.oneof(prose, fc.constant('')), condition: prose };
const of = (type, shape) => fc.record(shape).map((data) => step('', type, data));
const anyStep = fc.oneof(
  of('prompt', { prompt: prose }),
  of('subAgent', {
    prompt: prose,
    description: prose,
    agentDefinition: maybe(prose),
    builtInType: maybe(fc.constant('plan')),
    model: maybe(fc.constant('opus')),
  }),
  of('subAgentFlow', {
    subAgentFlowId: fc.constant('inner'),
    description: maybe(prose),
    model: maybe(fc.constant('haiku')),
  }),
  of('skill', {
    name: fc.constant('pdf'),
    executionPrompt: maybe(prose),
    executionMode: fc.constantFrom('load', 'execute'),
  }),
  of('codex', {
    prompt: prose,
    model: maybe(fc.constantFrom("it's", 'gpt')),
    promptMode: fc.constantFrom('fixed', 'ai-generated'),
  }),
  of('branchSession', { workDescription: prose }),
  of('shell', {
    command: prose.map((text) => text.replaceAll('{{', '')),
    env: maybe(fc.record({ A: prose })),
    cwd: maybe(fc.constant('app')),
    required: fc.boolean(),
  }),
  of('ifElse', { evaluationTarget: maybe(prose), branches: choices(branch).map((all) => all.slice(0, 2)) }),
  of('switch', { branches: choices(branch) }),
  of('switch', { branches: choices({ label: prose, rule }) }),
  of('askUserQuestion', {
    questionText: prose,
    options: choices({ label: prose, description: maybe(prose) }),
    multiSelect: fc.boolean(),
  }),
  prose.map((text) => detailed('', READER, { a: '{{inputs.n:number}}', note: text })),
  prose.map((text) => described('', WRITER, text, { preApprovedTools: ['save'] })),
  prose.map((text) => delegated('', [READER, WRITER], text)),
);

const anyWorkflow = fc
  .record({
    steps: fc.array(
      fc.record({ node: anyStep, label: maybe(prose), jump: fc.nat(), bound: maybe(fc.integer({ min: 1, max: 3 })) }),
      { minLength: 1, maxLength: 6 },
    ),
    inner: prose,
    settings: fc.record({ description: prose, instructions: maybe(prose), tracking: fc.boolean() }),
    input: fc.record({ name: fc.constant('n'), description: maybe(prose), default: maybe(prose) }),
  })
  .map(({ steps, inner, settings, input }) => {
    const id = (index) => (index < steps.length ? `n${index}` : 'end');
    const nodes = steps.map(({ node, label }, index) => ({
      ...node,
      id: id(index),
      name: id(index),
      data: { ...node.data, label },
    }));
    const wires = nodes.flatMap((node, index) =>
      portsOf(node).map(({ id: port }, place) => {
        const to = place === 0 ? index + 1 : (steps[index].jump + place) % (steps.length + 1);
        return { wire: `${node.id}.${port}>${id(to)}`, maxIterations: to <= index ? steps[index].bound : undefined };
      }),
    );
    const { nodes: innerNodes, connections } = chain([step('a', 'prompt', { prompt: inner })]);
    const subAgentFlows = [{ id: 'inner', name: 'Inner flow', nodes: innerNodes, connections }];
    const workflow = workflowOf(`start>n0 ${wires.map(({ wire }) => wire).join(' ')}`, nodes, {
      ...settings,
      inputs: [input],
      subAgentFlows,
    });
    for (const [index, { maxIterations }] of wires.entries())
      workflow.connections[index + 1].maxIterations = maxIterations;
    return JSON.parse(JSON.stringify(workflow));
  });

test('a random workflow with awkward text exports to the same text again, and keeps its prompts and wires', () => {
  fc.assert(
    fc.property(anyWorkflow, fc.constantFrom(...TARGETS), (original, target) => {
      fc.pre(exportWorkflow(original, { target }).files.length > 0);
      const { workflow } = roundTrip(original, target);
      const prompts = ({ nodes }) => nodes.flatMap(({ type, data }) => (type === 'prompt' ? data.prompt : [])).sort();
      const bounds = ({ connections }) => connections.map(({ maxIterations = 0 }) => maxIterations).sort();
      expect([prompts(workflow), bounds(workflow)]).toEqual([prompts(original), bounds(original)]);
    }),
    { seed: 18, numRuns: 200 },
  );
}, 60_000);

const CORPUS = process.env.RUNSHEET_CORPUS ?? '';
const corpus = existsSync(CORPUS)
  ? readdirSync(CORPUS, { recursive: true }).filter((file) => file.endsWith('.json'))
  : [];

test.runIf(corpus.length > 0)(
  'each workflow of the corpus exports to the same text again',
  () => {
    const workflows = corpus.flatMap((file) => {
      try {
        return readWorkflow(readFileSync(join(CORPUS, file))).workflow;
      } catch {
        return [];
      }
    });
    const sound = workflows.filter((workflow) => exportWorkflow(workflow).files.length > 0);
    expect(sound.length).toBeGreaterThan(0);
    for (const workflow of sound) for (const target of TARGETS) roundTrip(workflow, target);
  },
  120_000,
);

test.each([
  ['lost its end', 'Do a.\n```\n', 'Do a.\n', /line \d+ holds another/],
  ['lost its start', '```text\nDo a.', 'Do a.', /line \d+ holds another/],
  ['starts longer than it ends', '```text\nDo a.', '````text\nDo a.', /line \d+ is never closed/],
  ['hides the steps', 'Be brief.\n```\n', 'Be brief.\n', /line \d+ holds another/],
])('a fence that %s is named, and no steps are merged', (_, from, to, cause) => {
  const steps = ['a', 'b'].map((id) => step(id, 'prompt', { prompt: `Do ${id}.` }));
  const [{ text }] = exportWorkflow(chain(steps, { instructions: 'Be brief.' }), { source: 'a.json' }).files;
  expect(() => readSkill(text.replace(from, to))).toThrow(cause);
});

test('a command with no title is headed by what it runs, and comes back so', () => {
  const { first } = roundTrip(chain([step('command', 'shell', { command: 'npm test' })]), 'claude-skill');
  expect(Object.values(first)[0]).toContain('### 1. npm test\n');
});
