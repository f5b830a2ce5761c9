import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { mergeWorkflows } from '../../src/changes/merge.ts';
import { readWorkflow } from '../../src/import/index.ts';
import { serializeWorkflow } from '../../src/workflow/document.ts';
import { addAfter, addStep } from '../../src/workflow/edits/add-step.ts';
import { moveNodesBy } from '../../src/workflow/edits/arrange.ts';
import { addInput } from '../../src/workflow/edits/flow.ts';
import { updateNode } from '../../src/workflow/edits/nodes.ts';
import { renameNode } from '../../src/workflow/edits/rename.ts';
import { removeAndHeal } from '../../src/workflow/edits/wires.ts';
import { UserError } from '../../src/workflow/errors.ts';
import { hasErrors } from '../../src/workflow/problem.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { CHAIN, hooked, hookOn, prompted, STEPS } from '../changes/support.ts';
import { CLI, createSandbox } from '../support/sandbox.ts';
import { step } from '../support/workflows.ts';

const linesFor = (id) => [0, 1, 2].map((line) => `Line ${line} of ${id}.`).join('\n');
const BASE = STEPS.reduce((workflow, id) => prompted(workflow, id, linesFor(id)), hooked(CHAIN, hookOn('c')));

/** The steps in the order of the wires. Every version is one chain, so a fork or a stray step gives undefined. */
function chainOf({ nodes, connections }) {
  const chain = [nodes.find(({ id }) => id === 'start')];
  while (chain.length < nodes.length) {
    const [wire, another] = connections.filter(({ from }) => from === chain.at(-1).id);
    const next = nodes.find(({ id }) => id === wire?.to);
    if (!next || another) return undefined;
    chain.push(next);
  }
  return chain.at(-1).id === 'end' && connections.length === nodes.length - 1 ? chain : undefined;
}

const withLine = (workflow, { id, data }, line, text) =>
  prompted(workflow, id, data.prompt.split('\n').with(line, text).join('\n'));
const newStep = (id, name) => ({ ...step(id, 'prompt', { prompt: linesFor(id) }), name });

const EDITS = {
  reword: (w, { node, number, id }) => withLine(w, node, number % 3, `Reworded by ${id}.`),
  refer(w, { node, number, earlier }) {
    const used = earlier.find(({ id }) => !STEPS.includes(id)) ?? earlier[number % earlier.length];
    return used ? withLine(w, node, number % 3, `Read {{steps.${used.name}}}`) : w;
  },
  insert: (w, { node, id, name }) =>
    addStep(w, newStep(id, name), { wireId: w.connections.find(({ to }) => to === node.id).id }),
  append: (w, { node, id, name }) => addAfter(w, newStep(id, name), { from: node.id, fromPort: 'output' }),
  remove: (w, { node }) => removeAndHeal(w, [node.id]),
  rename: (w, { node, name }) => renameNode(w, node.id, name),
  phase: (w, { node, id }) => updateNode(w, node.id, { phase: id }),
  disable: (w, { node }) => updateNode(w, node.id, { disabled: true }),
  hook: (w, { node, id }) => hooked(w, hookOn(node.id, id)),
  input: (w, { name }) => addInput(w, name),
  move: (w, { node, number }) => moveNodesBy(w, [node.id], { x: 0, y: 8 * (number + 1) }),
};

function edited(edits, side) {
  return edits.reduce((workflow, [kind, place, number, name], index) => {
    const steps = chainOf(workflow).slice(1, -1);
    const at = place % steps.length;
    const isTaken = workflow.nodes.some((node) => node.name === name);
    const id = `${side}${index}`;
    const result = EDITS[kind](workflow, {
      node: steps[at],
      earlier: steps.slice(0, at),
      number,
      id,
      name: isTaken ? id : name,
    });
    return hasErrors(validateWorkflow(result)) ? workflow : result;
  }, BASE);
}

function randomPairs(count, names) {
  const kind = fc.constantFrom(...Object.keys(EDITS), 'refer', 'insert');
  const edits = fc.array(fc.tuple(kind, fc.nat(60), fc.nat(60), fc.constantFrom(...names)), {
    minLength: 1,
    maxLength: 4,
  });
  return fc
    .sample(fc.noBias(fc.tuple(edits, edits)), { seed: 24, numRuns: count })
    .map(([ours, theirs]) => ({ ours: edited(ours, 'our'), theirs: edited(theirs, 'their'), edits: [ours, theirs] }));
}

/** What a workflow says, with each reference replaced by the id of the step that it means. */
function factsOf({ nodes, mcpHooks = [], inputs = [] }) {
  const idOf = (name) => nodes.find((node) => node.name === name)?.id;
  const facts = new Map();
  for (const { id, name, phase, disabled, data } of nodes) {
    // A merge may number a name.
    facts.set(`${id} name`, name.replace(/-\d+$/, '')).set(`${id} phase`, phase).set(`${id} disabled`, disabled);
    for (const [index, line] of (data.prompt ?? '').split('\n').entries()) {
      facts.set(`${id} line ${index}`, line.replace(/(?<=steps\.)[\w-]+/, idOf));
    }
  }
  for (const { id, when } of mcpHooks) facts.set(`hook ${id}`, when.nodeId);
  for (const { name } of inputs) facts.set(`input ${name}`, true);
  return facts;
}

/** The changes of either side that the merged workflow lacks, and those that neither side made. */
function lostIn(merged, { ours, theirs }) {
  const [base, result, ...sides] = [BASE, merged, ours, theirs].map(factsOf);
  const keys = new Set([base, result, ...sides].flatMap((facts) => [...facts.keys()]));
  const lost = [...keys].filter((key) => {
    const changed = sides.filter((side) => side.get(key) !== base.get(key));
    return (changed.length > 0 ? changed : [base]).some((facts) => facts.get(key) !== result.get(key));
  });
  const order = chainOf(merged)?.map(({ id }) => id);
  if (!order) return [...lost, 'the chain'];
  for (const side of [ours, theirs]) {
    const wanted = chainOf(side).map(({ id }) => id);
    const isInOrder =
      String(wanted.filter((id) => order.includes(id))) === String(order.filter((id) => wanted.includes(id)));
    if (!isInOrder) lost.push('the order');
  }
  return lost;
}

/** The workflow in a file, unless `validate` would fail on it. */
function validIn(text) {
  try {
    const { workflow } = readWorkflow(text);
    return hasErrors(validateWorkflow(workflow)) ? undefined : workflow;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

let project: ReturnType<typeof createSandbox>;
beforeEach(() => {
  project = createSandbox();
  // New wires get the same ids in every run.
  let count = 0;
  vi.spyOn(crypto, 'getRandomValues').mockImplementation((bytes) => {
    new DataView(bytes.buffer).setUint32(0, Math.imul(++count, 2654435761));
    return bytes;
  });
});
afterEach(() => {
  vi.restoreAllMocks();
  return project.remove();
});

function git(...args) {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.test'];
  return spawnSync('git', [...identity, ...args], { cwd: project.root, env: project.env, encoding: 'utf8' }).stdout;
}

/** Either side may give a new step a name that the other's new text uses for an old one. Only the driver can see that. */
const NEW_NAMES = ['check', 'lint'];
const REUSED_NAMES = [...NEW_NAMES, 'a', 'b'];

it.each([
  ['without the driver', false, 500, NEW_NAMES],
  ['with the driver', true, 24, REUSED_NAMES],
])(
  'git %s keeps what both sides mean, or stops, or leaves a file that fails validate',
  async (_, hasDriver, count, names) => {
    const pairs = randomPairs(count, names);
    const fileOf = (index) => `.runsheet/workflows/${index}.json`;
    function commit(versionOf) {
      for (const [index, pair] of pairs.entries()) project.write(fileOf(index), serializeWorkflow(versionOf(pair)));
      git('add', '--all');
      git('commit', '--message', 'Change');
    }
    git('init', '--initial-branch=main');
    if (hasDriver) {
      symlinkSync(CLI, join(project.env.PATH, 'runsheet'));
      await project.run(['merge', '--install']);
    }
    commit(() => BASE);
    git('checkout', '-b', 'theirs');
    commit(({ theirs }) => theirs);
    git('checkout', 'main');
    commit(({ ours }) => ours);
    git('merge', 'theirs');

    // A file that git stopped at is judged too if it has no markers, since `git add` would take it as it is.
    const results = pairs.map((_pair, index) => validIn(project.read(fileOf(index))));
    const wrong = pairs.flatMap((pair, index) => {
      const lost = results[index] ? lostIn(results[index], pair) : [];
      return lost.length > 0 ? { edits: JSON.stringify(pair.edits), lost } : [];
    });
    expect(wrong).toEqual([]);
    expect(results.filter(Boolean).length).toBeGreaterThan(count / 3);
  },
  120_000,
);

it('the editor’s merge keeps what both sides mean, and every way to resolve its conflicts leaves one chain', () => {
  const wrong = randomPairs(200, REUSED_NAMES).flatMap((pair) =>
    ['ours', 'theirs', 'oursFirst', 'theirsFirst'].flatMap((resolution) => {
      const { workflow, conflicts } = mergeWorkflows({ base: BASE, ...pair }, () => resolution);
      if (!validIn(serializeWorkflow(workflow))) return [];
      const lost = lostIn(workflow, pair).filter((what) => conflicts.length === 0 || what === 'the chain');
      return lost.length > 0 ? { edits: JSON.stringify(pair.edits), resolution, lost } : [];
    }),
  );
  expect(wrong).toEqual([]);
}, 120_000);
