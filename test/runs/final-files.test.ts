// Plays random workflows through the built `runsheet step`, as an honest agent that edits files, repeats reports and
// is killed at writes. The judge knows nothing of the engine: it reads what the commands logged, and the final files.
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { boundedWorkflow, command, forEach } from '../engine/support.ts';
import { CLI, createSandbox } from '../support/sandbox.ts';
import { decision, step } from '../support/workflows.ts';
import { install, latestRun } from './support.ts';

const RUNS = Number(process.env.RUNSHEET_RANDOM_RUNS ?? 8);
const MAX_REPORTS = 35;
const ITEMS = ['a', 'b'];

/** Kills its process just before the write that KILL_AT counts to, or else just after the run's file is replaced. */
const KILLER = `
  const fs = require('node:fs');
  const rename = fs.renameSync;
  let writes = 0;
  fs.renameSync = (from, to) => {
    if (++writes === Number(process.env.KILL_AT)) process.kill(process.pid, 'SIGKILL');
    rename(from, to);
    if (process.env.KILL_AFTER_SAVE && String(to).endsWith('sample.one.json')) {
      fs.writeSync(1, 'saved');
      process.kill(process.pid, 'SIGKILL');
    }
  };
  require('node:module').syncBuiltinESMExports();`;

/** A check fails while a file of its name is in broken/. The pipe and the last line would each hide that. */
function check(name, { writes }, env) {
  const subject = `${name}\${ITEM:-}`;
  const lines = [
    `echo "${subject}" >> ../log`,
    `echo failed > "../verdict-${subject}"`,
    `test ! -e "broken/${subject}" | cat`,
    `echo passed > "../verdict-${subject}"`,
  ];
  const text = [...lines, writes ? `test -e ../quiet || echo >> ${name}.report` : 'echo done'].join('\n');
  return command(name, { command: text, env, required: true });
}

/** An action logs each check that is broken as it runs, with the latest verdict of that check. */
function action(name) {
  const logBroken = `for file in broken/*; do cat "../verdict-\${file#broken/}" >> ../seen-broken || true; done`;
  return command(name, { command: `echo ${name} >> ../actions\n${logBroken}`, required: true, recheck: false });
}

/** Each part gives its nodes, its wires from `ID` to `NEXT`, and the subjects that it checks. */
const PARTS = {
  gate: (id, options) => ({ nodes: [check(id, options)], wires: 'ID>NEXT', subjects: [id] }),
  loop: (id, options) => ({
    nodes: [check(id, options)],
    wires: 'ID>NEXT ID.failure>IDfix IDfix>ID*2',
    subjects: [id],
  }),
  wayOut: (id, options) => ({
    nodes: [check(id, options)],
    wires: 'ID>NEXT ID.failure>IDfix IDfix>ID*1 IDfix>NEXT!',
    subjects: [id],
  }),
  parallel: (id, options) => ({
    nodes: [check(`${id}x`, options)],
    wires: 'ID>IDx ID>IDwork IDx>IDjoin IDwork>IDjoin IDjoin>NEXT IDx.failure>IDfix IDfix>IDx*2',
    subjects: [`${id}x`],
  }),
  items: (id, options) => ({
    nodes: [forEach(id, 'the files'), check(`${id}x`, options, { ITEM: `{{steps.${id}.item}}` })],
    wires: 'ID.each>IDwork IDwork>IDx IDx>ID IDx.failure>IDfix IDfix>IDx*2 ID.done>NEXT',
    subjects: ITEMS.map((item) => `${id}x${item}`),
  }),
  pause: (id) => ({
    nodes: [decision(id), step(`${id}stop`, 'end', { outcome: 'failure' })],
    wires: 'ID.yes>NEXT ID.no>IDstop',
    subjects: [],
  }),
  action: (id) => ({
    nodes: [action(`${id}x`)],
    wires: 'ID>IDx IDx>NEXT',
    subjects: [],
  }),
};

const withLookBeforeFix = (wires) => wires.replace('.failure>IDfix', '.failure>IDlook IDlook>IDfix');

/** `before` and each `IDlook` lead straight to another step, so they are reported only with `tracking`. */
function drawn(parts, tracking) {
  const built = parts.map(({ kind, writes }, index) => {
    const [id, next] = [`s${index}`, index + 1 < parts.length ? `s${index + 1}` : 'before'];
    const part = PARTS[kind](id, { writes });
    return { ...part, wires: withLookBeforeFix(part.wires).replaceAll('ID', id).replaceAll('NEXT', next) };
  });
  const wires = `start>s0 ${built.map((part) => part.wires).join(' ')} before>last last>end`;
  const nodes = built.flatMap((part) => part.nodes);
  const workflow = boundedWorkflow(wires, nodes, { schemaVersion: '1.5.0', tracking });
  return { workflow, subjects: built.flatMap((part) => part.subjects) };
}

/** A killed process leaves its locks, which Runsheet takes over after five seconds. This spares the wait. */
function ageLocks(...folders) {
  for (const folder of folders) {
    const locks = readdirSync(folder).filter((name) => name.endsWith('.lock'));
    for (const name of locks) utimesSync(join(folder, name), 1, 1);
  }
}

/** The arguments of the first report that a reply dictates. */
function dictatedIn(reply, branch) {
  const words = /runsheet step sample\.one ([^\n]*)/.exec(reply)?.[1];
  const filled = words?.replace(`'["ITEM", ...]'`, JSON.stringify(ITEMS)).replace('BRANCH', branch);
  return filled?.split(' ');
}

async function play(project, { parts, deploys, hasGit, moves, tracking }, seen) {
  const { workflow, subjects } = drawn(deploys ? [...parts, { kind: 'action' }] : parts, tracking);
  const { root, home } = project;
  await install(project, workflow, {});
  project.write('../killer.cjs', KILLER);
  for (const log of ['../log', '../actions', '../seen-broken', '.runsheet/runs/.keep']) project.write(log, '');
  const env = { ...project.env, TMPDIR: home };
  if (hasGit) execFileSync('git', ['init', '--quiet'], { cwd: root, env });

  function send(args, killing = {}) {
    const call = ['--require', join(root, '../killer.cjs'), CLI, 'step', 'sample.one', ...args];
    const result = spawnSync(process.execPath, call, { cwd: root, env: { ...env, ...killing }, encoding: 'utf8' });
    if (result.signal) {
      seen.crashes++;
      ageLocks(join(root, '.runsheet/runs'), home);
    }
    return result;
  }

  /** Kills the report at each of its writes in turn, until one try has stored a transition. */
  function crashAtEachWrite(args) {
    for (let write = 1; ; write++) {
      const { signal, stdout } = send(args, { KILL_AT: String(write), KILL_AFTER_SAVE: 'yes' });
      if (!signal || stdout.endsWith('saved')) return;
    }
  }

  function edit({ breaks, fixes }) {
    if (fixes) rmSync(join(root, 'broken'), { recursive: true, force: true });
    if (breaks !== null && subjects.length > 0) project.write(`broken/${subjects[breaks % subjects.length]}`, '');
  }

  const isComplete = (reply) => reply.includes('The run is complete');
  let args = ['start'];
  for (let turn = 0; args && turn < MAX_REPORTS; turn++) {
    const move = moves[turn] ?? { fixes: true, breaks: null, branch: 'yes' };
    edit(move);
    // A second start after a short run has ended would begin another run.
    const canRepeat = turn > 0;
    if (canRepeat && move.mishap === 'each write') crashAtEachWrite(args);
    if (canRepeat && move.mishap === 'later write') send(args, { KILL_AT: String(move.write) });
    if (canRepeat && move.mishap === 'repeat') send(args);
    const { stdout, stderr } = send(args);
    seen.staleFailures += Number(/again, because files have changed: it failed/.test(stdout));
    if (isComplete(stdout)) break;
    // The user stops the checks from writing into the project, as the reply asks.
    if (stdout.includes('change files on every run')) project.write('../quiet', '');
    // A repeated retry is refused without directions, so the agent asks where the run is.
    const reply = stderr.includes('nothing to try again') ? send(['last', '--visit', '999']).stdout : stdout;
    if (isComplete(reply)) break;
    args = dictatedIn(reply, moves[turn + 1]?.branch ?? 'yes');
  }

  const { status, reason } = await latestRun(project);
  expect(reason ?? '').not.toMatch(/damaged|missing/);
  const actions = project.read('../actions').split('\n').filter(Boolean);
  // An action whose outcome was lost in a crash has to run again.
  if (moves.every(({ mishap }) => !mishap?.includes('write'))) expect(actions).toEqual([...new Set(actions)]);
  expect(project.read('../seen-broken')).not.toContain('passed');
  seen.actions += actions.length;
  if (status !== 'completed') return;
  seen.completed++;
  expect(new Set(project.read('../log').split('\n').filter(Boolean))).toEqual(new Set(subjects));
  expect(subjects.filter((subject) => project.exists(`broken/${subject}`))).toEqual([]);
}

const part = fc.record({
  kind: fc.constantFrom('loop', ...Object.keys(PARTS)),
  writes: fc.constantFrom(false, false, true),
});
const move = fc.record({
  fixes: fc.constantFrom(true, true, false),
  breaks: fc.option(fc.nat(), { freq: 2 }),
  branch: fc.constantFrom('yes', 'yes', 'no'),
  mishap: fc.constantFrom(undefined, 'repeat', 'each write', 'later write'),
  write: fc.integer({ min: 2, max: 4 }),
});
const story = fc.record({
  parts: fc.array(part, { minLength: 2, maxLength: 3 }),
  deploys: fc.boolean(),
  hasGit: fc.boolean(),
  moves: fc.array(move, { minLength: 4, maxLength: 8 }),
});

test.each(['full', 'sparse'])(
  'with %s reporting, a run is completed only if each required check on its path passes on the final files',
  async (reporting) => {
    const seen = { completed: 0, crashes: 0, staleFailures: 0, actions: 0 };
    const holds = fc.asyncProperty(story, async (drawnStory) => {
      const project = createSandbox();
      // A workflow with no required command is tracked only on request.
      const tracking =
        reporting === 'full' || (!drawnStory.deploys && drawnStory.parts.every(({ kind }) => kind === 'pause'));
      await play(project, { ...drawnStory, tracking }, seen).finally(project.remove);
    });
    await fc.assert(holds, { seed: 23, numRuns: RUNS, endOnFailure: true, unbiased: true });
    // Runs that all failed, or that met no trouble, would prove nothing.
    expect(seen.completed).toBeGreaterThan(RUNS / 2);
    expect(Math.min(seen.crashes, seen.staleFailures, seen.actions)).toBeGreaterThan(0);
  },
  RUNS * 60_000,
);
