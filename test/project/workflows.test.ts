import { renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import {
  createDocument,
  deleteWorkflow,
  duplicateWorkflow,
  findMovedFile,
  openDocument,
  renameWorkflow,
  restoreWorkflow,
} from '../../src/operations/workflows.ts';
import { watchWorkflows } from '../../src/project/watch.ts';
import { openForEditing } from '../../src/project/workflows/edit.ts';
import { listWorkflows } from '../../src/project/workflows/list.ts';
import { writeMigrated } from '../../src/project/workflows/migrated.ts';
import { openWorkflow } from '../../src/project/workflows/open.ts';
import { createWorkflow, saveWorkflow } from '../../src/project/workflows/save.ts';
import { listTrash } from '../../src/project/workflows/trash.ts';
import { createSandbox } from '../support/sandbox.ts';
import { step, workflowOf } from '../support/workflows.ts';

const FILE = '.runsheet/workflows/sample.json';
const OLDER = '.vscode/workflows/old.json';
const sample = (rest = {}) => workflowOf('start>a a>end', [], rest);

let project: ReturnType<typeof createSandbox>;
let root: string;
beforeEach(() => {
  project = createSandbox();
  root = project.root;
});
afterEach(() => project.remove());

describe('saving', () => {
  it('gives back what was saved, unknown fields included', async () => {
    await fc.assert(
      fc.asyncProperty(fc.string({ unit: 'binary' }), fc.jsonValue({ maxDepth: 3 }), async (prompt, extra) => {
        const workflow = workflowOf('start>a a>end', [step('a', 'prompt', { prompt, extra })], { extra });
        const created = await createWorkflow(root, workflow);
        const opened = openWorkflow(root, created.file);
        expect(JSON.stringify(opened.workflow)).toBe(JSON.stringify(created.workflow));
        expect(opened.revision).toBe(created.revision);
      }),
      { seed: 1, numRuns: 25 },
    );
  });

  it('lets exactly one of two writers with the same base win', async () => {
    const { revision } = await createWorkflow(root, sample());
    const save = (description) => saveWorkflow(root, FILE, sample({ description }), revision).then(() => description);
    const results = await Promise.allSettled([save('one'), save('two')]);
    expect(results.filter(({ status }) => status === 'fulfilled')).toMatchObject([
      { value: project.readJson(FILE).description },
    ]);
    expect(results.find(({ status }) => status === 'rejected').reason.kind).toBe('conflict');
  });

  it('does not bring a deleted file back, nor replace merge markers', async () => {
    const { revision } = await createWorkflow(root, sample());
    project.write(FILE, '<<<<<<< HEAD\n');
    await expect(saveWorkflow(root, FILE, sample(), revision)).rejects.toThrow(/has changed/);
    expect(project.read(FILE)).toBe('<<<<<<< HEAD\n');
    rmSync(join(root, FILE));
    await expect(saveWorkflow(root, FILE, sample(), revision)).rejects.toThrow(/moved or deleted/);
  });

  it('keeps CRLF line ends, so that a small edit stays a small diff', async () => {
    const text = `${JSON.stringify(sample(), null, 2)}\n`.replaceAll('\n', '\r\n');
    project.write(FILE, text);
    const { workflow, revision } = openWorkflow(root, FILE);
    await saveWorkflow(root, FILE, { ...workflow, version: '2.0.0' }, revision);
    expect(project.read(FILE)).toBe(text.replace('1.0.0', '2.0.0'));
  });

  it.each([
    [/20 MB/, { description: 'x'.repeat(21 * 1024 * 1024) }],
    [/10,000 nodes/, { nodes: Array.from({ length: 10_001 }, (_, index) => step(`n${index}`)) }],
    [/100 levels/, { extra: JSON.parse('['.repeat(101) + ']'.repeat(101)) }],
    [/does not fit the format/, { nodes: 'none' }],
  ])('refuses what could not be opened again: %s', async (message, rest) => {
    const { revision } = await createWorkflow(root, sample());
    await expect(saveWorkflow(root, FILE, sample(rest), revision)).rejects.toThrow(message);
    expect(project.readJson(FILE)).toEqual(sample());
  });

  it('never changes an older file', async () => {
    project.write(OLDER, sample());
    const { revision, savable } = openWorkflow(root, OLDER);
    expect(savable).toBe(false);
    await expect(saveWorkflow(root, OLDER, sample({ name: 'x' }), revision)).rejects.toThrow(/changes only/);
    await expect(renameWorkflow(root, OLDER, 'x')).rejects.toThrow(/changes only/);
    await expect(deleteWorkflow(root, OLDER)).rejects.toThrow(/changes only/);
    expect(project.readJson(OLDER)).toEqual(sample());
  });
});

describe('file names', () => {
  it('are valid and distinct for any name, also when created at once', async () => {
    const names = ['Reviewer', 'reviewer', '調査', '修正', '../up', 'CON', '', '🙂', '𠮷'.repeat(200), 'a b', 'a b'];
    const created = await Promise.all(names.map((name) => createWorkflow(root, sample({ name }))));
    const stems = created.map(({ file }) => basename(file, '.json').toLowerCase());
    expect(stems.sort()).toEqual(
      ['reviewer', 'reviewer-2', '調査', '修正', 'up', 'con-workflow', 'workflow', 'workflow-2', 'a-b', 'a-b-2']
        .concat('𠮷'.repeat(56))
        .sort(),
    );
  });

  it('follow a rename, which refuses a name that is taken', async () => {
    await createWorkflow(root, sample());
    await createWorkflow(root, sample({ name: 'other' }));
    await expect(renameWorkflow(root, FILE, 'Other')).rejects.toThrow(/already called/);
    await expect(renameWorkflow(root, FILE, ' ')).rejects.toThrow(/needs a name/);
    const { file } = await renameWorkflow(root, FILE, 'Ship it');
    expect(file).toBe('.runsheet/workflows/Ship-it.json');
    expect(project.readJson(file).name).toBe('Ship it');
    expect(project.exists(FILE)).toBe(false);
  });

  it('of copies are numbered, and each copy has its own id', async () => {
    await createWorkflow(root, sample());
    const first = await duplicateWorkflow(root, FILE);
    const second = await duplicateWorkflow(root, first.file);
    expect([first.workflow.name, second.workflow.name]).toEqual(['sample-copy', 'sample-copy-2']);
    expect(new Set(['sample', first.workflow.id, second.workflow.id]).size).toBe(3);
  });
});

describe('no two workflows get one name', () => {
  const OTHER = '.runsheet/workflows/other.json';
  const names = () =>
    listWorkflows(root)
      .map(({ name }) => name)
      .sort();
  // Its file does not tell its name, and the name differs from "ship-it" only in what an export drops.
  beforeEach(() => project.write(OTHER, sample({ id: 'other', name: 'Ship_it' })));

  it.each([true, false])('by a save, with rename %s', async (rename) => {
    const { revision } = await createWorkflow(root, sample());
    await expect(saveWorkflow(root, FILE, sample({ name: 'ship-it' }), revision, { rename })).rejects.toThrow(
      /other.json is already/,
    );
    expect(names()).toEqual(['Ship_it', 'sample']);
  });

  it('by creating one, and migrate names the other', async () => {
    await createWorkflow(root, sample({ name: 'ship-it' }));
    expect(names()).toEqual(['Ship_it', 'ship-it-2']);
    expect((await writeMigrated(join(root, FILE), sample({ name: 'ship-it' }))).namesake).toBe(OTHER);
  });

  it('by undoing a delete', async () => {
    await deleteWorkflow(root, OTHER);
    await createWorkflow(root, sample({ name: 'ship-it' }));
    const trash = listTrash(root);
    expect(trash).toMatchObject([{ file: OTHER, name: 'Ship_it', replaced: false }]);
    await restoreWorkflow(root, trash[0]);
    expect([names(), listTrash(root)]).toEqual([['Ship_it-2', 'ship-it'], []]);
  });

  it('but two that came with one name can be edited', async () => {
    project.write(FILE, sample({ name: 'Ship_it' }));
    const { workflow, revision } = openWorkflow(root, FILE);
    await saveWorkflow(root, FILE, { ...workflow, description: 'New' }, revision);
    expect(project.readJson(FILE).description).toBe('New');
  });
});

it.each([
  ['free', 'sample'],
  ['taken', 'old'],
])('an older file whose name is %s knows its copy, also after a rename', async (_, name) => {
  await createWorkflow(root, sample({ id: 'another', name }));
  project.write(OLDER, sample({ name: 'old' }));
  const original = openDocument(root, OLDER);
  expect(original.copy).toBeUndefined();
  const copy = await createDocument(root, original.workflow, OLDER);
  expect(openDocument(root, OLDER).copy).toBe(copy.file);
  const renamed = await renameWorkflow(root, copy.file, 'new');
  expect(listWorkflows(root).find(({ older }) => older).copy).toBe(renamed.file);
});

it('pairs an original with its own copy only, though other originals share its id and name', async () => {
  const originals = ['en', 'en-2', 'ja'].map((stem) => `.vscode/workflows/${stem}.json`);
  for (const file of originals) project.write(file, sample());
  const copy = await createDocument(root, sample(), originals[1]);
  await duplicateWorkflow(root, copy.file);
  await createDocument(root, copy.workflow);
  expect(originals.map((file) => openDocument(root, file).copy)).toEqual([undefined, copy.file, undefined]);
  expect(listWorkflows(root).filter((listed) => listed.copy)).toMatchObject([{ file: originals[1] }]);
});

it('refuses to choose between two copies of an original', async () => {
  project.write(OLDER, sample());
  const copy = await createDocument(root, sample(), OLDER);
  project.write('.runsheet/workflows/by-hand.json', project.read(copy.file));
  expect(openDocument(root, OLDER).copy).toBeUndefined();
  expect(() => openForEditing(root, join(root, OLDER))).toThrow(/several copies.*by-hand/);
});

it('keeps the number that a name ends in, when it is restored over a taken name', async () => {
  const { file } = await createWorkflow(root, sample({ name: 'release-2027' }));
  const deleted = await deleteWorkflow(root, file);
  await createWorkflow(root, sample({ name: 'release-2027' }));
  const restored = await restoreWorkflow(root, deleted);
  expect([basename(restored), project.readJson(restored).name]).toEqual(['release-2027-2.json', 'release-2027-2']);
});

it('follows a rename only for a tab that had the file open before it', async () => {
  await createWorkflow(root, sample());
  const firstTab = findMovedFile(root, FILE, '').lastMove;
  const renamed = await renameWorkflow(root, FILE, 'first');
  await createWorkflow(root, sample());
  const secondTab = findMovedFile(root, FILE, '').lastMove;
  await deleteWorkflow(root, FILE);
  expect(findMovedFile(root, FILE, firstTab).movedTo).toBe(renamed.file);
  expect(findMovedFile(root, FILE, secondTab).movedTo).toBeUndefined();
});

it('sees a rename in the file system, and does not take a file with the same content for one', async () => {
  const [moved, copied] = ['moved', 'copied'].map((stem) => `.runsheet/workflows/${stem}.json`);
  project.write(FILE, sample());
  const changes = new Map();
  const stop = watchWorkflows(root, (file, renamedTo) => changes.set(file, renamedTo), FILE);
  renameSync(join(root, FILE), join(root, moved));
  await vi.waitFor(() => expect(changes.get(FILE)).toBe(moved), 10_000);
  project.write(copied, sample());
  rmSync(join(root, moved));
  await vi.waitFor(() => expect(changes.has(copied)).toBe(true), 10_000);
  stop();
  expect(changes.get(moved)).toBeUndefined();
});

it('undoes a delete byte for byte, without replacing a newer file of that name', async () => {
  project.write(FILE, '{ broken');
  const deleted = await deleteWorkflow(root, FILE);
  expect(listWorkflows(root)).toEqual([]);
  await createWorkflow(root, sample());
  expect(project.read(await restoreWorkflow(root, deleted))).toBe('{ broken');
  expect(project.readJson(FILE)).toEqual(sample());
  await expect(restoreWorkflow(root, deleted)).rejects.toThrow(/no longer in/);
});

it('lists broken and older files beside the sound ones', () => {
  project.write(FILE, sample());
  project.write(OLDER, sample({ name: 'old' }));
  project.write('.runsheet/workflows/broken.json', '{"name": "x"');
  project.write('.runsheet/workflows/folder.json/inside', '');
  project.write('.runsheet/workflows/notes.txt', '');
  expect(listWorkflows(root).sort((a, b) => a.name.localeCompare(b.name))).toMatchObject([
    { name: 'broken', failure: expect.stringMatching(/^\.runsheet\/workflows\/broken\.json/) },
    { name: 'folder', failure: expect.stringContaining('is a folder') },
    { name: 'old', older: true },
    { name: 'sample', older: false, outline: { stepCount: 1, errorCount: 0 } },
  ]);
});

it('watches a folder that appears, goes and comes back', async () => {
  const changes = [];
  const stop = watchWorkflows(root, (file) => changes.push(file));
  const create = () => project.write(FILE, 'a');
  for (const change of [
    create,
    () => project.write(FILE, 'bb'),
    () => rmSync(join(root, '.runsheet'), { recursive: true }),
    create,
  ]) {
    change();
    await vi.waitFor(() => expect(changes.splice(0)).toEqual([FILE]), 10_000);
  }
  stop();
});
