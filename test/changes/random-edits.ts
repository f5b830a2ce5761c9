// Seeded pairs of edits to a workflow with decisions, a command, two loops, a group and hooks.
import fc from 'fast-check';
import { addAfter, addStep } from '../../src/workflow/edits/add-step.ts';
import { groupNodes, moveNodesBy } from '../../src/workflow/edits/arrange.ts';
import { tidy, withAutoLayout } from '../../src/workflow/edits/auto-layout.ts';
import { addInput } from '../../src/workflow/edits/flow.ts';
import { putHook, removeHook } from '../../src/workflow/edits/hooks.ts';
import { removeNodes, updateNode, updateNodeData } from '../../src/workflow/edits/nodes.ts';
import { renameNode } from '../../src/workflow/edits/rename.ts';
import { connect, removeAndHeal, updateWire } from '../../src/workflow/edits/wires.ts';
import { UserError } from '../../src/workflow/errors.ts';
import { hasErrors } from '../../src/workflow/problem.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { command, forEach, ruled, workflowWithLimits } from '../engine/support.ts';
import { decision, step, workflowOf } from '../support/workflows.ts';
import { hooked, hookOn } from './support.ts';

const prompt = (id) => step(id, 'prompt', { prompt: [0, 1, 2].map((line) => `Line ${line} of ${id}.`).join('\n') });

const WIRES = `start>a a>b b>pick pick.yes>c pick.no>d c>tests d>tests tests.failure>fix fix>tests*3
  tests>each each.each>body body>each each.done>e e>end`;
const NODES = [
  ...['a', 'b', 'c', 'd', 'e', 'fix', 'body'].map(prompt),
  ruled('pick', '{{steps.a}}', 'contains', 'yes'),
  command('tests', { required: true }),
  forEach('each', '{{steps.b}}'),
];
const grouped = groupNodes(tidy(workflowWithLimits(WIRES, NODES)), new Set(['a', 'b']), 'frame');
export const BASE = hooked(grouped, hookOn('c'), hookOn('frame'));

export const AUTOMATIC_BASE = withAutoLayout(BASE);
export const CALLED = {
  helper: workflowOf('start>work work>end', [], { name: 'helper', inputs: [{ name: 'topic' }] }),
};

const isStep = ({ type }) => !['start', 'end', 'group'].includes(type);
const isNew = ({ id }) => !BASE.nodes.some((node) => node.id === id);

function withLine(workflow, { pick, ofType }, text) {
  const { id, data } = pick(ofType('prompt'));
  const lines = data.prompt.split('\n').with(pick([0, 1, 2]), text);
  return updateNodeData(workflow, id, { prompt: lines.join('\n') });
}

const inserted = (workflow, { pick, name }, node) =>
  addStep(workflow, { ...node, name }, { wireId: pick(workflow.connections).id });

const earlyResult = ({ pick, steps }) => `{{steps.${pick(steps.slice(0, 3)).name}}}`;

const EDITS = {
  reword: (w, choices) => withLine(w, choices, `Reworded by ${choices.id}.`),
  refer(w, choices) {
    const used = choices.steps.find(isNew) ?? choices.pick(choices.steps.slice(0, 3));
    return withLine(w, choices, `Read {{steps.${used.name}}}`);
  },
  insert: (w, choices) => inserted(w, choices, prompt(choices.id)),
  insertCommand: (w, choices) => inserted(w, choices, command(choices.id, { required: true })),
  insertDecision: (w, choices) =>
    connect(inserted(w, choices, decision(choices.id)), { from: choices.id, fromPort: 'no', to: 'end' }),
  insertCall(w, choices) {
    const call = step(choices.id, 'workflow', { workflow: 'helper', inputs: { topic: earlyResult(choices) } });
    return inserted(w, choices, call);
  },
  onlyIf(w, choices) {
    const rule = { value: earlyResult(choices), is: 'contains', to: choices.id };
    return updateNode(w, choices.pick(choices.ofType('prompt').slice(2)).id, { onlyIf: { rule } });
  },
  result: (w, choices) => ({ ...w, results: { ...w.results, [choices.name]: earlyResult(choices) } }),
  automaticLayout: withAutoLayout,
  append: (w, { pick, id, name }) => addAfter(w, { ...prompt(id), name }, pick(w.connections)),
  remove: (w, { pick, steps }) => removeAndHeal(w, [pick(steps).id]),
  rename: (w, { pick, steps, name }) => renameNode(w, pick(steps).id, name),
  reuseName(w, { pick, steps }) {
    const removed = pick(steps.slice(0, 3));
    const heir = pick(steps.slice(0, 4).filter((other) => other !== removed));
    return renameNode(removeAndHeal(w, [removed.id]), heir.id, removed.name);
  },
  phase: (w, { pick, steps, id }) => updateNode(w, pick(steps).id, { phase: id }),
  disable: (w, { pick, ofType }) => updateNode(w, pick(ofType('prompt')).id, { disabled: true }),
  move: (w, { pick, steps }) => moveNodesBy(w, [pick(steps).id], { x: 0, y: pick([8, 16, 400]) }),
  input: (w, { name }) => addInput(w, name),
  command: (w, { pick, ofType, id }) =>
    updateNodeData(w, pick(ofType('shell')).id, pick([{ command: `run ${id}` }, { required: false }])),
  rule(w, { pick, steps, id }) {
    const [first, second] = w.nodes.find((node) => node.id === 'pick').data.branches;
    const change = pick([{ to: id }, { value: `{{steps.${pick(steps.slice(0, 3)).name}}}` }]);
    return updateNodeData(w, 'pick', { branches: [{ ...first, rule: { ...first.rule, ...change } }, second] });
  },
  rewire: (w, { pick, steps }) => {
    const branches = w.connections.filter(({ fromPort }) => ['yes', 'no', 'done'].includes(fromPort));
    return updateWire(w, pick(branches).id, { to: pick([...steps.slice(-4), { id: 'end' }]).id });
  },
  limit: (w, { pick }) =>
    updateWire(w, w.connections.find((wire) => wire.maxIterations).id, { maxIterations: pick([2, 5]) }),
  hook: (w, { pick, steps, ofType, id }) => hooked(w, hookOn(pick([...steps, ...ofType('group')]).id, id)),
  editHook(w, { pick, steps, id }) {
    const hook = pick(w.mcpHooks);
    const message = `${id} {{steps.${steps[0].name}}}`;
    return putHook(w, { ...hook, action: { ...hook.action, parameterValues: { message } } });
  },
  removeHook: (w, { pick }) => removeHook(w, pick(w.mcpHooks).id),
  group: (w, { pick, steps, id }) => groupNodes(w, new Set([pick(steps).id]), id),
  ungroup: (w, { pick, ofType }) => removeNodes(w, [pick(ofType('group')).id]),
  groupPhase: (w, { pick, ofType, id }) => updateNode(w, pick(ofType('group')).id, { phase: id }),
};

/** What an edit needs before it can be made. */
const NEEDS = {
  rule: (w) => w.nodes.some(({ id }) => id === 'pick'),
  limit: (w) => w.connections.some((wire) => wire.maxIterations),
};

function applyEdit(workflow, [kind, numbers, name], id) {
  const remaining = [...numbers];
  const choices = {
    id,
    name: workflow.nodes.some((node) => node.name === name) ? id : name,
    steps: workflow.nodes.filter(isStep),
    ofType: (type) => workflow.nodes.filter((node) => node.type === type),
    pick(items) {
      if (!items?.length) throw new UserError('invalid', 'There is nothing to pick.');
      return items[remaining.pop() % items.length];
    },
  };
  try {
    return NEEDS[kind]?.(workflow) === false ? workflow : EDITS[kind](workflow, choices);
  } catch (error) {
    // The editor refuses some edits too, such as a wire from a step to itself.
    if (error instanceof UserError) return workflow;
    throw error;
  }
}

/** What new and renamed steps are called. The base has two of these names. */
const NAMES = ['check', 'lint', 'a', 'b'];

/** Returns `count` pairs of valid versions. */
export function randomPairs(count, base = BASE) {
  const kind = fc.constantFrom(...Object.keys(EDITS), 'refer', 'insert', 'remove', 'reuseName');
  const edit = fc.tuple(kind, fc.tuple(fc.nat(60), fc.nat(60)), fc.constantFrom(...NAMES));
  const sample = (arbitrary, numRuns) => fc.sample(fc.noBias(arbitrary), { seed: 24, numRuns });
  // Making a version takes longer than merging two, so each is used in several pairs.
  const editLists = sample(fc.array(edit, { minLength: 1, maxLength: 4 }), Math.ceil(count / 4) + 20);
  const versions = editLists.flatMap((edits, number) => {
    const workflow = edits.reduce((result, one, index) => applyEdit(result, one, `n${number}x${index}`), base);
    return hasErrors(validateWorkflow(workflow, CALLED)) ? [] : { workflow, edits: `n${number}: ${edits.join(' ')}` };
  });
  return sample(fc.shuffledSubarray(versions, { minLength: 2, maxLength: 2 }), count).map(([ours, theirs]) => ({
    ours: ours.workflow,
    theirs: theirs.workflow,
    edits: [ours.edits, theirs.edits],
  }));
}
