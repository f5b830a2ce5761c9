import { existsSync, mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { trustCommand } from '../../src/project/trust.ts';
import { MAX_OUTPUT } from '../../src/runs/captured-output.ts';
import { execute, runCommand } from '../../src/runs/shell.ts';
import { eventually, isRunning, useProject } from '../mcp/support/project.ts';

const project = useProject();
const here = () => ({ root: project.root, folder: project.root });
const run = (command, rest) => execute({ command, ...rest }, here());
const exists = (name) => existsSync(join(project.root, name));

test('a command gives its exit code and both streams, without colours, and waits for no input', async () => {
  const outcome = await run('read answer || printf "\\033[31mred\\033[0m"; echo oops >&2; exit 3');
  expect(outcome).toEqual({ exitCode: 3, stdout: 'red', stderr: 'oops\n' });
});

test('a value stays text', async () => {
  const VALUE = '"; echo >a; $(echo >b) `echo >c`\n*';
  expect((await run('printf %s "$VALUE"', { env: { VALUE } })).stdout).toBe(VALUE);
  expect(['a', 'b', 'c'].filter(exists)).toEqual([]);
});

test('it runs below the folder of the agent, and a missing folder is named', async () => {
  const folder = join(project.root, 'tree');
  mkdirSync(join(folder, 'app'), { recursive: true });
  const inFolder = (cwd) => execute({ command: 'pwd -P', cwd }, { root: project.root, folder });
  expect((await inFolder('app')).stdout.trim()).toBe(realpathSync(join(folder, 'app')));
  expect((await inFolder('gone')).error).toMatch(/gone does not exist/);
});

test('a timeout ends every descendant, also one that ignores signals or has a group of its own', async () => {
  project.write(
    'tree.cjs',
    `const stray = require('child_process').spawn('node', ['-e', 'setTimeout(() => {}, 60_000)'], { detached: true, stdio: 'inherit' });
     process.on('SIGTERM', () => {});
     require('fs').writeFileSync('pids', JSON.stringify([process.pid, stray.pid]));
     console.log('begun');`,
  );
  const outcome = await run('node tree.cjs; echo after', { timeoutSeconds: 3 });
  expect(outcome).toMatchObject({ error: 'It timed out after 3 s, and was ended.', stdout: 'begun\n' });
  const pids = JSON.parse(readFileSync(join(project.root, 'pids'), 'utf8'));
  await eventually(() => expect(pids.filter(isRunning)).toEqual([]));
});

test('what it leaves in the background ends with it', async () => {
  const { exitCode, stdout } = await run('node -e "setTimeout(() => {}, 60_000)" & echo $!');
  expect(exitCode).toBe(0);
  await eventually(() => expect(isRunning(Number(stdout))).toBe(false));
});

test('of a flood of output it keeps the end, and says so', async () => {
  const { stdout } = await run(`node -e "process.stdout.write('line\\n'.repeat(1e6))"; echo verdict`);
  expect(stdout).toMatch(/^\(The first 4,800,0\d\d characters are cut\.\)\nline\n/);
  expect(stdout.endsWith('line\nverdict\n')).toBe(true);
  expect(stdout.length).toBeLessThan(MAX_OUTPUT + 100);
});

test('a value that the system cannot pass is a failure with a remedy', async () => {
  expect((await run('true', { env: { DIFF: 'x'.repeat(3_000_000) } })).error).toMatch(/too long.*in a file/);
  expect((await run('true', { env: { FILES: 'a\0b' } })).error).toMatch(/FILES holds a NUL.*in a file/);
});

test('a step runs only as it was trusted, and takes no variable that it does not name', async () => {
  const command = { command: 'echo >ran; echo "$A$B"', env: { A: '{{inputs.a}}' } };
  const order = (change) => ({ step: { title: 'Test', command: { ...command, ...change } }, env: { A: 'a', B: 'b' } });
  expect((await runCommand(order(), here())).refusal).toMatch(/not trusted the command of "Test"/);
  trustCommand(project.root, command);
  for (const change of [{ command: 'echo >ran' }, { env: { A: '{{steps.plan}}' } }, { cwd: 'app' }]) {
    expect((await runCommand(order(change), here())).refusal).toBeDefined();
  }
  expect(exists('ran')).toBe(false);
  expect(await runCommand(order({ timeoutSeconds: 20 }), here())).toMatchObject({ exitCode: 0, stdout: 'a\n' });
});

test('a very long log keeps its start and its end, and no half of a word', async () => {
  const print = `process.stdout.write('FIRST ' + 'wholeword '.repeat(1_600_000) + 'LAST')`;
  const command = { command: `node -e "${print}"; exit 1` };
  trustCommand(project.root, command);
  const { log } = await runCommand({ step: { id: 'test', title: 'Test', command }, env: {} }, here());
  const [start, end] = log.split(/\n\([\d,]+ characters are cut\.\)\n/);
  expect([...new Set(start.trim().split(' '))]).toEqual(['FIRST', 'wholeword']);
  expect([...new Set(end.trim().split(' '))]).toEqual(['wholeword', 'LAST']);
  expect(log.length).toBeLessThan(10_100_000);
});

test.each([
  ['(exit 3) | cat', 3],
  ['(exit 4)\necho done', 4],
  ['(exit 4); echo done', 4],
  ['(exit 3) | cat || true', 0],
  ['set +e\nfalse\necho done', 0],
])('%j exits with %i, required or not', async (command, exitCode) => {
  for (const required of [true, false]) expect(await run(command, { required })).toMatchObject({ exitCode });
});

test.each([
  ['yes | head -1', 0, 'y\n'],
  ['first=$(yes | head -1)\necho "$first"', 0, 'y\n'],
  ['set -euo pipefail\nfor n in 1 2; do yes | head -1; done', 0, 'y\ny\n'],
  ['trap "echo bye" EXIT\nyes | head -1', 0, 'y\nbye\n'],
  ['yes | head -1\nset +e\nfalse\necho next', 0, 'y\nnext\n'],
  ['if yes | grep -q y; then echo found; fi', 0, 'found\n'],
  ['(exit 3) | head', 3, ''],
  ['yes | head -1\n(exit 3) | cat\necho next', 3, 'y\n'],
  ['yes | head -1\n(false; echo inner)\necho next', 1, 'y\n'],
])('if it is not required, only a stage that SIGPIPE ends is excused: %j', async (command, exitCode, stdout) => {
  expect(await run(command)).toMatchObject({ exitCode, stdout });
});

test.each([
  ['(exit 3) && echo ok', 3],
  ['(exit 3) && echo ok\necho next', 0],
])('as in GitHub Actions, a failure before && counts only on the last line: %j', async (command, exitCode) => {
  expect(await run(command, { required: true })).toMatchObject({ exitCode });
});

test('a reader that stops early fails only a required command', async () => {
  const command = 'while :; do echo line; done | sed 1q && echo next';
  expect(await run(command)).toMatchObject({ exitCode: 0, stdout: 'line\nnext\n' });
  expect((await run(command, { required: true })).exitCode).not.toBe(0);
  expect((await run(`${command}\n(exit 5)\necho done`)).exitCode).toBe(5);
});
