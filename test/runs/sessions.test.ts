// Each way in which people use Claude Code, played with its recorded events through the export's own hook commands.
import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { readHistory } from '../../src/runs/history.ts';
import { faultyServer, useProject } from '../mcp/support/project.ts';
import { CLI } from '../support/sandbox.ts';
import { step } from '../support/workflows.ts';
import { after, agentHook, callHook, END, EVENTS, FILE, hooked, install, outcomesOf } from './support.ts';

const project = useProject();
const RUN_FILE = '.runsheet/runs/sample.one.json';
const guard = agentHook('sum', END);
const pidHook = (id, when, rest = {}) => callHook(id, when, 'own pid', {}, { required: true, ...rest });
const latest = () => readHistory(project.root)[0];
const git = (...args) =>
  execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], { cwd: project.root });

function putOnPath(name, script) {
  writeFileSync(join(project.env.PATH, name), `#!/bin/sh\n${script}\n`);
  chmodSync(join(project.env.PATH, name), 0o755);
}

async function prepare(...workflow) {
  await install(project, hooked(...workflow), { own: faultyServer() });
  putOnPath('runsheet', `echo "$2" >> "$HOME/started"; exec node '${CLI}' "$@"`);
}

/** One process of Claude Code. `loaded` says whose hooks it has. */
function claudeCode({ loaded = ['skill', 'plugin'], pid = process.pid, root = project.root, id = 'one' } = {}) {
  const hooksOf = {
    skill: () => parse(project.read('.claude/skills/sample/SKILL.md').split(/^---$/m)[1]).hooks,
    plugin: () => project.readJson('.claude/skills/runsheet-hooks/hooks/hooks.json').hooks,
  };
  const sh = (line, env, input?) =>
    spawnSync('sh', ['-c', line], {
      cwd: claude.cwd,
      env: { ...project.env, CLAUDE_PID: String(pid), ...env },
      input,
      encoding: 'utf8',
    });
  const claude = {
    cwd: root,
    /** Gives all that the hooks answered, as one text. */
    send(recorded, changes = {}) {
      const event = { ...EVENTS[recorded], session_id: id, cwd: claude.cwd, ...changes };
      const env = { CLAUDE_PROJECT_DIR: root, CLAUDE_PLUGIN_DATA: join(project.home, 'plugin') };
      return loaded
        .filter((source) => source === 'plugin' || !event.agent_id)
        .flatMap((source) => hooksOf[source]()[event.hook_event_name])
        .filter(({ matcher = '' }) => new RegExp(matcher).test(event.tool_name))
        .map(({ hooks }) => sh(hooks[0].command, env, JSON.stringify(event)))
        .map(({ stdout, stderr }) => stdout + stderr)
        .join('');
    },
    /** Gives what the command printed, and what the hooks then added. */
    report(words, env = {}) {
      const tool_input = { command: `runsheet step sample.${id} ${words}` };
      claude.send('beforeReport', { tool_input });
      const { stdout, stderr, status } = sh(tool_input.command, env);
      return [stderr + stdout, claude.send(status === 0 ? 'afterReport' : 'bashFailed', { tool_input })];
    },
  };
  return claude;
}

const [ALLOWED, BLOCKED] = ['"permissionDecision":"allow"', '"decision":"block"'];

it('finds the run from any folder, and shares trust and history among worktrees', async () => {
  await prepare([pidHook('check', END)]);
  git('init', '-q');
  git('add', '-A');
  git('commit', '-qm', 'First');
  const tree = join(project.root, '../tree');
  git('worktree', 'add', '-q', tree);
  const claude = claudeCode({ root: tree });
  claude.report('start');
  claude.cwd = project.home;
  claude.report('a');
  claude.cwd = project.root;
  claude.report('b');
  git('worktree', 'remove', '--force', tree);
  expect(readHistory(project.root).map((run) => [run.status, ...outcomesOf(run)])).toEqual([
    ['completed', 'check passed'],
  ]);
});

// A first report is relayed through a parent folder that all tests share, so it needs a session id of its own.
it('has a sandboxed report taken by the hook after it, and runs a command only in the sandbox', async () => {
  const test = step('test', 'shell', { command: 'echo "sandbox $SANDBOX_RUNTIME"' });
  await prepare([pidHook('check', END)], 'start>test test>end', [test], { inputs: [{ name: 'x' }] });
  const [claude, sandbox] = [claudeCode({ id: 'sandboxed' }), { SANDBOX_RUNTIME: '1' }];
  const relayed = expect.stringContaining('answer follows');
  expect(claude.report('start --input x=1', sandbox)).toEqual([
    relayed,
    expect.stringContaining('sample.sandboxed test'),
  ]);
  expect(latest().done).toEqual(['start']);
  expect(claude.report('test', sandbox)).toEqual([relayed, expect.stringMatching(/check.*passed.*complete/)]);
  expect(latest().steps.find(({ nodeId }) => nodeId === 'test').output).toBe('sandbox 1');
  expect(readdirSync(join(project.root, '.runsheet/runs')).sort()).toEqual([
    '.gitignore',
    'revisions',
    'sample.sandboxed.json',
  ]);
  const tool_input = { command: 'runsheet step sample.sandboxed test', dangerouslyDisableSandbox: true };
  expect(claude.send('beforeReport', { tool_input })).toBe('');
});

it('runs the commands that a report reaches, and no claim of success gets past one', async () => {
  const commands = [step('lint', 'shell', { command: 'true' }), step('test', 'shell', { command: 'exit 3' })];
  await prepare([], 'start>lint lint>test test>end', commands);
  const claude = claudeCode({ loaded: ['skill'] });
  expect(claude.report('start')[0]).toMatch(/`lint`: it passed.*`test`: it failed.*has failed/s);
  claude.report('test');
  expect(latest().status).toBe('failed');
});

it("gives the agent the whole of a command's result, only where a step of its own uses that", async () => {
  const print = (name, length) => step(name, 'shell', { command: `node -p '"${name}:".padEnd(${length}, "x ")'` });
  const review = step('review', 'prompt', { prompt: 'Review {{steps.diff}} and {{steps.huge}}' });
  const nodes = [print('log', 5000), print('diff', 5000), print('huge', 50_000), review];
  await prepare([], 'start>log log>diff diff>huge huge>review review>end', nodes);
  const [reply] = claudeCode({ loaded: ['skill'] }).report('start');
  expect(reply.match(/"\w+:x|\S+ is too long/g)).toEqual(['"diff:x', '{{steps.huge}} is too long']);
});

it("calls a slow hook from Claude Code's hook, which the shell's time limit does not reach", async () => {
  await prepare([pidHook('slow', after('start'), { timeoutSeconds: 3600 })]);
  expect(claudeCode({ id: 'slow' }).report('start')).toEqual([
    expect.not.stringContaining('passed'),
    expect.stringContaining('passed'),
  ]);
});

it('lets the agent wait for any background task, and tells the user that it is not done', async () => {
  await prepare([guard]);
  const claude = claudeCode({ loaded: ['skill'] });
  claude.report('start');
  for (const type of ['shell', 'monitor', 'workflow', 'teammate']) {
    const answer = claude.send('stopWithTask', {
      background_tasks: [{ ...EVENTS.stopWithTask.background_tasks[0], type }],
    });
    expect(JSON.parse(answer)).toEqual({ systemMessage: expect.stringContaining('is not finished') });
  }
  expect(claude.send('stop')).toContain(BLOCKED);
});

it('fires a hook once, in PowerShell, in a sub-agent, and after the plugin has taken over', async () => {
  await prepare([pidHook('see', { event: 'beforeTool', tool: 'Bash(echo:*), Task' })]);
  const claude = claudeCode();
  expect(claude.report('start')[0]).toMatch(/^Next/);
  for (const event of ['beforePowerShell', 'beforeAgent', 'beforeBashInAgent', 'prompt', 'beforeBash'])
    claude.send(event);
  claude.send('beforeBash', { tool_input: { command: 'ls' } });
  expect(latest().hooks.map(({ subject }) => subject)).toEqual(['PowerShell', 'Agent', 'Bash', 'Bash']);
});

it('guards a resumed session, and says so where it cannot', async () => {
  await prepare([guard]);
  expect(claudeCode({ loaded: ['skill'], pid: 1 }).report('start')[0]).toContain('inside sub-agents are not seen');
  expect(claudeCode({ loaded: [], pid: 2 }).report('a')[0]).toContain('the guard is off');
  const resumed = claudeCode({ loaded: ['plugin'] });
  resumed.send('prompt', { prompt: '/sample' });
  expect(resumed.send('stop')).toContain('\\"b\\" is not reported');
  expect(readHistory(project.root)).toMatchObject([{ unwatched: expect.stringContaining('the guard is off') }]);
});

it('does not continue past a required tool hook while no tool call is seen', async () => {
  await prepare([pidHook('see', { event: 'beforeTool', tool: 'Edit' })]);
  expect(claudeCode({ pid: 1 }).report('start')[0]).toMatch(/^Next/);
  expect(claudeCode({ loaded: [], pid: 2 }).report('a')[0]).toMatch(/cannot continue.*"see".*type \/sample/s);
  expect(latest().done).not.toContain('a');
  // The prompt that loads a skill comes before the skill's hooks, so they first see the next report.
  expect(claudeCode({ loaded: ['skill'] }).report('a')[0]).toContain('Next: `b`');
});

it('keeps pre-approvals for as long as the run is live', async () => {
  await prepare([], undefined, [], { slashCommandOptions: { allowedTools: 'Bash(echo:*)' } });
  const claude = claudeCode();
  claude.report('start');
  claude.send('taskNotification');
  expect(claude.send('beforeBash')).toContain(ALLOWED);
  expect(claude.send('beforeRead')).toBe('');
  claude.report('a --cancel');
  expect(claude.send('beforeBash')).toBe('');
});

it('takes no pre-approval from text that Claude Code does not read as frontmatter', async () => {
  await prepare([], undefined, [], { slashCommandOptions: { allowedTools: 'Bash(echo:*)' } });
  const skill = '.claude/skills/sample/SKILL.md';
  writeFileSync(join(project.root, skill), `Some text.\n${project.read(skill)}`);
  const claude = claudeCode();
  claude.report('start');
  claude.send('taskNotification');
  expect(claude.send('beforeBash')).toBe('');
});

it('refuses to start until a required hook and its server are trusted, and lets the agent say so', async () => {
  await prepare([pidHook('check', END)]);
  rmSync(join(project.env.RUNSHEET_HOME, 'trust'), { recursive: true });
  const claude = claudeCode({ loaded: ['skill'] });
  expect(claude.report('start')[0]).toMatch(new RegExp(`not started.*trust ${FILE}.*trust own`, 's'));
  expect(claude.send('stop')).toBe('');
  await project.run(['trust', FILE, 'own']);
  expect(claude.report('start')[0]).toContain('Next: `a`');
});

it('starts Node once for a tool call in a session with no run, and is silent without Runsheet', async () => {
  await prepare([]);
  const idle = claudeCode({ loaded: ['plugin'] });
  expect(idle.send('beforeRead') + idle.send('afterRead')).toBe('');
  expect(project.read('../home/started')).toBe('PreToolUse\n');
  expect(project.read('.claude/skills/sample/SKILL.md')).toContain(
    'tell the user that the run is not tracked. Then skip reports',
  );
  rmSync(join(project.env.PATH, 'runsheet'));
  const { command } = parse(project.read('.claude/skills/sample/SKILL.md').split(/^---$/m)[1]).hooks.Stop[0].hooks[0];
  expect(spawnSync('sh', ['-c', command], { env: project.env }).status).toBe(0);
});

it.each([
  ['a cut run file', () => project.write(RUN_FILE, project.read(RUN_FILE).slice(0, 200))],
  ['an emptied run file', () => project.write(RUN_FILE, '')],
  ['a deleted run file', () => rmSync(join(project.root, RUN_FILE))],
  ['a cut values file', (values) => writeFileSync(values, '{"inp')],
  ['a deleted values file', (values) => rmSync(values)],
])('fails the run for %s, and says why', async (_, damage) => {
  await prepare([guard], undefined, [], { inputs: [{ name: 'x', default: 'other' }] });
  const claude = claudeCode({ loaded: ['skill'] });
  claude.report('start --input x=1');
  const folder = join(project.env.RUNSHEET_HOME, 'runs', latest().id);
  damage(join(folder, readdirSync(folder)[0]));
  expect(JSON.parse(claude.send('stop')).systemMessage).toMatch(/has failed.*damaged or missing/);
  expect(claude.report('a --retry')[0]).toContain('nothing to try again');
});

it("takes over a dead process's lock", async () => {
  await prepare([]);
  const lock = join(project.root, `${RUN_FILE}.lock`);
  mkdirSync(lock, { recursive: true });
  utimesSync(lock, new Date(0), new Date(0));
  expect(claudeCode({ loaded: [] }).report('start')[0]).toContain('Next: `a`');
});

it('run --resume continues in a new session, with the inputs and results so far', async () => {
  await prepare([guard], undefined, [], { inputs: [{ name: 'x' }] });
  putOnPath('claude', 'echo "$2"');
  expect((await project.run(['run', FILE, '--resume'])).stderr).toContain('no failed or interrupted run');
  const first = claudeCode({ loaded: ['skill'] });
  first.report('start --input x=kept');
  const { id } = latest();
  expect((await project.run(['run', FILE, '--resume', id])).stderr).toContain('still open');
  claudeCode({ loaded: ['skill'], pid: spawnSync('sh', ['-c', '']).pid }).report('a --output made');

  const second = claudeCode({ id: (await project.run(['run', FILE, '--resume'])).stdout.trim() });
  expect(second.report('start')[0]).toMatch(/inputs.x}}: "kept".*steps.a}}: "made".*Next: `b`/s);
  expect(second.send('stop')).toContain(BLOCKED);
  expect(first.send('stop')).toBe('');
  expect(readHistory(project.root)).toMatchObject([{ id, status: 'running' }]);
});

it('is not held up by a pattern that backtracks', async () => {
  await prepare([pidHook('see', { event: 'beforeTool', tool: String.raw`mcp__(\w+_?)+__delete` })]);
  const claude = claudeCode({ loaded: ['skill'] });
  const tool_name = `mcp__${'long_name_'.repeat(8)}`;
  expect(claude.send('beforeRead', { tool_name })).toBe('');
  expect(claude.send('beforeRead', { tool_name })).toBe('');
  expect(claude.send('beforeRead', { tool_name: `${tool_name}_delete` })).toContain('passed');
});
