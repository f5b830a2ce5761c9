import { expect, it, onTestFinished } from 'vitest';
import { reviewExport } from '../../src/operations/export.ts';
import { CHAIN, prompted } from '../changes/support.ts';
import { createSandbox } from '../support/sandbox.ts';

it("a review does not offer to overwrite a namesake's export", async () => {
  const project = createSandbox();
  onTestFinished(() => project.remove());
  project.write('a.json', CHAIN);
  await project.run(['export', 'a.json']);
  const copy = { workflow: prompted(CHAIN, 'a', 'Other'), file: 'b.json', target: 'claude-skill' } as const;
  await expect(reviewExport(project.root, copy)).rejects.toThrow(/it is the export of a\.json.*Rename one/);
}, 60_000);

it("a plugin that meets another workflow's export is named in the refusal", async () => {
  const project = createSandbox();
  onTestFinished(() => project.remove());
  project.write('a.json', CHAIN);
  project.write('b.json', prompted(CHAIN, 'a', 'Other'));
  await project.run(['export', 'a.json', '--user']);
  const intoUserFolder = ['--target', 'claude-plugin', '--plugin-name', 'team', '--out', '../home/.claude'];
  const { stderr } = await project.run(['export', 'b.json', ...intoUserFolder]);
  expect(stderr).toMatch(/The plugin was not exported\. .* it is the export of a\.json/);
}, 60_000);
