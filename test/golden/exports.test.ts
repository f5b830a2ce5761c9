import { expect, it } from 'vitest';
import { exportWorkflow, readWorkflow } from '../../src/index.ts';
import { SHIP, STORED, TARGETS, TOUR } from '../released/project.ts';
import { AUDIT_FILES, audit } from '../support/audit.ts';

const WORKFLOWS = {
  tour: () => readWorkflow(STORED[TOUR]).workflow,
  ship: () => readWorkflow(STORED[SHIP]).workflow,
  audit,
  'audit-tracked': () => audit({ required: true }),
};

// After a deliberate change, run `npx vitest run test/golden --update` and read the diff.
it.each(TARGETS.flatMap((target) => Object.keys(WORKFLOWS).map((key) => [target, key])))(
  'the %s export of %s is as reviewed',
  async (target, key) => {
    const options = { target, trustShellHooks: true, attached: AUDIT_FILES };
    const { name, files, problems, validation } = exportWorkflow(WORKFLOWS[key](), options);
    expect(validation.filter(({ severity }) => severity === 'error')).toEqual([]);
    const texts = files.map(({ path, text }) => `==> ${path} <==\n${text}\n`);
    const warnings = problems.map(({ code, message }) => `${code}: ${message}\n`);
    await expect([...texts, '==> problems <==\n', ...warnings].join('')).toMatchFileSnapshot(
      `fixtures/${name}.${target}.txt`,
    );
  },
);
