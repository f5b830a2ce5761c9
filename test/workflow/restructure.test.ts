import { describe, expect, test } from 'vitest';
import { changeKind, kindsFor } from '../../src/workflow/edits/change-kind.ts';
import { joinWithNext } from '../../src/workflow/edits/join.ts';
import { sideEffectsOf } from '../../src/workflow/edits/side-effects/index.ts';
import { textsOf } from '../../src/workflow/node.ts';
import { assertWorkflow } from '../../src/workflow/shape.ts';
import { command, forEach } from '../support/audit.ts';
import { decision, hookOn, marked, step, wiresOf, workflowOf } from '../support/workflows.ts';

const named = (workflow, name) => workflow.nodes.find((node) => node.name === name);
const messagesOf = (before, after) => sideEffectsOf(before, after).map(({ message }) => message);

describe('changing a kind', () => {
  const TEXT = 'Check {{inputs.topic}}.\n\n- One\n- Two';
  const workflow = workflowOf('start>a a>b b>end', [step('a', 'prompt', { label: 'Check it', prompt: TEXT })]);

  test.each(kindsFor(named(workflow, 'a'), undefined))('to %s and back keeps text, name and wires', (kind) => {
    const changed = changeKind(workflow, 'a', kind);
    assertWorkflow(changed);
    expect(named(changed, 'a')).toMatchObject({ id: 'a', type: kind, data: { label: 'Check it' } });
    expect(textsOf(named(changed, 'a'))).toContain(TEXT);
    expect(new Set(changed.connections.map(({ from, to }) => `${from}>${to}`))).toEqual(
      new Set(['start>a', 'a>b', 'b>end']),
    );
    expect(changeKind(changed, 'a', 'prompt')).toEqual(workflow);
  });

  test('text never becomes a command, and a command stays in the text', () => {
    expect(named(changeKind(workflow, 'a', 'shell'), 'a').data.command).toBe('');
    const gated = workflowOf('start>a a>end a.failure>fix fix>end', [command('a', { required: true })]);
    const changed = changeKind(gated, 'a', 'prompt');
    expect(named(changed, 'a')).toMatchObject({ onFailure: true, data: { prompt: '```sh\nmake a\n```' } });
    expect(changed.connections).toEqual(gated.connections);
    expect(messagesOf(gated, changed)).toEqual(['"a" is no longer a required command.']);
  });

  test.each(['switch', 'askUserQuestion'])('an if/else that becomes a %s keeps each path', (kind) => {
    const branched = workflowOf('start>d d.yes>a d.no>end a>end', [decision('d')]);
    const changed = changeKind(branched, 'd', kind);
    expect(wiresOf(changed)).toBe(wiresOf(branched));
    expect(textsOf(named(changed, 'd'))).toContain('The answer is yes');
  });

  test('is refused where a body or a sub-flow would be left behind', () => {
    const looped = workflowOf('start>f f.each>a a>f f.done>end', [forEach('f')]);
    expect(() => changeKind(looped, 'f', 'prompt')).toThrow(/Remove its wire "Each item" first/);
    expect(() => changeKind(workflow, 'a', 'subAgentFlow')).toThrow(/Choose one of: /);
    expect(() => changeKind(workflow, 'end', 'prompt')).toThrow(/Add a new step/);
    expect(kindsFor(named(workflow, 'a'), 'a-sub-flow')).not.toContain('askUserQuestion');
  });
});

describe('joining two prompts', () => {
  const outputs = [{ name: 'files', type: 'list' }];

  test('gives the first the text, wires, result and hooks of the second', () => {
    const nodes = [
      step('b', 'prompt', {}, { outputs, onFailure: true }),
      step('c', 'prompt', { prompt: 'Read {{steps.b.files}}.' }),
    ];
    const workflow = workflowOf('start>a a>b b>c b.failure>end c>end', nodes, { mcpHooks: [hookOn('b', 'audit')] });
    const joined = joinWithNext(workflow, 'a');
    expect(wiresOf(joined)).toBe('a.failure>end a>c c>end start>a');
    expect(named(joined, 'a')).toMatchObject({ outputs, onFailure: true, data: { prompt: 'Do a.\n\nDo b.' } });
    expect(named(joined, 'c').data.prompt).toBe('Read {{steps.a.files}}.');
    expect(joined.mcpHooks[0].when.nodeId).toBe('a');
    expect(messagesOf(workflow, joined)).toContain('The required hook "audit" is now on "a".');
  });

  const failing = (name) => step(name, 'prompt', {}, { onFailure: true });
  test.each([
    [workflowOf('start>a start>b a>b b>end'), /Another wire also leads to "b"/],
    [workflowOf('start>a a>b a>c b>end c>end'), /exactly one other prompt/],
    [workflowOf('start>a a>b b>end', [command('b')]), /exactly one other prompt/],
    [workflowOf('start>a a>b b>a'), /leads back/],
    [marked(workflowOf('start>a a>b b>end'), { c1: { maxIterations: 2 } }), /has a limit/],
    [workflowOf('start>a a>b b>end', [step('b', 'prompt', { prompt: '{{steps.a}}' })]), /uses the result of "a"/],
    [workflowOf('start>a a>b b>end a.failure>x b.failure>y', [failing('a'), failing('b')]), /different failure paths/],
  ])('is refused where the meaning would change (%#)', (workflow, message) => {
    expect(() => joinWithNext(workflow, 'a')).toThrow(message);
  });
});
