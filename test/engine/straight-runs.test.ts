import { describe, expect, it } from 'vitest';
import { needsReport } from '../../src/engine/straight-runs.ts';
import { outputFlag } from '../../src/export/hooks/report-words.ts';
import { after, before, echoHook } from '../runs/support.ts';
import { decision, step } from '../support/workflows.ts';
import { command, forEach, ruled, runOf, workflowWithLimits } from './support.ts';

const GATED = 'start>a a>b b>c c>gate gate>d gate.failure>b*3 d>e e>end';

function started(wires, nodes = [], rest = {}) {
  const run = runOf(workflowWithLimits(wires, nodes, rest));
  run.report('start');
  return run;
}

const gated = (rest) => started(GATED, [command('gate', { required: true })], rest);
const reported = ({ plan }) => plan.steps.flatMap((one) => (needsReport(one) ? one.id : [])).join(' ');

describe('a straight run of steps', () => {
  it('needs a report before a command and at the end', () => {
    expect(reported(gated())).toBe('start c e');
  });

  it('needs one wherever a hook fires', () => {
    const mcpHooks = [echoHook('one', after('a')), echoHook('two', before('e'))];
    expect(reported(gated({ mcpHooks }))).toBe('start a c d e');
  });

  it('needs every report with tracking', () => {
    const run = gated({ tracking: true });
    expect([reported(run), run.report('c')]).toEqual(['start a b c d e', '"c" is not the next step.']);
  });

  it('is listed as reported together', () => {
    const run = gated();
    expect(run.state.record.ahead).toEqual(['b', 'c']);
    expect(run.walk('c')).toBe('gate');
    expect(run.state.record.steps.slice(1)).toMatchObject([
      { nodeId: 'a', reportedWith: 'c', durationMs: undefined },
      { nodeId: 'b', reportedWith: 'c', durationMs: undefined },
      { nodeId: 'c', covers: 2, durationMs: 0 },
    ]);
  });

  it('does not reach past a gate, and a repeated report counts once', () => {
    const run = gated();
    expect(run.report('e')).toContain('is not the next step');
    run.report('c', { visit: 1 });
    expect(run.exit(1)).toBe('b');
    expect(run.report('c', { visit: 1 })).toContain('already reported');
    expect(run.report('b', { visit: 1 })).toContain('already reported');
    expect([run.report('c', { visit: 2 }), run.state.record.current]).toEqual([undefined, ['gate']]);
  });

  it('counts no step if the report is refused', () => {
    const run = started('start>a a>ok ok.yes>end ok.no>end', [decision('ok')]);
    expect([run.report('ok'), run.state.record.done]).toEqual([expect.stringContaining('needs --branch'), ['start']]);
  });
});

describe('a hook on a group', () => {
  const grouped = (...names) => [
    step('group', 'group'),
    ...names.map((name) => step(name, 'prompt', {}, { parentId: 'group' })),
  ];
  const hooked = (when) => ({ mcpHooks: [echoHook('scan', when)] });
  const firings = ({ state }) => state.record.hooks.length;

  it.each([
    ['before', before('group'), 'start a d'],
    ['after', after('group'), 'start c d'],
  ])('needs a report only where it fires: %s', (_moment, when, reports) => {
    const run = started('start>a a>b b>c c>d d>end', grouped('b', 'c'), hooked(when));
    expect(reported(run)).toBe(reports);
    run.walk(reports.replace('start ', ''));
    expect([firings(run), run.state.record.status]).toEqual([1, 'completed']);
  });

  it('fires after the last of two paths that enter the group with no report', () => {
    const run = started('start>a start>b a>c b>d c>e d>e e>end', grouped('c', 'd'), hooked(after('group')));
    run.walk('c');
    expect(firings(run)).toBe(0);
    run.walk('d');
    expect(firings(run)).toBe(1);
  });

  it('fires again when a loop returns to a group that the run has left with no report', () => {
    const nodes = [...grouped('a'), decision('ok')];
    const run = started('start>a a>ok ok.yes>end ok.no>a', nodes, hooked(before('group')));
    run.walk('ok.no');
    expect(firings(run)).toBe(2);
  });
});

it.each([
  ['a later prompt', step('use', 'prompt', { prompt: '{{steps.a}}' }), 'use', ''],
  ['a command', command('use', { env: { A: '{{steps.a}}' } }), 'use', " --output 'RESULT'"],
  ['a field', command('use', { env: { A: '{{steps.a.risk}}' } }), 'use', ` --output '{"risk": ...}'`],
  ['a field named index', command('use', { env: { A: '{{steps.a.index}}' } }), 'use', ` --output '{"index": ...}'`],
  ['a field named item', command('use', { env: { A: '{{steps.a.item.id}}' } }), 'use', ` --output '{"item": ...}'`],
  ['a comparison', ruled('use', '{{steps.a}}', 'above', 0), 'use.yes', " --output 'NUMBER'"],
  ['a rule', ruled('use', '{{steps.a}}', 'equals', 'high'), 'use.yes', " --output 'high|OTHER'"],
  ['a for-each', forEach('use', '{{steps.a}}'), 'use.done', ` --output '["ITEM", ...]'`],
])('a result that %s uses is asked for in the form that Runsheet needs', (_user, node, port, flag) => {
  expect(outputFlag(started(`start>a a>use ${port}>end`, [node]).plan.steps[1])).toBe(flag);
});

describe('the answer to a question', () => {
  const options = ['Go', 'Revise'].map((label) => ({ id: label.toLowerCase(), label }));
  const question = step('ask', 'askUserQuestion', { questionText: 'Ship {{steps.plan}} now?', options });
  const asking = () => started('start>plan plan>ask ask.go>ship ask.revise>plan ship>end', [question]);

  function answer(run, asked, label) {
    run.send({
      type: 'afterTool',
      id: 'call',
      call: { tool: 'AskUserQuestion', answers: { [asked]: label } },
    });
    return run.state.record.steps.map(({ nodeId }) => nodeId).join(' ');
  }

  it('is taken from the tool call, and a report of it is no second visit', () => {
    const run = asking();
    expect(answer(run, 'Ship the parser now?', 'Revise')).toBe('start plan ask');
    expect([run.report('ask.revise'), run.state.record.steps.length]).toEqual([undefined, 3]);
    answer(run, 'Ship the parser now?', 'Go');
    expect(run.state.record.current).toEqual(['ship']);
  });

  it.each([
    ['another question', 'Delete the parser now?', 'Go'],
    ['an answer of the user’s own', 'Ship the parser now?', 'Only on Monday'],
  ])('is not taken from %s', (_case, asked, label) => {
    expect(answer(asking(), asked, label)).toBe('start');
  });
});
