import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { resolveInside } from '../../src/project/paths.ts';
import { explainWriteFailure, writeInside } from '../../src/project/write.ts';
import { createSandbox } from '../support/sandbox.ts';

let project: ReturnType<typeof createSandbox>;
beforeEach(() => {
  project = createSandbox();
});
afterEach(() => project.remove());

describe('resolveInside', () => {
  it.each(['a/b/new.json', '..dots/x', 'a/../b'])('accepts %s', (path) => {
    expect(resolveInside(project.root, path)).toBe(join(project.root, path));
  });

  it.each(['..', '../home/x', 'a/../../x', '../project-2/x'])('refuses %s', (path) => {
    expect(() => resolveInside(project.root, path)).toThrow(/leads outside/);
  });

  it('follows links, and refuses those that lead out or nowhere', () => {
    mkdirSync(join(project.root, 'real'));
    symlinkSync('real', join(project.root, 'inner'));
    symlinkSync(project.home, join(project.root, 'outer'));
    symlinkSync(join(project.home, 'missing'), join(project.root, 'dangling'));
    expect(resolveInside(project.root, 'inner/x')).toBe(join(project.root, 'real/x'));
    expect(() => resolveInside(project.root, 'outer/new/x')).toThrow(/leads outside/);
    expect(() => resolveInside(project.root, 'dangling')).toThrow(/leads nowhere/);
  });

  it('works in a project that is itself reached through a link', () => {
    symlinkSync(project.root, join(project.home, 'link'));
    expect(resolveInside(join(project.home, 'link'), 'x')).toBe(join(project.root, 'x'));
  });
});

describe('writeInside', () => {
  it('makes folders, and keeps the mode of the file that it replaces', async () => {
    await writeInside(project.root, 'a/b.txt', 'one');
    chmodSync(join(project.root, 'a/b.txt'), 0o640);
    await writeInside(project.root, 'a/b.txt', 'two');
    expect(project.read('a/b.txt')).toBe('two');
    expect(statSync(join(project.root, 'a/b.txt')).mode & 0o777).toBe(0o640);
  });

  it('leaves the file, and nothing else, when the last check refuses', async () => {
    project.write('a.txt', 'old');
    const refuse = () => {
      throw new Error('no');
    };
    await expect(writeInside(project.root, 'a.txt', 'new', refuse)).rejects.toThrow('no');
    expect(project.read('a.txt')).toBe('old');
    expect(readdirSync(project.root)).toEqual(['a.txt']);
  });

  it('clears what killed writers left, and spares the files of a live one and of the user', async () => {
    const temporaryOf = (pid) => `.${pid}-0123456789ab.tmp`;
    const [killed, old] = [
      temporaryOf(spawnSync(process.execPath, ['--version']).pid),
      `.${process.ppid}-ba9876543210.tmp`,
    ];
    const spared = [temporaryOf(process.ppid), '.notes.tmp'];
    for (const name of [killed, old, ...spared]) project.write(name, 'half');
    for (const name of [old, '.notes.tmp']) utimesSync(join(project.root, name), 0, 0);
    await writeInside(project.root, 'a.txt', '');
    expect(readdirSync(project.root).sort()).toEqual([...spared, 'a.txt']);
  });

  it('says so when a file is where a folder should be', async () => {
    project.write('a', 'a file');
    await expect(writeInside(project.root, 'a/b/c.txt', '')).rejects.toThrow(/a file is where/);
  });

  it.each([
    ['ENOSPC', /disk is full/],
    ['EACCES', /read-only/],
    ['EROFS', /disk is read-only/],
  ])('explains %s', (code, message) => {
    expect(explainWriteFailure({ code }, 'x')).toMatchObject({
      kind: 'failed',
      message: expect.stringMatching(message),
    });
  });
});
