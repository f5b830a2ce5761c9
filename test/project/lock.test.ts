import { mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { withLock } from '../../src/project/lock.ts';
import { useProject } from '../mcp/support/project.ts';

const project = useProject();

function fileInEmptyFolder() {
  mkdirSync(join(project.root, 'locks'));
  return join(project.root, 'locks/run.json');
}

it.each([
  ['a killed process', (path) => mkdirSync(path)],
  ['an earlier version', (path) => writeFileSync(path, '12345')],
])('many who find a lock that %s left behind still take turns', async (_, leave) => {
  const path = fileInEmptyFolder();
  leave(`${path}.lock`);
  utimesSync(`${path}.lock`, 0, 0);
  let count = 0;
  async function increment() {
    const read = count;
    await sleep(10);
    count = read + 1;
  }
  await Promise.all(Array.from({ length: 12 }, (_, index) => sleep(index % 3).then(() => withLock(path, increment))));
  expect([count, readdirSync(join(path, '..'))]).toEqual([12, []]);
});

it('gives the lock back when the work fails, and does not wait where no lock can be made', async () => {
  const path = fileInEmptyFolder();
  await expect(withLock(path, () => Promise.reject(new Error('Broken')))).rejects.toThrow('Broken');
  expect(readdirSync(join(path, '..'))).toEqual([]);
  await expect(withLock(join(path, 'no/folder'), async () => 1)).rejects.toMatchObject({ code: 'ENOENT' });
});
