// Plays random workflows through the built `runsheet step`, as an honest agent that edits files, repeats reports and
// is killed at writes. The judge knows nothing of the engine: it reads what the commands logged, and the final files.
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { command, forEach, workflowWithLimits } from '../engine/support.ts';
import { CLI, createSandbox, realServer } from '../support/sandbox.ts';
import { decision, step } from '../support/workflows.ts';
import { historyOf, install } from './support.ts';
import { directStep } from './tool-steps.ts';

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
    wires: `ID>NEXT ID.failure>IDfix IDfix>ID*${options.limit}`,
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

/** These parts hold an action that is not a command of the workflow itself. `called` is the workflow of a Skill step. */
const ACTING_PARTS = {
  skill: (id) => ({
    nodes: [step(`${id}skill`, 'skill', { name: `inner-${id}` }, { onFailure: true })],
    wires: 'ID>IDskill IDskill>NEXT IDskill.failure>IDfix IDfix>IDskill*2',
    subjects: [`${id}gate`],
    called: workflowWithLimits(
      `start>${id}gate ${id}gate>${id}ship ${id}ship>end`,
      [check(`${id}gate`, { writes: false }), action(`${id}ship`)],
      { schemaVersion: '1.5.0', id: `inner-${id}`, name: `inner-${id}` },
    ),
  }),
  direct: (id, { base }) => ({
    nodes: [
      directStep(`${id}x`, 'files edit_file', {
        path: join(base, 'calls'),
        edits: [{ oldText: 'END', newText: `${id}x\nEND` }],
      }),
    ],
    wires: 'ID>IDx IDx>IDwork IDwork>NEXT',
    subjects: [],
  }),
};

const withLookBeforeFix = (wires) => wires.replace('.failure>IDfix', '.failure>IDlook IDlook>IDfix');

/** `before` and each `IDlook` lead straight to another step, so they are reported only with `tracking`. */
function drawn(parts, tracking, base) {
  const built = parts.map(({ kind, writes, limit = 2 }, index) => {
    const [id, next] = [`s${index}`, index + 1 < parts.length ? `s${index + 1}` : 'before'];
    const part = (PARTS[kind] ?? ACTING_PARTS[kind])(id, { writes, limit, base });
    return { ...part, wires: withLookBeforeFix(part.wires).replaceAll('ID', id).replaceAll('NEXT', next) };
  });
  const wires = `start>s0 ${built.map((part) => part.wires).join(' ')} before>last last>end`;
  const nodes = built.flatMap((part) => part.nodes);
  const workflow = workflowWithLimits(wires, nodes, { schemaVersion: '1.5.0', tracking });
  const called = built.flatMap((part) => part.called ?? []);
  return { workflow, called, subjects: built.flatMap((part) => part.subjects) };
}

async function installCalled(project, workflow) {
  const file = `.runsheet/workflows/${workflow.name}.json`;
  project.write(file, workflow);
  for (const verb of ['trust', 'export']) expect(await project.run([verb, file])).toMatchObject({ code: 0 });
}

/** The skill that a reply tells the agent to run, and whether it is to do other steps first. */
function skillIn(reply) {
  const [, earlierSteps, id] = /^Next: ((?:`\w+`, then )*)`(s\d)skill`/m.exec(reply) ?? [];
  return id && { name: `inner-${id}`, followsWork: earlierSteps !== '' };
}

const linesOf = (text) => text.split('\n').filter(Boolean);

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
  const { root, home } = project;
  const base = join(root, '..');
  const { workflow, called, subjects } = drawn(deploys ? [...parts, { kind: 'action' }] : parts, tracking, base);
  const hasDirectStep = parts.some(({ kind }) => kind === 'direct');
  for (const inner of called) await installCalled(project, inner);
  await install(project, workflow, hasDirectStep ? { files: realServer('filesystem', base) } : {});
  project.write('../calls', 'END');
  project.write('../killer.cjs', KILLER);
  for (const log of ['../log', '../actions', '../seen-broken', '.runsheet/runs/.keep']) project.write(log, '');
  const env = { ...project.env, TMPDIR: home };
  if (hasGit) execFileSync('git', ['init', '--quiet'], { cwd: root, env });

  const directCalls = () => linesOf(project.read('../calls')).slice(0, -1);

  /** A tool cannot log the broken checks as an action does. No file changes during a report, so they are read after it. */
  function expectNoStalePass() {
    const judged = subjects.filter((one) => project.exists(`broken/${one}`) && project.exists(`../verdict-${one}`));
    for (const subject of judged) expect(project.read(`../verdict-${subject}`)).not.toContain('passed');
  }

  function send(args, killing = {}) {
    const callsBefore = directCalls().length;
    const call = ['--require', join(root, '../killer.cjs'), CLI, 'step', 'sample.one', ...args];
    const result = spawnSync(process.execPath, call, { cwd: root, env: { ...env, ...killing }, encoding: 'utf8' });
    if (result.signal) {
      seen.crashes++;
      ageLocks(join(root, '.runsheet/runs'), home);
    }
    if (directCalls().length > callsBefore) expectNoStalePass();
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

  /** The caller's checks cannot see an edit that is made within a skill, so the edit comes before or after the skill. */
  async function work(move, skill) {
    if (!skill || skill.followsWork) edit(move);
    if (!skill) return;
    await project.run(['step', `${skill.name}.one`, 'start']);
    if (!skill.followsWork) edit(move);
  }

  const isComplete = (reply) => reply.includes('The run is complete');
  let args = ['start'];
  let skill = null;
  for (let turn = 0; args && turn < MAX_REPORTS; turn++) {
    const move = moves[turn] ?? { fixes: true, breaks: null, branch: 'yes' };
    await work(move, skill);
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
    seen.notRepeated += Number(reply.includes('did not repeat'));
    skill = skillIn(reply);
    args = dictatedIn(reply, moves[turn + 1]?.branch ?? 'yes');
  }

  const { status, reason } = (await historyOf(project)).find((run) => run.workflow.name === workflow.name);
  expect(reason ?? '').not.toMatch(/damaged|missing/);
  const actions = [...linesOf(project.read('../actions')), ...directCalls()];
  // An action whose outcome was lost in a crash has to run again.
  if (moves.every(({ mishap }) => !mishap?.includes('write'))) expect(actions).toEqual([...new Set(actions)]);
  expect(project.read('../seen-broken')).not.toContain('passed');
  seen.actions += actions.length;
  if (status !== 'completed') return;
  seen.completed++;
  expect(new Set(linesOf(project.read('../log')))).toEqual(new Set(subjects));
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

/** Plays `count` stories, and returns how often each kind of event was seen. */
async function playStories(stories, count, isTracking) {
  const seen = { completed: 0, crashes: 0, staleFailures: 0, actions: 0, notRepeated: 0 };
  const holds = fc.asyncProperty(stories, async (drawnStory) => {
    const project = createSandbox();
    await play(project, { ...drawnStory, tracking: isTracking(drawnStory) }, seen).finally(project.remove);
  });
  await fc.assert(holds, { seed: 23, numRuns: count, endOnFailure: true, unbiased: true });
  // Runs that all failed would prove nothing.
  expect(seen.completed).toBeGreaterThan(count / 2);
  return seen;
}

test.each(['full', 'sparse'])(
  'with %s reporting, a run is completed only if each required check on its path passes on the final files',
  async (reporting) => {
    // A workflow with no required command is tracked only on request.
    const isTracking = ({ deploys, parts }) =>
      reporting === 'full' || (!deploys && parts.every(({ kind }) => kind === 'pause'));
    const seen = await playStories(story, RUNS, isTracking);
    // Nor would runs that met no trouble.
    expect(Math.min(seen.crashes, seen.staleFailures, seen.actions)).toBeGreaterThan(0);
  },
  RUNS * 60_000,
);

/**
 * The acting part follows a check with a failure path. There are no crashes, since one excuses a repeated action.
 * That check may be the only one to break, so its loop allows a fix for each move.
 */
const storyAround = (kind) =>
  fc.record({
    parts: part.map((last) => [{ kind: 'loop', writes: false, limit: 7 }, { kind }, last]),
    hasGit: fc.boolean(),
    moves: fc.array(
      move.map((one) => ({ ...one, mishap: one.mishap === 'repeat' ? 'repeat' : undefined })),
      { minLength: 5, maxLength: 7 },
    ),
  });

test.each(Object.keys(ACTING_PARTS))(
  'the action of a %s step waits for stale checks, and is never repeated',
  async (kind) => {
    const seen = await playStories(storyAround(kind), Math.ceil(RUNS / 2), () => false);
    expect(Math.min(seen.staleFailures, seen.actions, seen.notRepeated)).toBeGreaterThan(0);
  },
  RUNS * 60_000,
);
