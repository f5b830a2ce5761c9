import { expect, it } from 'vitest';
import { exportWorkflow, readWorkflow } from '../../src/index.ts';
import { SHIP, STORED, TARGETS, TOUR } from '../released/project.ts';

// After a deliberate change, run `npx vitest run test/golden --update` and read the diff.
it.each(TARGETS.flatMap((target) => [TOUR, SHIP].map((file) => [target, file])))(
  'the %s export of %s is as reviewed',
  async (target, file) => {
    const { workflow } = readWorkflow(STORED[file]);
    const { name, files, problems } = exportWorkflow(workflow, { target, trustShellHooks: true });
    const texts = files.map(({ path, text }) => `==> ${path} <==\n${text}\n`);
    const warnings = problems.map(({ code, message }) => `${code}: ${message}\n`);
    await expect([...texts, '==> problems <==\n', ...warnings].join('')).toMatchFileSnapshot(
      `fixtures/${name}.${target}.txt`,
    );
  },
);
