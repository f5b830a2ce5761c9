import { spawnSync } from 'node:child_process';
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { compileExport, writeExport } from '../../src/operations/export.ts';
import { readHistory } from '../../src/runs/history.ts';
import { submitReport } from '../../src/runs/report.ts';
import { useProject } from '../mcp/support/project.ts';
import { decision, step } from '../support/workflows.ts';
import { after, agentHook, echoHook, FILE, hooked, SILENT, sessionOf } from './support.ts';

const project = useProject();
const exportIt = async (workflow) =>
  writeExport(project.root, await compileExport(project.root, { workflow, file: FILE, target: 'claude-skill' }));
const latest = () => readHistory(project.root)[0];
const report = (node, rest = {}, session = 'one') =>
  submitReport(project.root, `sample.${session}`, { node, input: [], pass: [], fail: [], ...rest });

/** Reports steps, such as `check.yes`, and gives the current steps after each. */
async function walk(steps) {
  const currentSteps = [];
  for (const [node, branch] of steps.split(' ').map((word) => word.split('.'))) {
    expect((await report(node, { branch })).refusal).toBeUndefined();
    currentSteps.push(latest().current.join('+'));
  }
  return currentSteps.join(' ').trim();
}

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
  await exportIt(hooked([agentHook('sum', after('b'))], 'start>if if.no>if if.yes>b b>end', [decision('if')]));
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
});
