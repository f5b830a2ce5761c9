import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { workingTreeDigest } from '../../src/project/file-state.ts';
import { useProject } from '../mcp/support/project.ts';

const project = useProject();
const at = (path) => join(project.root, path);
const write = (path, text) => {
  mkdirSync(join(at(path), '..'), { recursive: true });
  writeFileSync(at(path), text);
};
const git = (...args) =>
  execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
    cwd: project.root,
    stdio: 'pipe',
  });
const digest = (folder = '') => workingTreeDigest(at(folder), at('.runsheet/runs/file-hashes'));

async function changes(action, folder = '') {
  const before = await digest(folder);
  action();
  return (await digest(folder)) !== before;
}

describe.each(['with git', 'without git'])('%s', (kind) => {
  test.each([
    ['an edit of the same size', () => write('src/a.js', 'two'), true],
    ['a new file', () => write('src/new.js', ''), true],
    ['a deletion', () => rmSync(at('src/a.js')), true],
    ['a new mode', () => chmodSync(at('src/a.js'), 0o755), true],
    ['a link', () => symlinkSync('missing', at('link')), true],
    ['a name that is not UTF-8', () => writeFileSync(Buffer.from(at('caf\xe9'), 'latin1'), ''), true],
    ['the same text again', () => write('src/a.js', 'one'), false],
    ['an installed package', () => write('node_modules/x/index.js', ''), false],
    ['a run’s own file', () => write('.runsheet/runs/a.json', ''), false],
  ])('%s', async (_, action, isChange) => {
    write('src/a.js', 'one');
    write('.gitignore', 'node_modules\n');
    if (kind === 'with git') {
      git('init');
      git('add', '.');
    }
    expect(await changes(action)).toBe(isChange);
  });
});

test('staging and committing new, edited and deleted files is no change', async () => {
  git('init');
  for (const name of ['b', 'd']) write(name, name);
  git('add', '.');
  git('commit', '-m', 'one');
  for (const name of ['a', 'b', 'c']) write(name, 'new');
  rmSync(at('d'));
  expect(await changes(() => git('add', '-A'))).toBe(false);
  expect(await changes(() => git('commit', '-m', 'two'))).toBe(false);
});

test('it sees a nested repository, a sibling package, and a project that an outer repository ignores', async () => {
  git('init');
  git('init', 'vendor');
  write('.gitignore', 'scratch\n');
  for (const path of ['app/a', 'scratch/a']) write(path, '');
  expect(await changes(() => write('vendor/a', ''))).toBe(true);
  expect(await changes(() => write('library/a', ''), 'app')).toBe(true);
  expect(await changes(() => write('scratch/a', 'edited'), 'scratch')).toBe(true);
});

test('timers run while a large file is read, so that a lock stays alive', async () => {
  write('large', '');
  truncateSync(at('large'), 100 * 2 ** 16);
  // Every reading of the clock finds a second gone, as on a very slow disk.
  let now = performance.now();
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 1000));
  let turns = 0;
  let next = setImmediate(function count() {
    // The clock stands still while git runs, and those turns do not count.
    if (clock.mock.calls.length > 0) turns++;
    next = setImmediate(count);
  });
  await digest();
  clearImmediate(next);
  clock.mockRestore();
  expect(turns).toBeGreaterThanOrEqual(100);
});
