import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, openSync } from 'node:fs';
import { expect, it } from 'vitest';
import { useProject } from '../mcp/support/project.ts';
import { CLI } from '../support/sandbox.ts';
import { workflowOf } from '../support/workflows.ts';

const project = useProject();
const named = (name) => workflowOf('start>a a>end', [], { id: name, name });

it.each([
  [['valdate', 'w.json'], /Did you mean runsheet validate\?/],
  [['.', 'w.json'], /one folder or file/],
  [['migrate', 'w.json', 'out.json'], /too many arguments/],
  [['validate', ''], /A file name is empty/],
  [['export', 'w.json', '--out', ''], /Give a path/],
  [['migrate', 'w.json', '-o', ''], /Give a path/],
  [['w.json/below'], /not a command, a folder or a file/],
  [['x'.repeat(300)], /not a command, a folder or a file/],
  [['mcp', 'w.json/below'], /not a folder/],
  [['trust', 'w.json/below'], /does not exist/],
])('refuses %j, with no stack trace', async (args, message) => {
  project.write('w.json', named('w'));
  const { code, stdout, stderr } = await project.run(args);
  expect([code, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

it('takes help as a command', async () => {
  expect(await project.run(['help', 'export'])).toMatchObject({ code: 0, stdout: expect.stringContaining('--target') });
});

it.each([[['history']], [['inject', 'w.json', '--task', 'x']]])('%j works where .runsheet is a file', async (args) => {
  project.write('w.json', named('w'));
  project.write('.runsheet', '');
  expect((await project.run(args)).code).toBe(0);
});

it.runIf(existsSync('/dev/full')).each([[['migrate']], [['export', '--stdout']], [['validate', '--json']]])(
  '%j fails if its output does not fit on the disk',
  (args) => {
    project.write('w.json', named('w'));
    const options = { cwd: project.root, env: project.env, stdio: ['ignore', openSync('/dev/full', 'w'), 'pipe'] };
    const { status, stderr } = spawnSync(process.execPath, [CLI, ...args, 'w.json'], options);
    expect([status, String(stderr)]).toEqual([1, expect.stringContaining('The output is incomplete')]);
  },
);

it('finishes its work, and keeps its exit code, when nobody reads its output', async () => {
  for (const name of ['a', 'b']) project.write(`${name}.json`, named(name));
  const child = project.start(['export', 'a.json', 'b.json', 'none.json']);
  child.stdout.destroy();
  child.stderr.destroy();
  expect((await once(child, 'exit'))[0]).toBe(2);
  expect(project.exists('.claude/skills/b/SKILL.md')).toBe(true);
});
