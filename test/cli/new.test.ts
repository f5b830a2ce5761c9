import { expect, it } from 'vitest';
import { useProject } from '../mcp/support/project.ts';

const project = useProject();
const saved = (name) => JSON.parse(project.read(`.runsheet/workflows/${name}.json`));

it('lists the templates, and writes nothing', async () => {
  const { code, stdout } = await project.run(['new']);
  expect([code, project.exists('.runsheet')]).toEqual([0, false]);
  expect(stdout).toMatch(/^bug-fix +\w/m);
});

it('starts a named workflow whose scenarios pass, and never replaces one', async () => {
  const first = await project.run(['new', 'review-files', 'my-review']);
  expect(first).toMatchObject({ code: 0, stdout: expect.stringContaining('.runsheet/workflows/my-review.json') });
  const before = saved('my-review');
  expect(before.name).toBe('my-review');

  expect((await project.run(['new', 'triage-issue', 'my-review'])).stdout).toContain('my-review-2.json');
  expect(saved('my-review')).toEqual(before);
  expect((await project.run(['test', '.runsheet/workflows/my-review-2.json'])).code).toBe(0);
});

it('adds the template’s server once, and trusts neither it nor a command', async () => {
  const { stdout } = await project.run(['new', 'check-docs']);
  expect(stdout).toMatch(/Added the server "project-files" to .mcp.json: npx .*\n.*runsheet trust project-files/);
  expect(project.info('project-files').status).toBe('untrusted');
  expect((await project.run(['new', 'check-docs'])).stdout).not.toContain('Added');
  expect((await project.run(['new', 'bug-fix'])).stdout).toContain('runsheet trust .runsheet/workflows/bug-fix.json');
});

it.each([
  [['bugfix'], /no template "bugfix"\. Choose from: .*bug-fix/],
  [['check-docs', ' '], /The name is empty/],
])('refuses %j, and writes nothing', async (args, message) => {
  expect(await project.run(['new', ...args])).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  expect([project.exists('.runsheet'), project.exists('.mcp.json')]).toEqual([false, false]);
});
