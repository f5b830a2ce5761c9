import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { estimateTokens } from '../../src/export/outline.ts';
import { command } from '../support/audit.ts';
import { decision, step, workflowOf } from '../support/workflows.ts';
import { chain, exported, plainText, readMarkdown, readSteps } from './support.ts';

const textOf = (workflow, title) =>
  readSteps(exported(workflow).entry)
    .find((found) => found.title === title)
    .blocks.map(plainText)
    .join('\n');

describe('order in words', () => {
  test('parallel paths wait where they meet', () => {
    const workflow = workflowOf('start>a a>b a>c b>join c>join join>end');
    expect(textOf(workflow, 'a')).toContain('Next: b and c, in parallel.');
    expect(textOf(workflow, 'join')).toContain('First wait for b and for c.');
  });

  test('branches that rejoin do not wait', () => {
    expect(exported(workflowOf('start>d d.yes>a d.no>b a>c b>c c>end', [decision('d')])).entry).not.toContain(
      'wait for',
    );
  });

  test('a parallel path that branches arrives by one of its branches', () => {
    const workflow = workflowOf('start>d start>c d.yes>a d.no>b a>j b>j c>j j>end', [decision('d')]);
    expect(textOf(workflow, 'j')).toContain('First wait for either a or b and for c.');
  });

  test('a loop says where it returns, and its limit', () => {
    const workflow = workflowOf('start>a a>d d.yes>end d.no>fix fix>a', [decision('d')]);
    workflow.connections[4].maxIterations = 3;
    expect(textOf(workflow, 'fix')).toContain('Next: back to a (up to 4 attempts, then stop)');
    expect(readSteps(exported(workflow).entry).map(({ title }) => title)).toEqual(['a', 'd', 'fix', 'end']);
  });

  test('two loops back to one step each count their own rounds, since neither limit gives its attempts', () => {
    const workflow = workflowOf('start>a a>d d.no>a d.yes>e e.no>fix fix>a e.yes>end', [decision('d'), decision('e')]);
    workflow.connections[5].maxIterations = 3;
    expect(textOf(workflow, 'fix')).toContain('Next: back to a (at most 3 times, then stop)');
  });

  test('a decision covers the case that nothing matches', () => {
    const branches = ['x', 'y'].map((id) => ({ id, label: id, condition: `It is ${id}` }));
    const nodes = [step('s', 'switch', { branches }), step('q', 'askUserQuestion', { questionText: 'Go?' })];
    const workflow = workflowOf('start>s s.x>q s.y>end', nodes);
    expect(textOf(workflow, 's')).toContain('None of these → ask the user');
    expect(textOf(workflow, 'q')).toContain('Any other answer → the option it clearly means');
  });

  test('a step that leads straight to the one below does not say so, unless paths run in parallel', () => {
    expect(exported(workflowOf('start>a a>b b>end')).entry).not.toMatch(/Next:|Start:/);
    expect(textOf(workflowOf('start>a start>b a>c b>c c>end'), 'c')).toContain('Next: end.');
  });

  test('a step whose name is no plain word has its number as its one name', () => {
    const nodes = [step('b', 'prompt', { label: 'Second' }, { name: '42' })];
    const { entry } = exported(workflowOf('start>d d.yes>b d.no>end b>end', [decision('d'), ...nodes]));
    expect(entry).toMatch(/→ step 2\n.*\n### Step 2: Second\n/s);
  });

  test('a dead end warns and still exports; notes and disabled steps stay out', () => {
    const nodes = [step('off', 'prompt', {}, { disabled: true }), step('n', 'note', { text: 'private' })];
    const { entry, validation } = exported(workflowOf('start>a a>off off>b', nodes));
    expect(validation.map(({ code }) => code)).toContain('DEAD_END');
    expect(entry).toContain('Next: stop, this path ends here.');
    expect(entry).not.toMatch(/private|Do off/);
  });

  test('says what each placeholder stands for', () => {
    const prompt = '{{inputs.city}} {{steps.a}} {{topic}}';
    const inputs = [{ name: 'city', required: true, description: 'Where' }];
    const { entry } = exported(chain([step('a'), step('b', 'prompt', { prompt })], { inputs }));
    expect(entry).toContain('- `{{inputs.city}}` (ask if missing): Where');
    expect(entry).toContain('`{{steps.NAME}}` names the result of that step.');
    expect(entry).not.toContain('- `{{steps.a}}`');
    expect(entry).toContain('- `{{topic}}`: find it in the context, or ask the user');
    expect(entry).toContain('```text\n$ARGUMENTS\n```');
  });
});

const PORTS = {
  prompt: ['output'],
  start: ['output'],
  ifElse: ['p', 'q'],
  switch: ['p', 'q', 'r'],
  askUserQuestion: ['p', 'q'],
  shell: ['output', 'failure'],
  mayFail: ['output', 'failure'],
  ruled: ['p', 'q'],
  forEach: ['done', 'failure'],
  end: [],
};
const TYPES = { mayFail: 'prompt', ruled: 'ifElse' };
const RULE = { value: '{{inputs.n}}', is: 'equals', to: '→ n1' };

function randomWorkflow({ kinds, wires }) {
  const shapes = [{ type: 'start' }, ...kinds];
  const nodes = shapes.map(({ type, disabled }, index) => {
    const rule = type === 'ruled' ? RULE : undefined;
    const items = PORTS[type].map((id) => ({ id, label: id, condition: `Not n${index} → n1`, rule }));
    const data = {
      prompt: 'Next: `n1`.\n\n### n0',
      questionText: 'Next: `n2`.',
      command: 'echo Next: n1.',
      items: '- For each item → n1',
      branches: items,
      options: items,
    };
    const onFailure = type === 'mayFail' || type === 'forEach';
    return step(`n${index}`, TYPES[type] ?? type, data, { disabled: disabled && type === 'prompt', onFailure });
  });
  const wire = (from, fromPort, to) => ({ id: `${from}.${fromPort}>${to}`, from, fromPort, to, toPort: 'input' });
  const drawn = wires.flatMap(([a, port, b], index) => {
    const from = index === 0 ? 0 : a % nodes.length;
    const ports = PORTS[shapes[from].type];
    const fromPort = ports[port % ports.length];
    return fromPort ? [{ ...wire(`n${from}`, fromPort, `n${1 + (b % kinds.length)}`), id: `c${index}` }] : [];
  });
  // Each for-each gets a body of its own: a command that is tried twice, and then given up.
  const loops = nodes.filter(({ type }) => type === 'forEach').map(({ id }) => id);
  const bodies = loops.flatMap((id) => [command(`${id}a`), step(`${id}b`)]);
  const bodyWires = loops.flatMap((id) => [
    wire(id, 'each', `${id}a`),
    wire(`${id}a`, 'output', id),
    wire(`${id}a`, 'failure', `${id}b`),
    { ...wire(`${id}b`, 'output', `${id}a`), maxIterations: 1 },
    { ...wire(`${id}b`, 'output', id), whenExhausted: true },
  ]);
  return {
    ...workflowOf(''),
    inputs: [{ name: 'n' }],
    nodes: [...nodes, ...bodies],
    connections: [...drawn, ...bodyWires],
  };
}

function expectedTransitions({ nodes, connections }) {
  const disabled = new Set(nodes.filter((node) => node.disabled).map(({ id }) => id));
  const [reached, found] = [new Set(['n0']), new Set()];
  for (const id of reached) {
    for (const wire of connections.filter(({ from }) => from === id)) {
      const targets = new Set([wire.to]);
      for (const to of targets) {
        if (disabled.has(to)) for (const next of connections.filter(({ from }) => from === to)) targets.add(next.to);
        else {
          found.add(`${id}.${wire.fromPort}>${to}${wire.whenExhausted ? ' at the limit' : ''}`);
          reached.add(to);
        }
      }
    }
  }
  return [...found].sort();
}

const PORT_WORDS = Object.entries({
  output: /^(?:Next|Start|Exit code 0)/,
  failure: /^(?:If it fails|Otherwise →)/,
  each: /^For each item/,
  done: /^When no item/,
});

/** It repeats a later step's limit, and is no transition of the step that says it. */
const LIMIT_AHEAD = / \(do \w+ at most .*? instead\)/g;

function transitionsIn(entry) {
  const steps = readSteps(entry);
  const names = ['n0', ...steps.map(({ name }) => name)];
  const start = readMarkdown(entry).blocks.filter((block) => plainText(block).startsWith('Start: '));
  return [{ name: 'n0', blocks: start }, ...steps].flatMap(({ name, blocks }, index) => {
    const last = blocks.at(-1);
    if (!last || last.type === 'code') {
      expect(entry).toContain('Unless a step says otherwise, go in order');
      return `${name}.output>${names[index + 1]}`;
    }
    const spelledOut = plainText(last).replace(/^Next, also if it fails: (.*)/, 'Next: $1 If it fails: $1');
    const lines = last.type === 'list' ? last.children.map(plainText) : spelledOut.split(/ (?=If it fails)/);
    return lines.flatMap((line) => {
      const port = PORT_WORDS.find(([, words]) => words.test(line))?.[0] ?? /"(\w)"/.exec(line)?.[1];
      const targets = line.split('→').at(-1).replace(LIMIT_AHEAD, '');
      return [...targets.matchAll(/(after that, )?(back to )?\b(n\d+[ab]?)\b/g)].map(([, atLimit, back, to]) => {
        expect(Boolean(back)).toBe(names.indexOf(to) <= index);
        return `${name}.${port}>${to}${atLimit ? ' at the limit' : ''}`;
      });
    });
  });
}

test('the markdown gives back exactly the transitions of a random graph', () => {
  const kind = fc.record({
    type: fc.constantFrom('prompt', 'prompt', ...Object.keys(PORTS).filter((type) => type !== 'start')),
    disabled: fc.constantFrom(false, false, false, true),
  });
  const graph = fc.record({
    kinds: fc.array(kind, { minLength: 1, maxLength: 14, size: 'max' }),
    wires: fc.array(fc.tuple(fc.nat(99), fc.nat(5), fc.nat(99)), { minLength: 1, maxLength: 45, size: 'max' }),
  });
  const recovers = fc.property(graph.map(randomWorkflow), (workflow) => {
    const { entry } = exported(workflow);
    expect(transitionsIn(entry).sort()).toEqual(expectedTransitions(workflow));
    expect(exported({ ...workflow, nodes: workflow.nodes.toReversed() }).entry).toBe(entry);
  });
  fc.assert(recovers, { seed: 4, numRuns: 250 });
});

describe('a long workflow', () => {
  const prompts = Array.from({ length: 100 }, (_, index) =>
    `Task ${index} costs $1. ${'More words. '.repeat(40)}`.trim(),
  );
  const nodes = prompts.map((prompt, index) => step(`n${index}`, 'prompt', { prompt }));
  const workflow = chain([...nodes, step('last', 'prompt', { prompt: `Review $ARGUMENTS. ${prompts[0]}` })]);

  test('keeps its outline within 5,000 tokens, and its details unescaped in side files', () => {
    const { entry, files } = exported(workflow);
    expect(estimateTokens(entry.slice(0, entry.indexOf('## Details')))).toBeLessThan(5000);
    for (const [index, { blocks }] of readSteps(entry).slice(0, 100).entries()) {
      const file = files.find(({ path }) => path.endsWith(/steps-\d+\.md/.exec(plainText(blocks[0]))[0]));
      expect(file.text).toContain(prompts[index]);
    }
    expect(entry).toContain('Review $ARGUMENTS.');
  });

  test('puts the details after the outline in a command, and warns', () => {
    const { entry, files, codes } = exported(workflow, { target: 'claude-command' });
    expect(files).toHaveLength(1);
    expect(entry).toContain('### last');
    expect(entry.indexOf('Task 0')).toBeGreaterThan(entry.indexOf('### last'));
    expect(codes).toEqual(['EXPORT_LONG']);
  });

  test('records the line of every step', () => {
    for (const { text, steps } of exported(workflow).files) {
      const lines = text.split('\n');
      for (const { nodeId, line } of steps) expect(lines[line]).toMatch(new RegExp(`^### ${nodeId}$`));
    }
  });

  test('exports at the limit of 10,000 nodes', () => {
    const { files } = exported(chain(Array.from({ length: 9998 }, (_, index) => step(`n${index}`))));
    expect(files[0].steps).toHaveLength(9998);
  });
});

test('a last end is written only if a route names it or it has a title', () => {
  const namesIn = (workflow) => readSteps(exported(workflow).entry).map(({ name }) => name);
  expect(namesIn(chain([step('a')]))).toEqual(['a']);
  expect(namesIn(chain([step('a', 'shell', { command: 'npm test' })]))).toEqual(['a', 'end']);
  expect(namesIn(workflowOf('start>a a>end', [step('end', 'end', { label: 'Shipped' })]))).toEqual(['a', 'end']);
});

test('a command with no title is headed by what it runs', () => {
  const { entry } = exported(chain([step('command', 'shell', { command: 'npm test' })]));
  expect(entry).toContain('### command: npm test\n');
});
