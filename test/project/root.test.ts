import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { findProject } from '../../src/project/root.ts';
import { createSandbox } from '../support/sandbox.ts';

let project: ReturnType<typeof createSandbox>;
beforeEach(() => {
  project = createSandbox();
  mkdirSync(join(project.root, 'a/b'), { recursive: true });
});
afterEach(() => {
  vi.unstubAllEnvs();
  project.remove();
});

it.each([
  [['.runsheet/runs/x'], '.'],
  [['.vscode/workflows/x', '.git'], '.'],
  [['.runsheet/x', 'a/.mcp.json'], 'a'],
  [['.runsheet/x', 'a/.git'], 'a/b'],
  [['.git', '.vscode/settings.json'], 'a/b'],
])('with %j, the project of a/b is %s', (files, expected) => {
  for (const file of files) project.write(file, '');
  expect(findProject(join(project.root, 'a/b'))).toBe(join(project.root, expected));
});

it('takes the home folder for a project only from the home folder itself', () => {
  vi.stubEnv('HOME', project.root);
  vi.stubEnv('USERPROFILE', project.root);
  project.write('.runsheet/x', '');
  expect(findProject(join(project.root, 'a'))).toBe(join(project.root, 'a'));
  expect(findProject(project.root)).toBe(project.root);
});
