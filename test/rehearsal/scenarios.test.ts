import { describe, expect, it } from 'vitest';
import { coverageOf, describeItem } from '../../src/rehearsal/coverage.ts';
import { withoutScenario, withRenames, withScenarios } from '../../src/rehearsal/edit-scenarios.ts';
import { prepareWorkflow } from '../../src/rehearsal/prepare.ts';
import { readScenarios } from '../../src/rehearsal/read-scenarios.ts';
import { renamesBetween } from '../../src/rehearsal/renames.ts';
import { runScenario } from '../../src/rehearsal/run-scenario.ts';
import { scenarioOfRun } from '../../src/rehearsal/scenario-from-run.ts';
import { lineFinder } from '../../src/rehearsal/yaml-document.ts';
import { renameInput, renameOutput, renameResult } from '../../src/workflow/edits/rename.ts';
import { asNewItem, variableRenames, withIdentitiesOf } from '../../src/workflow/identity.ts';
import { patched } from '../../src/workflow/values.ts';
import { command, forEach, ruled, workflowWithLimits } from '../engine/support.ts';
import { decision, step, workflowOf } from '../support/workflows.ts';
import { FILE_TEXT, fixing } from './support.ts';

const [sample] = readScenarios(FILE_TEXT);
const run = (workflow, scenario) => runScenario(prepareWorkflow(workflow), { name: 'x', ...scenario });
const branches = (...names) => names.map((branch) => ({ branch }));

describe('running', () => {
  it('passes the sample, and says what it does not take', () => {
    const { passed, rehearsal } = run(fixing(), sample);
    expect(passed).toBe(true);
    expect(rehearsal.simulation.record.hooks.map(({ status }) => status)).toEqual(['failed', 'passed']);
    expect(coverageOf(rehearsal.simulation.prepared, [rehearsal.simulation]).uncovered.map(describeItem)).toEqual([
      'the branch "no" of "ship"',
      'the step "explain"',
    ]);
  });

  it('says where a run departs, and which moves lead there', () => {
    const { message, mismatch } = run(fixing(), { ...sample, steps: { ship: branches('yes') } });
    expect(message).toBe('After "tests" the run goes to "ship", not to "fix".');
    expect(mismatch).toEqual({ index: 2, movesBefore: 1, nodeId: 'tests' });
  });

  it('repeats the last entry, up to the limit of the loop', () => {
    const { status, path, message } = run(fixing(), { steps: { tests: [{ failed: true }] }, expect: sample.expect });
    expect([status, path.join(' ')]).toEqual(['failed', 'plan tests fix tests fix tests']);
    expect(message).toContain('has reached its limit of 2');
  });

  it('does not guess a decision', () => {
    expect(run(fixing(), {})).toMatchObject({ message: '"ship" needs a branch: "yes" or "no".', status: 'running' });
  });

  it('stops an endless scenario and names its loop, but lets a long one end', () => {
    const workflow = workflowOf('start>a a>ok ok.no>a ok.yes>end', [decision('ok')]);
    const endless = run(workflow, { steps: { ok: branches('no') } });
    expect(endless.message).toContain('the loop from "ok" back to "a" repeats forever');
    expect(endless.path.length).toBeLessThan(10);
    expect(run(workflow, { steps: { ok: branches(...Array(200).fill('no'), 'yes') } }).status).toBe('completed');
    const limited = workflowWithLimits('start>a a>b*300 a>end! b>a');
    expect(run(limited, {})).toMatchObject({ passed: true, status: 'completed' });
  });

  it('fails a loop of rules that asks for no answer, unless that is expected', () => {
    const rules = ['a', 'b'].map((name) => ruled(name, '{{git.branch}}', 'empty'));
    const workflow = workflowOf('start>a a.no>b b.no>a a.yes>end b.yes>end', rules);
    expect(run(workflow, {}).message).toMatch(/^It never ends. The loop from "b"/);
    expect(run(workflow, { expect: { status: 'failed' } }).passed).toBe(true);
  });

  it('takes parallel paths in any order that a run could', () => {
    const workflow = workflowOf('start>a start>b a>c c>d b>d d>end');
    const passes = (path) => run(workflow, { expect: { path: [...path] } }).passed;
    expect(['abcd', 'acbd', 'bacd', 'cabd', 'acdb'].map(passes)).toEqual([true, true, true, false, false]);
  });

  it('reads 0.50 as a number where the field is one', () => {
    const nodes = [
      step('a', 'prompt', {}, { outputs: [{ name: 'n', type: 'number' }] }),
      ruled('r', '{{steps.a.n}}', 'above', 0),
    ];
    const [scenario] = readScenarios('scenarios: [{name: x, steps: {a: {output: {n: 0.50}}}}]');
    expect(run(workflowOf('start>a a>r r.yes>b r.no>end', nodes), scenario).path).toEqual(['a', 'r', 'b']);
  });

  it.each([
    ['tests:', 'test:', 7, 'There is no step "test". Did you mean "tests"?'],
    ['"yes"', 'maybe', 8, 'There is no branch "maybe". Use one of: yes, no.'],
    ['files:', 'file:', 6, 'There is no result field "file". Did you mean "files"?'],
    ['audit', 'constructor', 10, 'There is no hook "constructor"'],
    ['issue', 'ticket', 4, 'There is no input "ticket"'],
    ['ship]', 'ship, end]', 13, '"end" does no work'],
    ['failed: true', 'branch: failure', 7, '"tests" has no branches'],
  ])('finds the line when %s becomes %s', (from, to, line, words) => {
    const text = FILE_TEXT.replace(from, to);
    const { error } = run(fixing(), readScenarios(text)[0]);
    expect(error.message).toContain(words);
    expect(lineFinder(text)(['scenarios', 0, ...error.keyPath])).toBe(line);
  });
});

describe('coverage', () => {
  const uncovered = (workflow, scenario) => {
    const { simulation } = run(workflow, scenario).rehearsal;
    return coverageOf(simulation.prepared, [simulation]).uncovered.map(describeItem);
  };

  it.each(['lint>end ', ''])('misses Passed until the command has passed (%s)', (wire) => {
    const workflow = workflowOf(`start>lint ${wire}lint.failure>fix fix>end`, [command('lint')]);
    expect(uncovered(workflow, { steps: { lint: [{ failed: true }] } })).toEqual(['the branch "Passed" of "lint"']);
  });

  it.each([' all.done>end', ''])('misses Done if the run leaves from the body (%s)', (wire) => {
    const nodes = [forEach('all', 'The files'), decision('ok')];
    const workflow = workflowOf(`start>all all.each>ok ok.yes>all ok.no>end2${wire}`, nodes);
    const answering = (branch) => uncovered(workflow, { steps: { all: [{ output: ['a'] }], ok: branches(branch) } });
    expect(answering('no')).toContain('the branch "Done" of "all"');
    expect(answering('yes')).toEqual(['the branch "no" of "ok"']);
  });

  it('misses a step that has only failed', () => {
    expect(uncovered(workflowOf('start>a a>end'), { steps: { a: [{ failed: true }] } })).toEqual(['the step "a"']);
  });
});

describe('what a real run would do', () => {
  const options = ['Staging', 'Prod'].map((label) => ({ id: label.toLowerCase(), label }));
  const asking = workflowOf('start>where where.staging>r where.prod>r r.yes>sign r.no>end', [
    step('where', 'askUserQuestion', { questionText: 'Where?', options }),
    ruled('r', '{{steps.where}}', 'equals', 'Prod'),
  ]);
  const answer = (visit, workflow = asking) => run(workflow, { steps: { where: [visit] } });

  it.each([{ branch: 'Prod' }, { output: 'Prod' }, { branch: 'prod', output: 'Prod' }])(
    'reads the answer %j',
    (visit) => {
      expect(answer(visit).path).toEqual(['where', 'r', 'sign']);
    },
  );

  it('refuses two answers that disagree', () => {
    expect(answer({ branch: 'Staging', output: 'Prod' }).error.message).toContain('Remove "output"');
    expect(run(fixing(), { steps: { tests: [{ failed: true, exitCode: 0 }] } }).error.message).toContain('disagree');
  });

  it('renames an option that an older scenario stored twice', () => {
    const after = structuredClone(asking);
    after.nodes.find(({ id }) => id === 'where').data.options[1].label = 'Live';
    const text = 'scenarios: [{name: x, steps: {where: {branch: Prod, output: Prod}}}]';
    expect(withRenames(text, renamesBetween(asking, after))).toBe(text.replaceAll('Prod', 'Live'));
  });

  it('gives a failed step no fields', () => {
    const workflow = workflowOf('start>a a>end a.failure>r r.yes>b r.no>end', [
      step('a', 'prompt', {}, { onFailure: true, outputs: [{ name: 'n', type: 'number' }] }),
      ruled('r', '{{steps.a.n}}', 'above', 0),
    ]);
    const result = run(workflow, { steps: { a: [{ failed: true, output: { n: 1 } }] } });
    expect(result).toMatchObject({ status: 'failed', path: ['a', 'r'] });
  });

  it('fails at an end with the outcome "failure"', () => {
    const nodes = [decision('ok'), step('blocked', 'end', { outcome: 'failure', message: 'Not approved' })];
    const scenario = { steps: { ok: branches('no') }, expect: { status: 'completed' } };
    const { message } = run(workflowOf('start>ok ok.yes>end ok.no>blocked', nodes), scenario);
    expect(message).toBe('The run is failed, not completed. Not approved');
  });

  it('repeats a check after a step that changes files', () => {
    const nodes = [command('lint', { required: true, recheck: true })];
    const workflow = workflowWithLimits('start>lint lint>edit edit>end lint.failure>fix fix>lint*2', nodes);
    const edit = [{ changesFiles: true }, {}];
    const passing = run(workflow, { steps: { edit } });
    const failing = run(workflow, { steps: { edit, lint: [{}, { failed: true }, {}] } });
    expect(run(workflow, {}).path).toEqual(['lint', 'edit']);
    expect(passing.path).toEqual(['lint', 'edit', 'lint']);
    expect(failing.path).toEqual(['lint', 'edit', 'lint', 'fix', 'lint', 'edit']);

    const saved = ({ rehearsal }) => scenarioOfRun(prepareWorkflow(workflow), rehearsal.simulation.record, 'x');
    expect(run(workflow, saved(passing))).toMatchObject({ passed: true, path: ['lint', 'edit'] });
    expect(() => saved(failing)).toThrow('failed when it ran again');
  });
});

describe('the file', () => {
  it.each([
    ['expect:', 'expects:', /line 11: There is no key "expects". Did you mean "expect"/],
    ['failed: true', 'failed: yes', /line 7: "failed" must be true or false/],
    ['completed', 'done', /line 12: "status" must be completed or failed/],
    ['name: The tests fail once', 'name:', /line 3: This scenario has no name/],
    ['[plan, tests, fix, tests, ship]', 'plan', /line 13: "path" must be a list/],
    ['    hooks', '\thooks', /line 9/],
    [/$/, '  - name: The tests fail once', /line 14: Another scenario is named/],
  ])('is refused when %s becomes %s', (from, to, message) => {
    expect(() => readScenarios(FILE_TEXT.replace(from, to))).toThrow(message);
  });

  it('keeps comments and other scenarios through every change', () => {
    // The library moves a comment that follows a key to the next line.
    const text = FILE_TEXT.replace(' # any', '\n      # any');
    const other = { name: 'No: "quoted"', steps: { ship: branches('No', 'true') }, expect: { path: ['007'] } };
    const added = withScenarios(text, [other]);
    expect(added.startsWith(text)).toBe(true);
    expect(readScenarios(added)).toEqual([sample, other]);
    expect(withoutScenario(added, other.name)).toBe(text);
    const changed = { ...sample, steps: { ...sample.steps, plan: [{ failed: true }] } };
    expect(withScenarios(text, [changed])).toBe(text.replace('output: {files: [a.ts]}', 'failed: true'));
    expect(withScenarios(text.replaceAll('\n', '\r\n'), [other])).toBe(added.replaceAll('\n', '\r\n'));
  });

  it.each(['', '# Soon\n', 'scenarios:\n', 'scenarios: [] # Soon\n', '---\n'])('can begin as %j', (text) => {
    const written = withScenarios(text, [sample]);
    expect(readScenarios(written)).toEqual([sample]);
    expect(written).toContain(
      '  - name: The tests fail once\n    inputs:\n      issue: "12"\n    steps:\n      plan: [{',
    );
    expect(written.includes('# Soon')).toBe(text.includes('# Soon'));
  });
});

describe('renames', () => {
  const renamed = (change) => {
    const after = fixing();
    change((id) => after.nodes.find((node) => node.id === id), after);
    return after;
  };

  it('are carried, for steps, branches, hooks, inputs and outputs, and back again', () => {
    const edited = renamed((node, { mcpHooks }) => {
      [node('tests').name, node('plan').name, node('ship').name] = ['plan', 'tests', 'release'];
      node('ship').data.branches[0].label = 'Go: now';
      mcpHooks[0].name = 'Log it';
    });
    const after = renameInput(renameOutput(edited, 'plan', 'files', 'paths'), 'issue', 'ticket');
    const text = withRenames(FILE_TEXT, renamesBetween(fixing(), after));
    expect(text).toContain('tests: [{output: {paths: [a.ts]}}] # one file is enough');
    expect(run(after, readScenarios(text)[0]).passed).toBe(true);
    expect(withRenames(text, renamesBetween(after, fixing()))).toBe(FILE_TEXT);
  });

  it('survive a label that is for a while the same as another', () => {
    const [twin, last] = ['no', 'not yet'].map((label) =>
      renamed((node) => Object.assign(node('ship').data.branches[0], { label })),
    );
    const text = withRenames(withRenames(FILE_TEXT, renamesBetween(fixing(), twin)), renamesBetween(twin, last));
    expect(text).toContain('branch: "not yet"');
  });

  it('are not guessed from an input or a field that took the place of another', () => {
    const after = renamed((node, { inputs }) => {
      node('plan').outputs[0] = { name: 'risk', type: 'string' };
      inputs[0] = { name: 'branch' };
    });
    expect(renamesBetween(fixing(), after)).toBeUndefined();
  });

  it('follow an input that is also moved and edited, while a new one takes its name', () => {
    const [ticket] = renameInput(fixing(), 'issue', 'ticket').inputs;
    const after = { ...fixing(), inputs: [asNewItem({ name: 'issue' }), patched(ticket, { description: 'Its id' })] };
    expect([...renamesBetween(fixing(), after).inputs]).toEqual([['issue', 'ticket']]);
  });

  it('are found for an Undo of a version that was read from a file, also if a new input took the old name', () => {
    const before = { ...fixing(), results: { verdict: 'ok' } };
    const edited = renameResult(
      renameOutput(renameInput(before, 'issue', 'ticket'), 'plan', 'files', 'paths'),
      'verdict',
      'risk',
    );
    const onDisk = JSON.parse(JSON.stringify({ ...edited, inputs: [{ name: 'issue' }, ...edited.inputs] }));
    const loaded = withIdentitiesOf(before, onDisk, variableRenames(before, edited));
    expect(JSON.stringify(loaded)).toBe(JSON.stringify(onDisk));
    expect(variableRenames(loaded, before)).toEqual([
      { from: 'ticket', to: 'issue' },
      { from: 'risk', to: 'verdict', isResult: true },
      { from: 'paths', to: 'files', nodeId: 'plan' },
    ]);
  });

  it('reach through anchors', () => {
    const text = 'scenarios:\n  - {name: a, steps: &s {ship: {branch: yes}}}\n  - {name: b, steps: {<<: *s}}\n';
    const after = renamed((node) => Object.assign(node('ship'), { name: 'go' }));
    expect(withRenames(text, renamesBetween(fixing(), after))).toBe(text.replace('ship', 'go'));
  });
});

describe('a past run', () => {
  it('becomes a scenario that goes the same way', () => {
    const workflow = workflowOf(
      'start>all all.each>a a>all all.done>r r.yes>b r.no>end',
      [forEach('all', 'The files'), ruled('r', '{{inputs.n}}', 'above', 3)],
      { inputs: [{ name: 'n' }] },
    );
    for (const [flow, scenario] of [
      [workflow, { inputs: { n: 4 }, steps: { all: [{ output: ['x', 'y'] }] } }],
      [fixing(), sample],
    ]) {
      const { rehearsal, path } = run(flow, scenario);
      const made = scenarioOfRun(prepareWorkflow(flow), rehearsal.simulation.record, 'Again');
      expect(run(flow, made)).toMatchObject({ passed: true, path, status: 'completed' });
    }
  });

  it('is refused if it has no end, or took a step that is gone', () => {
    const { record } = run(fixing(), sample).rehearsal.simulation;
    expect(() => scenarioOfRun(prepareWorkflow(fixing()), { ...record, status: 'cancelled' }, 'x')).toThrow(
      'no end to expect',
    );
    expect(() => scenarioOfRun(prepareWorkflow(workflowOf('start>plan')), record, 'x')).toThrow(
      '"tests", which the workflow',
    );
  });
});
