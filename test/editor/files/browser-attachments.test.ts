import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { browserBackend } from '../../../src/editor/backend/browser/index.ts';
import { filesToArchive } from '../../../src/editor/files/project-archive.ts';
import { workflowOf } from '../../support/workflows.ts';

// Node has no IndexedDB, so the backend keeps its records in memory.
beforeEach(() => {
  vi.stubGlobal('addEventListener', () => {});
  vi.stubGlobal('navigator', {});
});
afterEach(() => vi.unstubAllGlobals());

async function storeWithNotes({ browser, workflows }, name, text) {
  const path = await browser.keepFile(name, new File([text], 'notes.md'));
  const attachments = [{ name: 'notes', path }];
  const { file } = await workflows.create({ workflow: workflowOf('start>end', [], { id: name, name, attachments }) });
  return { file, attachments };
}

test('emptying the trash deletes only the files that no other workflow attaches', async () => {
  const backend = await browserBackend();
  const shared = await storeWithNotes(backend, 'shared', 'Shared notes');
  const single = await storeWithNotes(backend, 'single', 'Single notes');
  await backend.workflows.duplicate(shared);
  await backend.workflows.delete(shared);
  await backend.workflows.delete(single);
  const textOf = async ({ attachments }) => (await backend.browser.attachedFiles(attachments)).notes?.text;
  expect(await textOf(single)).toBe('Single notes');

  await backend.browser.emptyTrash();
  expect(await textOf(shared)).toBe('Shared notes');
  expect(await textOf(single)).toBeUndefined();
});

test('Download all refuses a secret in an attached file', async () => {
  const backend = await browserBackend();
  await storeWithNotes(backend, 'leaky', `Use ${'ghp'}_${'aB3dE6gH9'.repeat(4)} to sign in.`);
  await expect(filesToArchive(backend.browser)).rejects.toThrow('Nothing was downloaded, because of "leaky".');
});

const toBase64 = (text) => Buffer.from(text).toString('base64');
const withGuide = JSON.stringify(workflowOf('start>end', [], { attachments: [{ name: 'a', path: 'docs/a.md' }] }));
const skillWithGuide = '---\nname: x\ndescription: Reads\n---\n\nRead [the guide](docs/a.md).\n';

test.each([
  ['project/workflows/x.json', 'project/docs/a.md', withGuide],
  ['.runsheet/workflows/x.json', 'docs/a.md', withGuide],
  ['.vscode/workflows/x.json', 'docs/a.md', withGuide],
  ['workflows/x.json', 'docs/a.md', withGuide],
  ['x.json', 'a.md', withGuide],
  ['skills/x/SKILL.md', 'skills/x/docs/a.md', skillWithGuide],
])('importing %s stores the attached file %s', async (fileName, path, text) => {
  const { browser, workflows } = await browserBackend();
  const others = [{ path, base64: toBase64('The guide') }];
  const { workflow } = await workflows.import({ base64: toBase64(text), fileName, others });
  expect(Object.values(await browser.attachedFiles(workflow.attachments))).toMatchObject([{ text: 'The guide' }]);
});
