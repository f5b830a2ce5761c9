import { execFileSync } from 'node:child_process';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { command, forEach } from '../engine/support.ts';
import { createSandbox } from '../support/sandbox.ts';
import { step, workflowOf } from '../support/workflows.ts';
import { after, before, callHook, echoHook, install, latestRun, START, sessionOf } from './support.ts';

let project: ReturnType<typeof createSandbox>;
let session: ReturnType<typeof sessionOf>;
beforeEach(() => {
  project = createSandbox();
  session = sessionOf(project);
  // An export must not count as a change of files, which would make every check stale.
  project.write('.gitignore', '.runsheet\n.claude\n');
  execFileSync('git', ['init', '--quiet'], { cwd: project.root, env: project.env });
});
afterEach(() => project.remove());

const logs = (word) => `echo ${word} >> ../log`;
const log = () => project.read('../log').trim().split('\n').join(' ');
const gate = (name, text, data = {}) => command(name, { command: text, required: true, ...data });
const ship = (data = {}) => gate('ship', logs('ship'), { recheck: false, ...data });
const exportIt = (wires, nodes, rest = {}) => install(project, workflowOf(wires, nodes, { tracking: true, ...rest }));
const status = async () => (await latestRun(project)).status;

async function exportOther(name, wires, nodes, verbs = ['trust', 'export']) {
  const file = `.runsheet/workflows/${name}.json`;
  project.write(file, workflowOf(wires, nodes, { id: name, name }));
  for (const verb of verbs) expect(await project.run([verb, file])).toMatchObject({ code: 0 });
}

const CHECK_THEN_SHIP = 'start>lint lint>notes notes>ship ship>end';
const EACH = 'start>all all.each>lint lint>all all.done>notes notes>end';
const ITEM = '{{steps.all.item}}';
const all = forEach('all', 'The files');

describe('a command that is made required after it has run', () => {
  it('keeps the run from completing until it passes, and repeats no action', async () => {
    const wires = 'start>lint lint>ship lint.failure>ship ship>notes notes>end';
    await exportIt(wires, [gate('lint', 'test -f ../fixed', { required: false }), ship()]);
    await session.walk('start');
    await exportIt(wires, [gate('lint', 'test -f ../fixed'), ship()]);
    await session.step('notes');
    expect(await status()).toBe('failed');
    project.write('../fixed', '');
    await session.walk('start --retry');
    expect([await status(), log()]).toEqual(['completed', 'ship']);
  });

  it('fails the run if it was in a for-each', async () => {
    await exportIt(EACH, [all, gate('lint', 'true', { required: false })]);
    await session.walk('start', 'all --output ["a"]');
    await exportIt(EACH, [all, gate('lint', 'true')]);
    expect((await session.step('notes')).stdout).toContain('The run has failed. A new export has changed "lint"');
  });
});

describe('a check that is edited after it has passed', () => {
  it('runs again before the next action', async () => {
    await exportIt(CHECK_THEN_SHIP, [gate('lint', logs('old')), ship()]);
    await session.walk('start');
    await exportIt(CHECK_THEN_SHIP, [gate('lint', logs('new')), ship()]);
    expect((await session.step('notes')).stdout).toContain(
      '`lint` again, because a new export has changed it: it passed',
    );
    expect([await status(), log()]).toEqual(['completed', 'old new ship']);
  });

  it('is later repeated because of files again', async () => {
    const wires = 'start>lint lint>notes notes>ship ship>more more>end';
    await exportIt(wires, [gate('lint', logs('old')), ship()]);
    await session.walk('start');
    await exportIt(wires, [gate('lint', logs('new')), ship()]);
    await session.walk('notes');
    project.write('changed', '');
    expect((await session.step('more')).stdout).toContain('`lint` again, because files have changed');
  });

  it('runs again for each item, with its new environment', async () => {
    await exportIt(EACH, [all, gate('lint', logs('$X'), { env: { X: ITEM } })]);
    await session.walk('start', 'all --output ["a","b"]');
    await exportIt(EACH, [all, gate('lint', logs('$X'), { env: { X: `new-${ITEM}` } })]);
    await session.walk('notes');
    expect([await status(), log()]).toEqual(['completed', 'a b new-a new-b']);
  });

  it('runs again if the export came while it was running', async () => {
    const plan = '.claude/skills/sample/runsheet-plan.json';
    await exportIt(CHECK_THEN_SHIP, [gate('lint', logs('new')), ship()]);
    project.write('../plan.json', project.read(plan));
    await exportIt(CHECK_THEN_SHIP, [gate('lint', `echo "$(< ../plan.json)" > ${plan}; ${logs('old')}`), ship()]);
    // Both commands need trust, since the plan changes without a new `trust`.
    await exportOther('other', CHECK_THEN_SHIP, [gate('lint', logs('new'))], ['trust']);
    await session.walk('start', 'notes');
    expect(log()).toBe('old new ship');
  });

  it('runs again in a called workflow', async () => {
    const exportBoth = async (word) => {
      await exportOther('inner', 'start>lint lint>end', [gate('lint', logs(word))], []);
      await exportIt('start>call call>notes notes>end', [step('call', 'workflow', { workflow: 'inner' })]);
    };
    await exportBoth('old');
    await session.walk('start');
    await exportBoth('new');
    await session.walk('notes');
    expect([await status(), log()]).toEqual(['completed', 'old new']);
  });

  it.each([
    ['runs again', gate('lint', logs('new')), ['completed', 'old new']],
    ['fails the run if it has a new environment', gate('lint', logs('$X'), { env: { X: 'x' } }), ['failed', 'old']],
  ])('in the workflow of a Skill step %s', async (_outcome, edited, expected) => {
    await exportOther('inner', 'start>lint lint>end', [gate('lint', logs('old'))]);
    await exportIt('start>call call>notes notes>end', [step('call', 'skill', { name: 'inner' })]);
    await session.walk('start');
    await project.run(['step', 'inner.one', 'start']);
    await session.walk('call');
    await exportOther('inner', 'start>lint lint>end', [edited]);
    const { code } = await session.step('notes');
    expect([code === 0 ? 'completed' : 'failed', log()]).toEqual(expected);
  });
});

describe('a check that a Skill step ran', () => {
  it.each([
    ['a step that it uses is renamed', 'renamed', {}],
    ['it gets a new timeout', 'a', { timeoutSeconds: 99 }],
  ])('still counts if %s', async (_change, newName, newSettings) => {
    function exportInner(name, settings) {
      const lint = gate('lint', logs('$X'), { env: { X: `{{steps.${name}}}` }, ...settings });
      return exportOther('inner', 'start>a a>lint lint>end', [{ ...step('a'), name }, lint]);
    }
    await exportInner('a', {});
    await exportIt('start>call call>notes notes>more more>ship ship>last last>end', [
      step('call', 'skill', { name: 'inner' }),
      ship(),
    ]);
    await session.walk('start');
    await project.run(['step', 'inner.one', 'start']);
    await project.run(['step', 'inner.one', 'a', '--output', 'one']);
    await session.walk('call');
    await exportInner(newName, newSettings);
    await session.walk('notes', 'more');
    expect(log()).toBe('one ship');
    project.write('changed', '');
    await session.walk('last');
    expect([await status(), log()]).toEqual(['completed', 'one ship one']);
  });
});

describe('a command that has passed, and whose kind changes', () => {
  it.each([
    ['a check to an action', {}, { recheck: false }, 'lint ship'],
    ['a check to an optional command', {}, { required: false }, 'lint ship'],
    ['an action to a check', { recheck: false }, {}, 'lint lint ship'],
  ])('from %s', async (_change, first, second, expected) => {
    await exportIt(CHECK_THEN_SHIP, [gate('lint', logs('lint'), first), ship()]);
    await session.walk('start');
    await exportIt(CHECK_THEN_SHIP, [gate('lint', logs('lint'), second), ship()]);
    project.write('changed', '');
    await session.walk('notes');
    expect([await status(), log()]).toEqual(['completed', expected]);
  });
});

describe('an action that is edited', () => {
  const wires = 'start>ship ship>notes notes>end';

  it.each([
    ['undoes the edit', logs('ship'), 'start --retry', 'ship'],
    ['has it run again by name', logs('new'), 'ship --retry', 'ship new'],
  ])('after it has run fails the run, until the user %s', async (_remedy, text, retry, expected) => {
    await exportIt(wires, [ship()]);
    await session.walk('start');
    await exportIt(wires, [ship({ command: logs('new') })]);
    await session.step('notes');
    await session.step('start', '--retry');
    expect([await status(), log()]).toEqual(['failed', 'ship']);
    await exportIt(wires, [ship({ command: text })]);
    await session.walk(retry);
    expect([await status(), log()]).toEqual(['completed', expected]);
  });

  it('after it has failed on one item continues with that item', async () => {
    const action = (text) => gate('lint', text, { recheck: false, env: { X: ITEM } });
    await exportIt(EACH, [all, action(`test $X = a && ${logs('$X')}`)]);
    await session.walk('start');
    await session.step('all', '--output', '["a","b"]');
    await exportIt(EACH, [all, action(logs('$X'))]);
    await session.walk('start --retry', 'notes');
    expect([await status(), log()]).toEqual(['completed', 'a b']);
  });

  it('only by the rename of a step whose result it uses still counts', async () => {
    const named = (name) => [{ ...step('a'), name }, ship({ env: { X: `{{steps.${name}}}` } })];
    await exportIt('start>a a>ship ship>notes notes>end', named('a'));
    await session.walk('start', 'a --output one');
    await exportIt('start>a a>ship ship>notes notes>end', named('renamed'));
    await session.walk('notes');
    expect([await status(), log()]).toEqual(['completed', 'ship']);
  });
});

describe('a required hook that is added', () => {
  it.each([
    ['at the start', START, 'failed'],
    ['after an earlier step', after('a'), 'failed'],
    ['before the current step', before('b'), 'failed'],
    ['after the current step', after('b'), 'completed'],
  ])('%s', async (_where, when, expected) => {
    const wires = 'start>a a>b b>ship ship>end';
    project.write('../log', 'begun\n');
    await exportIt(wires, [ship()]);
    await session.walk('start', 'a');
    await exportIt(wires, [ship()], { mcpHooks: [echoHook('scan', when, 'scan', { required: true })] });
    await session.step('b');
    expect([await status(), log()]).toEqual([expected, expected === 'failed' ? 'begun' : 'begun ship']);
  });
});

describe('a required hook', () => {
  it('still counts after the rename of a step that the key of an argument uses', async () => {
    function exportNamed(name) {
      const values = { message: 'scan', [`{{steps.${name}}}`]: 'on' };
      const mcpHooks = [callHook('scan', after('a'), 'everything echo', values, { required: true })];
      return exportIt('start>a a>b b>end', [{ ...step('a'), name }], { mcpHooks });
    }
    await exportNamed('a');
    await session.walk('start', 'a --output one');
    await exportNamed('renamed');
    await session.walk('b');
    expect(await status()).toBe('completed');
  });

  it('can be added before a step whose condition the agent has yet to judge', async () => {
    const nodes = [{ ...ship(), onlyIf: { condition: 'It is needed' } }];
    await exportIt('start>ship ship>end', nodes);
    await session.walk('start');
    await exportIt('start>ship ship>end', nodes, {
      mcpHooks: [echoHook('scan', before('ship'), 'scan', { required: true })],
    });
    await session.walk('ship --skip --reason Unneeded');
    expect(await status()).toBe('completed');
  });
});

describe('a result', () => {
  it('follows the rename of a call, and of a step in the called workflow', async () => {
    async function exportNamed(callName, innerName) {
      const show = gate('show', logs('$X'), { env: { X: `{{steps.${innerName}}}` } });
      await exportOther('inner', 'start>a a>b b>show show>end', [{ ...step('a'), name: innerName }, show], []);
      const call = { ...step('call', 'workflow', { workflow: 'inner' }), name: callName };
      await exportIt('start>call call>end', [call]);
    }
    await exportNamed('first', 'a');
    await session.walk('start', 'first/a --output one');
    await exportNamed('second', 'renamed');
    await session.walk('second/b');
    expect([await status(), log()]).toEqual(['completed', 'one']);
  });

  it('stays with its step when an export with other steps is undone', async () => {
    const wires = 'start>a a>b b>c c>ship ship>end';
    const nodes = [ship({ command: logs('$A $B'), env: { A: '{{steps.a}}', B: '{{steps.b}}' } })];
    await exportIt(wires, nodes);
    await session.walk('start', 'a --output one', 'b --output two');
    await session.step('c', '--failed', '--reason', 'Offline');
    await exportIt('start>a a>c c>end', [{ ...step('a'), name: 'b' }]);
    await session.step('c');
    await exportIt(wires, nodes);
    await session.walk('start --retry', 'c');
    expect([await status(), log()]).toEqual(['completed', 'one two']);
  });
});
