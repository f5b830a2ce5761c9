// After any edit, each reference, hook, loop limit and phase means what it did, or the edit's side effects name it.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { addAfter, addBefore, addStep } from '../../src/workflow/edits/add-step.ts';
import { groupNodes, moveNodesBy } from '../../src/workflow/edits/arrange.ts';
import { extractSubFlow } from '../../src/workflow/edits/extract.ts';
import { copyFragment, pasteFragment } from '../../src/workflow/edits/fragments.ts';
import { removeNodes, updateNode, updateNodeData } from '../../src/workflow/edits/nodes.ts';
import { renameNode } from '../../src/workflow/edits/rename.ts';
import { revertEdit } from '../../src/workflow/edits/revert.ts';
import { sideEffectsOf } from '../../src/workflow/edits/side-effects/index.ts';
import { removeAndHeal } from '../../src/workflow/edits/wires.ts';
import { UserError } from '../../src/workflow/errors.ts';
import { portsOf } from '../../src/workflow/node.ts';
import { assertWorkflow } from '../../src/workflow/shape.ts';
import { decision, hookOn, marked, step, workflowOf } from '../support/workflows.ts';

/** A label says which step this is, or is a copy of. A reference is written after the label of the step that it means. */
const labelled = (node) => ({ ...node, data: { ...node.data, label: node.name } });
const use = (name, field = '') => `${name}={{steps.${name}${field}}}`;

function sample() {
  const options = ['yes', 'no'].map((id) => ({ id, label: id }));
  const nodes = [
    step('plan', 'prompt', {}, { outputs: [{ name: 'files', type: 'list' }], phase: 'execute', onFailure: true }),
    step('for', 'forEach', { items: use('plan', '.files') }),
    step('edit', 'prompt', { prompt: use('for', '.item') }),
    step('test', 'shell', { command: 'true', env: { NOTE: use('edit') } }, { parentId: 'checks' }),
    step('lint', 'prompt', { prompt: use('test', '.exitCode') }, { parentId: 'checks' }),
    step('off', 'prompt', {}, { parentId: 'later' }),
    step('ask', 'askUserQuestion', { questionText: `${use('lint')} ${use('fix')}`, options }),
    step('checks', 'group', {}, { phase: 'validate', position: { x: 0, y: 400 } }),
    step('later', 'group', {}, { disabled: true, position: { x: 0, y: 800 } }),
    step('fix'),
    decision('if'),
  ];
  const wires =
    'fix>test if.no>lint ask.no>plan if.no>end start>plan plan>for plan.failure>end for.each>edit edit>for ' +
    'for.done>test test>lint test.failure>fix lint>if if.yes>off off>ask ask.yes>end';
  const mcpHooks = [hookOn('checks', 'audit', use('lint')), hookOn('plan', 'log', use('plan'))];
  return marked(workflowOf(wires, nodes.map(labelled), { mcpHooks }), {
    c0: { maxIterations: 3 },
    c1: { maxIterations: 4 },
    c2: { maxIterations: 5 },
    c3: { whenExhausted: true },
  });
}

const SAMPLE = sample();
const flowsOf = (workflow) => [workflow, ...(workflow.subAgentFlows ?? [])];
const at = (items, n) => items[n % items.length];
const paste = (workflow, fragment) => pasteFragment(workflow, fragment, { x: 0, y: 0 });

/** `a` and `b` are nodes of the main flow, `fresh` is a new step that may reuse a name, and `n` is a number. */
const EDITS = {
  delete: (workflow, { a, b, n }) => removeAndHeal(workflow, n % 2 ? [a.id] : [a.id, b.id]),
  cut: (workflow, { a }) => removeNodes(workflow, [a.id]),
  duplicate: (workflow, { a, b }) => paste(workflow, copyFragment(workflow, new Set([a.id, b.id]))),
  pasteEarlier: (workflow, { n }) => paste(workflow, copyFragment(SAMPLE, new Set([at(SAMPLE.nodes, n).id]))),
  extract: (workflow, { a, n }) => {
    const next = workflow.connections.find(({ from }) => from === a.id)?.to;
    return extractSubFlow(workflow, new Set(n % 2 && next ? [a.id, next] : [a.id]));
  },
  group: (workflow, { a, b, fresh }) => groupNodes(workflow, new Set([a.id, b.id]), fresh.id),
  move: (workflow, { a, n }) => moveNodesBy(workflow, [a.id], { x: 0, y: 400 * ((n % 5) - 2) }),
  rename: (workflow, { a, fresh }) => renameNode(workflow, a.id, fresh.name),
  onWire: (workflow, { fresh, n }) => addStep(workflow, fresh, { wireId: at(workflow.connections, n)?.id }),
  after: (workflow, { a, fresh, n }) => addAfter(workflow, fresh, { from: a.id, fromPort: at(portsOf(a), n)?.id }),
  before: (workflow, { a, fresh }) => addBefore(workflow, fresh, a),
  ports: (workflow, { a }) =>
    a.type === 'askUserQuestion'
      ? updateNodeData(workflow, a.id, { multiSelect: !a.data.multiSelect })
      : updateNode(workflow, a.id, { onFailure: undefined, outputs: undefined }),
};

const knownUses = new WeakMap();

function usesIn(data) {
  if (!knownUses.has(data))
    knownUses.set(data, [...JSON.stringify(data).matchAll(/(\w+)=\{\{steps\.([\w-]+)\.?(\w*)\}\}/g)]);
  return knownUses.get(data);
}

/** For each step and hook with references: the step that each one finds, and whether that is the one that it means. */
function referencesOf(workflow) {
  return flowsOf(workflow).flatMap((flow) => {
    const visible = [...flow.nodes, ...workflow.nodes.filter(({ type }) => type === 'forEach')];
    return [...flow.nodes, ...(flow.mcpHooks ?? [])].flatMap((holder) => {
      return usesIn(holder.data ?? holder.action).map(([, meant, name, field]) => {
        const found = visible.find((node) => node.name === name && !/group|start|end/.test(node.type));
        const target = field === 'files' && !found?.outputs ? undefined : found;
        const key = `${holder.id} ${meant}`;
        return { key, id: holder.id, meant, target: target?.id, isRight: target?.data.label === meant };
      });
    });
  });
}

function settingsOf(workflow) {
  return flowsOf(workflow).flatMap(({ nodes }) =>
    nodes
      .filter(({ type }) => !/group|start|end/.test(type))
      .map(({ id, parentId, phase, disabled }) => {
        const group = nodes.find((other) => other.id === parentId);
        return [id, `${phase ?? group?.phase} ${Boolean(disabled || group?.disabled)}`];
      }),
  );
}

const coverageOf = ({ nodes }, { when }, among) =>
  nodes
    .filter(
      ({ id, parentId, type }) =>
        [id, parentId].includes(when.nodeId) && among.has(id) && !/group|start|end/.test(type),
    )
    .map(({ id }) => id);

/** Whether a run can go round for ever: by no wire with a limit, and not through a for-each's body. */
function hasEndlessLoop({ connections }) {
  let open = connections.filter(({ maxIterations, fromPort }) => !maxIterations && fromPort !== 'each');
  for (let count = Infinity; open.length < count; ) {
    count = open.length;
    open = open.filter(({ to }, _, all) => all.some(({ from }) => from === to));
  }
  return open.length > 0;
}

// These run many thousand times, where `assert` costs far less than `expect`.
function check(before, after, isCopy) {
  const reported = new Set(sideEffectsOf(before, after).flatMap(({ ids }) => ids));
  const unreported = (id) => !reported.has(id);

  const earlier = referencesOf(before);
  for (const { key, id, meant, target, isRight } of referencesOf(after).filter(({ id }) => unreported(id))) {
    const old = earlier.find((other) => other.key === key);
    if (old) assert.equal(target, old.target, key);
    else if (earlier.every((other) => other.meant !== meant || other.isRight)) assert.ok(isRight, id);
  }

  const [oldSettings, settings] = [new Map(settingsOf(before)), new Map(settingsOf(after))];
  for (const [id, value] of settings)
    if (oldSettings.has(id) && unreported(id)) assert.equal(value, oldSettings.get(id), id);

  const staying = new Set(before.nodes.map(({ id }) => id).filter((id) => after.nodes.some((node) => node.id === id)));
  for (const hook of before.mcpHooks.filter(({ id }) => unreported(id))) {
    const later = after.mcpHooks.find(({ id }) => id === hook.id);
    assert.deepEqual(later && coverageOf(after, later, staying), coverageOf(before, hook, staying), hook.id);
  }

  const wiresOf = (workflow, limit) =>
    flowsOf(workflow)
      .filter(({ id }) => unreported(id))
      .flatMap(({ connections }) => connections.filter(({ maxIterations }) => maxIterations === limit));
  const untold = [3, 4, 5].filter((limit) => wiresOf(before, limit).every(({ id }) => unreported(id)));
  for (const limit of isCopy ? [] : untold) assert.equal(wiresOf(after, limit).length, wiresOf(before, limit).length);
  if (untold.length === 3 && !flowsOf(before).some(hasEndlessLoop)) assert.ok(!flowsOf(after).some(hasEndlessLoop));

  for (const { nodes, connections } of flowsOf(after)) {
    const ports = new Set(nodes.flatMap((node) => portsOf(node).map(({ id }) => `${node.id} ${id}`)));
    for (const { id, from, fromPort } of connections) assert.ok(ports.has(`${from} ${fromPort}`), id);
    for (const items of [nodes, connections]) assert.equal(new Set(items.map(({ id }) => id)).size, items.length);
  }
}

it('any sequence of edits keeps or reports each meaning, and can be taken back', () => {
  const applied = new Set();
  const kind = fc.constantFrom('prompt', 'shell', 'forEach', 'ifElse');
  const move = fc.tuple(fc.constantFrom(...Object.keys(EDITS)), kind, fc.nat(999), fc.nat(999), fc.nat(999));
  const property = fc.property(fc.array(move, { maxLength: 10, size: 'max' }), (moves) => {
    let workflow = SAMPLE;
    for (const [index, [name, type, first, second, n]] of moves.entries()) {
      const before = workflow;
      const [a, b] = [at(before.nodes, first), at(before.nodes, second)];
      const fresh = { ...step(at(['plan', 'fix', 'lint', 'new'], second), type), id: `fresh${index}` };
      if (!a) return;
      try {
        workflow = EDITS[name](before, { a, b, n, fresh });
      } catch (error) {
        if (error instanceof UserError) continue;
        throw error;
      }
      applied.add(name);
      check(before, workflow, name === 'duplicate' || name === 'pasteEarlier');
      assert.deepEqual(revertEdit({ ...workflow, name: 'later' }, before, workflow), { ...before, name: 'later' });
    }
    assertWorkflow(workflow);
  });
  fc.assert(property, { seed: 13, numRuns: 400 });
  expect(SAMPLE).toEqual(sample());
  expect([...applied].sort()).toEqual(Object.keys(EDITS).sort());
});
