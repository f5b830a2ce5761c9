import { expect, it } from 'vitest';
import { phased, projectWith, UI_TASK } from '../policy/support.ts';
import { TOKENS } from '../secrets/support.ts';
import { step, workflowOf } from '../support/workflows.ts';

const TOKEN = TOKENS.github(1);
const FILE = '.runsheet/workflows/sample.json';
const NOTE = "looks like a GitHub token, so it was kept out of the workflow's file";
const skillWith = (text) => `---\nname: sample\ndescription: A sample\n---\n\nLog in with ${text}.\n`;

it('migrate keeps a token out of what it prints or writes, and says so', async () => {
  const project = projectWith({ 'sample.md': skillWith(TOKEN) });
  const printed = await project.run(['migrate', 'sample.md']);
  const written = await project.run(['migrate', 'sample.md', '-o', FILE]);
  expect(printed.stdout).toContain('Log in with runsheet-withheld-');
  expect(project.read(FILE)).toContain('Log in with runsheet-withheld-');
  expect(printed.stderr).toContain(NOTE);
  expect(written.stderr).toContain(NOTE);
  expect(JSON.stringify([printed, written, project.read(FILE)])).not.toContain(TOKEN);
});

it('inject says that it took a token out of a workflow of format 1.4.0', async () => {
  const project = projectWith({ [FILE]: { ...phased(), schemaVersion: '1.4.0', instructions: `Use ${TOKEN}.` } });
  const { stderr } = await project.run(['inject', FILE, '--task', UI_TASK, '--write']);
  expect(stderr).toContain(NOTE);
  expect(project.readJson(FILE).instructions).toMatch(/^Use runsheet-withheld-\w+\.$/);
});

it('pull keeps a token out of the workflow, and a second pull finds no conflict with its mark', async () => {
  const exported = '.claude/commands/sample.md';
  const project = projectWith({ 'sample.md': skillWith('your account') });
  await project.run(['migrate', 'sample.md', '-o', FILE]);
  await project.run(['export', FILE]);
  project.write(exported, skillWith(TOKEN));
  expect((await project.run(['pull', FILE])).stderr).toContain('SECRET_FOUND');
  expect(project.read(FILE)).toContain('Log in with runsheet-withheld-');
  expect(await project.run(['pull', FILE])).toMatchObject({ code: 0 });
  expect(project.read(exported)).toBe(skillWith(TOKEN));
});

it('a passphrase is kept out of a saved workflow, and the user is told', async () => {
  const login = step('a', 'shell', { command: 'true', env: { DB_PASSWORD: 'blue moon rising' } });
  const project = projectWith({ 'typed.json': workflowOf('start>a a>end', [login]) });
  const { stderr } = await project.run(['migrate', 'typed.json', '-o', FILE]);
  expect(project.readJson(FILE).nodes[1].data.env.DB_PASSWORD).toMatch(/^runsheet-withheld-\w+$/);
  expect(stderr).toContain('"blue…" looks like the value of DB_PASSWORD, so it was kept out');
});
