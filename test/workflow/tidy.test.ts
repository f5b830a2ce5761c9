import { expect, it } from 'vitest';
import { applyEdits } from '../../src/agent-api/apply-edits.ts';
import { groupNodes } from '../../src/workflow/edits/arrange.ts';
import { tidy } from '../../src/workflow/edits/auto-layout.ts';
import { overlaps, rectOf } from '../../src/workflow/geometry.ts';
import { decision, overlapping, workflowOf } from '../support/workflows.ts';

const edited = async (workflow, ...edits) => (await applyEdits(workflow, edits)).workflow;
const add = (name) => ({ op: 'add', kind: 'prompt', name, data: { prompt: name } });
const connect = (from, to) => ({ op: 'connect', from, to });
const leftToRight = ({ nodes }) => nodes.toSorted((a, b) => a.position.x - b.position.x).map(({ name }) => name);
const columns = ({ nodes }) => new Set(nodes.map(({ position }) => position.x)).size;

it('steps that an agent adds, and connects in a later call, are laid out in running order', async () => {
  const added = await edited(tidy(workflowOf('start>end')), add('c'), add('a'), add('b'));
  const wires = [connect('b', 'c'), connect('start', 'a'), connect('a', 'b'), connect('c', 'end')];
  const workflow = await edited(added, { op: 'disconnect', from: 'start', to: 'end' }, ...wires);
  expect(leftToRight(workflow)).toEqual(['start', 'a', 'b', 'c', 'end']);
  expect(columns(workflow)).toBe(5);
});

it('the end follows a flow that an agent connects one wire at a time', async () => {
  let workflow = await edited(tidy(workflowOf('start>end')), { op: 'disconnect', from: 'start', to: 'end' });
  const wires = [connect('start', 'a'), connect('a', 'b'), connect('b', 'c'), connect('c', 'end')];
  for (const edit of [add('a'), add('b'), add('c'), ...wires]) workflow = await edited(workflow, edit);
  expect(leftToRight(workflow)).toEqual(['start', 'a', 'b', 'c', 'end']);
});

it('among steps that have a place, only those that follow make room', async () => {
  const before = tidy(workflowOf('start>a a>d d>end'));
  const wires = [{ op: 'disconnect', from: 'a', to: 'd' }, connect('a', 'b'), connect('b', 'c'), connect('c', 'd')];
  const workflow = await edited(before, add('b'), add('c'), ...wires);
  expect(leftToRight(workflow)).toEqual(['start', 'a', 'b', 'c', 'd', 'end']);
  expect(overlapping(workflow)).toEqual([]);
  expect(workflow.nodes.slice(0, 2)).toEqual(before.nodes.slice(0, 2));
});

it('an agent can tidy a flow', async () => {
  const workflow = workflowOf('b>end start>a a>b');
  expect(leftToRight(await edited(workflow, { op: 'tidy' }))).toEqual(['start', 'a', 'b', 'end']);
});

it.each([['a c'], ['yes'], ['no'], ['a yes']])('the frame of a new group of %s covers no other step', (names) => {
  const members = new Set(names.split(' '));
  const before = tidy(workflowOf('start>a a>if if.yes>yes if.no>no yes>c no>c c>end', [decision('if')]));
  const workflow = groupNodes(before, members, 'group');
  const frame = rectOf(
    workflow,
    workflow.nodes.find(({ id }) => id === 'group'),
  );
  const framed = workflow.nodes.filter((node) => node.id !== 'group' && overlaps(rectOf(workflow, node), frame));
  expect(new Set(framed.map(({ id }) => id))).toEqual(members);
  expect(overlapping(workflow)).toEqual([]);
});

it('an insert moves the rest of its row, and no other row', async () => {
  const before = tidy(workflowOf('start>a a>b b>c c>d d>e e>f f>g g>end'));
  const after = await edited(before, { ...add('new'), after: 'a' });
  const placeOf = ({ nodes }, name) => nodes.find((node) => node.name === name).position;
  expect(placeOf(after, 'new')).toEqual(placeOf(before, 'b'));
  const moved = before.nodes.filter(({ name, position }) => placeOf(after, name) !== position);
  expect(moved.map(({ name }) => name)).toEqual(['b', 'c', 'd']);
  expect(overlapping(after)).toEqual([]);
});

it.each(['start', 'a', 'b'])('an insert after %s makes room beside a group or inside it', async (name) => {
  const before = tidy(groupNodes(workflowOf('start>a a>b b>end'), new Set(['a', 'b']), 'group'));
  const after = await edited(before, { ...add('new'), after: name });
  const [group] = after.nodes.filter(({ id }) => id === 'group');
  const steps = after.nodes.filter((node) => node !== group);
  const framed = steps.filter((node) => overlaps(rectOf(after, node), rectOf(after, group)));
  expect(framed.map((node) => node.name).sort()).toEqual(name === 'a' ? ['a', 'b', 'new'] : ['a', 'b']);
  expect(new Set(steps.map((node) => rectOf(after, node).y)).size).toBe(1);
  expect(overlapping(after)).toEqual([]);
});
