import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { oldFile } from '../support/older.ts';
import { createSandbox } from '../support/sandbox.ts';

const ORIGINAL = '.vscode/workflows/old.json';
const sandbox = createSandbox();
afterAll(sandbox.remove);
const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'make clean' }] }] };
sandbox.write(ORIGINAL, oldFile('start.out>end.in', [], { slashCommandOptions: { hooks } }));
symlinkSync(join(sandbox.root, '.vscode/workflows'), join(sandbox.root, 'linked'), 'junction');

test('prints the workflow, with repairs and shell hooks on stderr', async () => {
  const { code, stdout, stderr } = await sandbox.run(['migrate', ORIGINAL]);
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ schemaVersion: '1.5.0', connections: [{ fromPort: 'output' }] });
  expect(stderr).toMatch(/PORTS_RENAMED.*\n.*SHELL_HOOK.*"make clean"/);
});

test('-o makes its folders, and migrating the result changes nothing', async () => {
  const out = '.runsheet/workflows/old.json';
  expect(await sandbox.run(['migrate', ORIGINAL, '-o', out])).toMatchObject({ code: 0, stdout: '' });
  const again = await sandbox.run(['migrate', out]);
  expect(again.stdout).toBe(sandbox.read(out));
  expect(again.stderr).not.toMatch(/Converted|PORTS/);
});

test.each([ORIGINAL, 'linked/old.json', 'x/../.vscode/workflows/old.json'])('-o %s is refused', async (out) => {
  const before = sandbox.read(ORIGINAL);
  const { code, stderr } = await sandbox.run(['migrate', ORIGINAL, '-o', out]);
  expect([code, sandbox.read(ORIGINAL)]).toEqual([2, before]);
  expect(stderr).toContain('never writes');
});

test.each([
  [['none.json', '-o', 'out.json'], 2, /does not exist/],
  [[ORIGINAL, '-o', '.vscode'], 2, /not a plain file/],
])('%j exits %i', async (args, exitCode, message) => {
  const { code, stderr } = await sandbox.run(['migrate', ...args]);
  expect([code, sandbox.exists('out.json')]).toEqual([exitCode, false]);
  expect(stderr).toMatch(message);
});

test('-o keeps a project’s workflow that it replaces', async () => {
  const out = '.runsheet/workflows/edited.json';
  await sandbox.run(['migrate', ORIGINAL, '-o', out]);
  expect((await sandbox.run(['migrate', ORIGINAL, '-o', out])).stderr).not.toContain('is kept in');
  sandbox.write(out, { ...sandbox.readJson(out), description: 'Edited since' });
  const { stderr } = await sandbox.run(['migrate', ORIGINAL, '-o', out]);
  expect(sandbox.readJson(/is kept in (.+)\.$/m.exec(stderr)[1]).description).toBe('Edited since');
  expect(sandbox.read(out)).not.toContain('Edited since');
});

test('shows all of a shell hook that is more than its command', async () => {
  const more = { Stop: [{ hooks: [{ type: 'command', command: 'git', args: ['push'] }] }] };
  sandbox.write('more.json', oldFile('start>end', [], { slashCommandOptions: { hooks: more } }));
  expect((await sandbox.run(['migrate', 'more.json'])).stderr).toMatch(/SHELL_HOOK.*push/);
});

test.each([[['validate']], [['export', '--stdout']]])(
  '%j tells what it guessed, but not what is routine',
  async (args) => {
    const text = JSON.stringify(oldFile('start.out>end.in', [], { ticket: 0 }));
    sandbox.write('long.json', text.replace('"ticket":0', '"ticket":12345678901234567891'));
    const { code, stderr } = await sandbox.run([...args, 'long.json']);
    expect([code, stderr]).toEqual([
      0,
      expect.stringMatching(/^long\.json: repaired: .*would be rounded as a number, so it is kept as text.*\n$/),
    ]);
  },
);
