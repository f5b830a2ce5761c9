import { mkdirSync, readdirSync, utimesSync } from 'node:fs';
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
  ['long ago', 0],
  ['with a date in the future', Date.now() / 1000 + 86_400],
])('many who find a lock that a killed process left %s still take turns', async (_, seconds) => {
  const path = fileInEmptyFolder();
  mkdirSync(`${path}.lock`);
  utimesSync(`${path}.lock`, seconds, seconds);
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
