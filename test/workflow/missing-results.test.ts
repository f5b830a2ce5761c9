import { expect, it } from 'vitest';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { command, forEach, ruled } from '../engine/support.ts';
import { decision, hookOn, step, workflowOf } from '../support/workflows.ts';

const outputs = [{ name: 'n', type: 'number' }];
const NODES = [
  step('plan', 'prompt', {}, { outputs, onFailure: true }),
  command('lint'),
  forEach('all', 'The files'),
  decision('ok'),
  ruled('first', '{{inputs.x}}', 'filled'),
];
const NOT_RUN = /no path leads|Move the hook/;
const MAYBE = /on some path.*optional/;
const FAILED = /also comes here when/;

function expectWarning(wires, nodes, rest, expected) {
  const used = NODES.filter(({ id }) => wires.split(/\W/).includes(id));
  const workflow = workflowOf(wires, [...used, ...nodes], { inputs: [{ name: 'x' }], ...rest });
  const grouped = workflow.nodes.map((node) => (node.id.startsWith('in') ? { ...node, parentId: 'group' } : node));
  const problems = validateWorkflow({ ...workflow, nodes: grouped }).filter(({ code }) => code === 'VARIABLE_NOT_RUN');
  expect(problems.map(({ message }) => message)).toEqual(expected ? [expect.stringMatching(expected)] : []);
}

it.each([
  ['start>r r.yes>a', 'a', NOT_RUN],
  ['start>a start>r', 'a', NOT_RUN],
  ['start>ok ok.yes>a a>r ok.no>r', 'a', MAYBE],
  ['start>plan plan>r plan.failure>end', 'plan.n', undefined],
  ['start>plan plan>end plan.failure>r', 'plan.n', FAILED],
  ['start>plan plan>r plan.failure>a a>r', 'plan.n', FAILED],
  ['start>plan plan>r plan.failure>a a>plan', 'plan.n', undefined],
  ['start>plan plan>end plan.failure>r', 'plan.n?', undefined],
  ['start>plan plan>end plan.failure>r', 'plan', undefined],
  ['start>lint lint>end lint.failure>r', 'lint.exitCode', undefined],
  ['start>all all.each>r r.yes>all r.no>all all.done>end', 'all', /until all items are done/],
  ['start>all all.each>a a>all all.done>r', 'all', undefined],
  ['start>all all.each>a a>all all.done>r', 'a', MAYBE],
  ['start>first first.yes>r first.no>r', 'first', /decided by rules/],
])('checks a rule in %s that reads %s', (wires, path, expected) => {
  expectWarning(wires, [ruled('r', `{{steps.${path}}}`, 'equals', 1)], {}, expected);
});

it.each([
  ['afterStep plan', 'start>plan plan>end', 'plan.n', undefined],
  ['afterStep plan', 'start>plan plan>end plan.failure>a', 'plan.n', FAILED],
  ['beforeStep a', 'start>plan plan>end plan.failure>a', 'plan.n', FAILED],
  ['workflowEnd', 'start>plan plan>end plan.failure>a a>end', 'plan.n', FAILED],
  ['workflowEnd', 'start>plan plan>end plan.failure>a a>plan', 'plan.n', undefined],
  ['beforeStep group', 'start>a a>in1 in1>in2 in2>end', 'a', undefined],
  ['beforeStep group', 'start>a a>in1 in1>in2 in2>end', 'in1', NOT_RUN],
  ['beforeStep group', 'start>plan plan>end plan.failure>in1', 'plan.n', FAILED],
  ['afterStep group', 'start>in1 in1>in2 in2>a', 'in1', undefined],
  ['afterStep group', 'start>in1 in1>in2 in2>a', 'in2', undefined],
  ['afterStep group', 'start>in1 in1>in2 in2>a', 'a', NOT_RUN],
  ['afterStep group', 'start>in1 start>in2 in1>end in2>end', 'in1', undefined],
  ['afterStep group', 'start>ok ok.yes>in1 ok.no>in2 in1>end in2>end', 'in1', MAYBE],
])('checks a hook at "%s" in %s that reads %s', (trigger, wires, path, expected) => {
  const [event, nodeId] = trigger.split(' ');
  const hook = { ...hookOn(nodeId, 'audit', `{{steps.${path}}}`), when: { event, nodeId } };
  expectWarning(wires, [step('group', 'group')], { mcpHooks: [hook] }, expected);
});

const echo = step('echo', 'mcp', { serverId: 'everything', mode: 'detailed', toolName: 'echo' });

it.each([
  ['Edit', 'start>a a>b b>end', 'a', /called before "a" is done.*optional/],
  ['Edit', 'start>a a>b b>end', 'a?', undefined],
  ['Edit', 'start>a a>end', 'a', /Move the hook/],
  ['Bash(git push:*)', 'start>lint lint>a a>end', 'lint', undefined],
  ['mcp__everything__echo', 'start>a a>echo echo>end', 'a', undefined],
  ['mcp__everything', 'start>echo echo>a a>end', 'a', /Move the hook/],
  ['mcp__everything', 'start>a a>echo echo>end', 'echo', /Move the hook/],
  ['mcp__everything', 'start>plan plan>end plan.failure>echo', 'plan.n', FAILED],
])('checks a hook on the tool %s in %s that reads %s', (tool, wires, path, expected) => {
  for (const event of ['beforeTool', 'afterTool']) {
    const hook = { ...hookOn(undefined, 'audit', `{{steps.${path}}}`), when: { event, tool } };
    expectWarning(wires, wires.includes('echo') ? [echo] : [], { mcpHooks: [hook] }, expected);
  }
});
