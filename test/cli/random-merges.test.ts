import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { mergeWorkflows } from '../../src/changes/merge.ts';
import { readWorkflow } from '../../src/import/index.ts';
import { fileText } from '../../src/project/workflows/file.ts';
import { serializeWorkflow } from '../../src/workflow/document.ts';
import { UserError } from '../../src/workflow/errors.ts';
import { hasErrors } from '../../src/workflow/problem.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { addedWiringFaultsOf, lostIn } from '../changes/meaning.ts';
import { AUTOMATIC_BASE, BASE, CALLED, randomPairs } from '../changes/random-edits.ts';
import { CLI, createSandbox } from '../support/sandbox.ts';

/** The workflow in a file, unless `validate` would fail on it. */
function validIn(text) {
  try {
    const { workflow } = readWorkflow(text);
    return hasErrors(validateWorkflow(workflow, CALLED)) ? undefined : workflow;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

let project: ReturnType<typeof createSandbox>;
beforeEach(() => {
  project = createSandbox();
  // New wires get the same ids in every run.
  let count = 0;
  vi.spyOn(crypto, 'getRandomValues').mockImplementation((bytes) => {
    new DataView(bytes.buffer).setUint32(0, Math.imul(++count, 2654435761));
    return bytes;
  });
});
afterEach(() => {
  vi.restoreAllMocks();
  return project.remove();
});

function git(...args) {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.test'];
  return spawnSync('git', [...identity, ...args], { cwd: project.root, env: project.env, encoding: 'utf8' }).stdout;
}

it.each([
  ['without the driver', false, 500, BASE],
  ['without the driver, on an automatic layout,', false, 300, AUTOMATIC_BASE],
  ['with the driver', true, 12, BASE],
])(
  'git %s keeps what both sides mean, or stops, or leaves a file that fails validate',
  async (_, hasDriver, count, base) => {
    const pairs = randomPairs(count, base);
    const fileOf = (index) => `.runsheet/workflows/${index}.json`;
    const baseFile = Buffer.from(serializeWorkflow(base));
    function commit(versionOf) {
      for (const [index, pair] of pairs.entries()) project.write(fileOf(index), fileText(versionOf(pair), baseFile));
      git('add', '--all');
      git('commit', '--message', 'Change');
    }
    git('init', '--initial-branch=main');
    if (hasDriver) {
      symlinkSync(CLI, join(project.env.PATH, 'runsheet'));
      await project.run(['merge', '--install']);
    }
    commit(() => base);
    git('checkout', '-b', 'theirs');
    commit(({ theirs }) => theirs);
    git('checkout', 'main');
    commit(({ ours }) => ours);
    git('merge', 'theirs');

    // A file that git stopped at is judged too if it has no markers, since `git add` would take it as it is.
    const results = pairs.map((_pair, index) => validIn(project.read(fileOf(index))));
    const wrong = pairs.flatMap((pair, index) => {
      const lost = results[index] ? lostIn(results[index], { base, ...pair }) : [];
      return lost.length > 0 ? { edits: JSON.stringify(pair.edits), lost } : [];
    });
    expect(wrong).toEqual([]);
    expect(results.filter(Boolean).length).toBeGreaterThan(count / 3);
  },
  120_000,
);

it('the editor’s merge keeps what both sides mean, and every way to resolve its conflicts leaves sound wires', () => {
  const wrong = randomPairs(400).flatMap((pair) => {
    const sides = { base: BASE, ...pair };
    const isClean = mergeWorkflows(sides).conflicts.length === 0;
    const resolutions = isClean ? ['ours'] : ['ours', 'theirs', 'oursFirst', 'theirsFirst'];
    return resolutions.flatMap((resolution) => {
      const { workflow } = mergeWorkflows(sides, () => resolution);
      const lost = isClean ? lostIn(workflow, sides) : addedWiringFaultsOf(workflow, sides);
      const isWrong = lost.length > 0 && (!isClean || validIn(serializeWorkflow(workflow)));
      return isWrong ? { edits: JSON.stringify(pair.edits), resolution, lost } : [];
    });
  });
  expect(wrong).toEqual([]);
}, 120_000);
