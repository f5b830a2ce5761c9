import { spawnSync } from 'node:child_process';
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { compileExport, writeExport } from '../../src/operations/export.ts';
import { readHistory } from '../../src/runs/history.ts';
import { takeReport } from '../../src/runs/report.ts';
import { useProject } from '../mcp/support/project.ts';
import { decision, step } from '../support/workflows.ts';
import { after, before, echoHook, FILE, hooked, SILENT, sessionOf } from './support.ts';

const project = useProject();
const exportIt = async (workflow) =>
  writeExport(project.root, await compileExport(project.root, { workflow, file: FILE, target: 'claude-skill' }));
const latest = () => readHistory(project.root)[0];
const report = (node, rest = {}, session = 'one') =>
  takeReport(project.root, `sample.${session}`, { node, input: [], pass: [], fail: [], ...rest });

/** Reports steps, such as `check.yes`, and gives the steps in hand after each. */
async function walk(steps) {
  const inHand = [];
  for (const [node, branch] of steps.split(' ').map((word) => word.split('.'))) {
    expect((await report(node, { branch })).refusal).toBeUndefined();
    inHand.push(latest().current.join('+'));
  }
  return inHand.join(' ').trim();
}

it.each([
  ['a join waits for both paths', 'start>a start>b a>j b>c c>j j>end', 'start a b c j', 'a+b b c j'],
  ['branches that rejoin do not wait', 'start>if if.yes>a if.no>b a>j b>j j>end', 'start if.no b j', 'if b j'],
  [
    'a join does not wait for a path that went elsewhere',
    'start>a start>if a>j if.yes>j if.no>end2 j>end',
    'start a if.no j',
    'a+if if j',
  ],
  [
    'a join waits for a path that loops',
    'start>a start>b a>j b>if if.no>fix fix>b if.yes>j j>end',
    'start b if.no a fix b if.yes j',
    'a+b a+if a+fix fix b if j',
  ],
  ['one end does not finish a parallel path', 'start>a start>b a>end b>end2', 'start a b', 'a+b b'],
  ['a dead end finishes its path', 'start>if if.yes>end', 'start if.no', 'if'],
])('%s', async (_, wires, steps, inHand) => {
  await exportIt(hooked([], wires, wires.includes('if') ? [decision('if')] : []));
  expect(await walk(steps)).toBe(inHand);
  expect(latest().status).toBe('completed');
});

it('on a random graph without loops, an agent that obeys does each step that it reaches once, and finishes', async () => {
  const targets = fc.uniqueArray(fc.nat(5), { minLength: 1, maxLength: 3 });
  const shapes = fc.array(fc.record({ yes: targets, no: fc.option(targets, { freq: 2 }), takesNo: fc.boolean() }), {
    minLength: 2,
    maxLength: 9,
  });
  const obeys = fc.asyncProperty(shapes, fc.infiniteStream(fc.nat()), async (nodes, picks) => {
    const nameOf = (index) => (index < nodes.length ? `n${index}` : 'end');
    const ahead = (index, hops) => [...new Set(hops.map((hop) => nameOf(index + 1 + hop)))];
    const wires = nodes.flatMap(({ yes, no }, index) => [
      ...ahead(index, yes).map((to) => `n${index}${no ? '.yes' : ''}>${to}`),
      ...ahead(index, no ?? []).map((to) => `n${index}.no>${to}`),
    ]);
    const reached = new Set(['n0']);
    nodes.forEach(({ yes, no, takesNo }, index) => {
      if (reached.has(`n${index}`)) for (const to of ahead(index, (takesNo && no) || yes)) reached.add(to);
    });
    reached.delete('end');

    await exportIt(
      hooked(
        [],
        `start>n0 ${wires.join(' ')}`,
        nodes.flatMap(({ no }, index) => (no ? [decision(`n${index}`)] : [])),
      ),
    );
    await report('start');
    const now = () => project.readJson('.runsheet/runs/sample.one.json').record;
    for (let { current } = now(); current.length > 0; { current } = now()) {
      const id = current[picks.next().value % current.length];
      const { no, takesNo } = nodes[id.slice(1)];
      expect((await report(id, { branch: no ? (takesNo ? 'no' : 'yes') : undefined })).refusal).toBeUndefined();
    }
    expect(now().status).toBe('completed');
    expect(
      now()
        .steps.map(({ nodeId }) => nodeId)
        .sort(),
    ).toEqual([...reached, 'start'].sort());
  });
  await fc.assert(obeys, { seed: 6, numRuns: 150 });
});

it('fails a run that goes round a bounded loop too often', async () => {
  const workflow = hooked([], 'start>a a>if if.yes>end if.no>a', [decision('if')]);
  workflow.connections[3].maxIterations = 1;
  await exportIt(workflow);
  await walk('start a if.no a if.no');
  expect(latest()).toMatchObject({ status: 'failed', reason: expect.stringContaining('limit of 1') });
});

it("fires a group's hooks on entering and leaving it, around those of its steps", async () => {
  const members = ['a', 'b', 'c'].map((name) => step(name, 'prompt', {}, { parentId: 'g' }));
  const hooks = [
    ['after-g', after('g')],
    ['before-d', before('d')],
    ['after-c', after('c')],
    ['before-a', before('a')],
    ['before-g', before('g')],
  ];
  // Untrusted, so that each firing is recorded without a server being started.
  await exportIt(
    hooked(
      hooks.map(([id, when]) => echoHook(id, when)),
      'start>a a>b a>c b>d c>d d>end',
      [step('g', 'group'), ...members],
    ),
  );
  await walk('start a b c d');
  expect(latest().hooks.map(({ name }) => name)).toEqual(['before-g', 'before-a', 'after-c', 'after-g', 'before-d']);
});

it('says what a report lacks, and takes it once it is whole', async () => {
  const inputs = [{ name: 'city', required: true }];
  await exportIt(
    hooked(
      [echoHook('log', after('check'), '{{inputs.city}} {{steps.check}}')],
      'start>check check.yes>end check.no>end',
      [decision('check')],
      { inputs },
    ),
  );
  await expect(report('start')).rejects.toThrow("--input city='VALUE'");
  await expect(report('start', { input: ['citty=x'] })).rejects.toThrow('Did you mean city?');
  await report('start', { input: ['city=a=b'] });
  expect((await report('start')).refusal).toContain('already under way');
  await expect(report('chek')).rejects.toThrow('Did you mean check?');
  await expect(report('check', { branch: 'maybe' })).rejects.toThrow('Use one of: yes, no');
  expect((await report('check')).refusal).toContain('needs --branch');
  expect((await report('check', { branch: 'yes' })).refusal).toContain('needs --output');
  await report('1', { branch: 'yes', output: '' });
  expect(latest().status).toBe('completed');
});

it('ends a run whose steps were exported anew, but not one whose texts were', async () => {
  await exportIt(hooked([]));
  await walk('start');
  await exportIt(hooked([], undefined, [step('a', 'prompt', { label: 'Renamed', prompt: 'Other' })]));
  expect(await walk('a')).toBe('b');
  await exportIt(hooked([], 'start>a a>end'));
  expect((await report('a')).lines[0]).toContain('exported with other steps');
});

it('shows a run as interrupted once its Claude Code is gone', async () => {
  await exportIt(hooked([]));
  vi.stubEnv('CLAUDE_PID', String(spawnSync(process.execPath, ['-e', '']).pid));
  await report('start');
  expect(latest()).toMatchObject({ status: 'interrupted', done: ['start'], current: ['a'] });
  vi.stubEnv('CLAUDE_PID', String(process.pid));
  await report('a');
  expect(latest().status).toBe('running');
});

it('keeps the latest 100 runs and 300 reports, and stays silent in the session of a dropped run', async () => {
  await exportIt(
    hooked([echoHook('log', after('b'), 'log', { required: true })], 'start>if if.no>if if.yes>b b>end', [
      decision('if'),
    ]),
  );
  await report('start', {}, 'old');
  utimesSync(join(project.root, '.runsheet/runs/sample.old.json'), new Date(), new Date(Date.now() - 60_000));
  for (let run = 0; run < 100; run++) await report('start', {}, run < 99 ? `other${run}` : 'one');
  for (let round = 0; round < 304; round++) await report('if', { branch: 'no' });
  expect(readHistory(project.root)).toHaveLength(100);
  expect([latest().steps.length, latest().dropped]).toEqual([300, 5]);
  expect(await sessionOf(project, 'old').send('stop')).toEqual(SILENT);
});

it('passes over damaged history', async () => {
  await exportIt(hooked([]));
  await report('start');
  project.write('.runsheet/runs/sample.cut.json', project.read('.runsheet/runs/sample.one.json').slice(0, 80));
  project.write('.runsheet/runs/sample.odd.json', { record: { id: 1 } });
  expect(readHistory(project.root)).toHaveLength(1);
  expect(await sessionOf(project, 'cut').send('stop')).toEqual(SILENT);
});
