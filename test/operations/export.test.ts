import { expect, it, onTestFinished } from 'vitest';
import { reviewExport } from '../../src/operations/export.ts';
import { CHAIN, prompted } from '../changes/support.ts';
import { createSandbox } from '../support/sandbox.ts';

it("a review does not offer to overwrite a namesake's export", async () => {
  const project = createSandbox();
  onTestFinished(() => project.remove());
  project.write('a.json', CHAIN);
  await project.run(['export', 'a.json']);
  const copy = { workflow: prompted(CHAIN, 'a', 'Other'), file: 'b.json', target: 'claude-skill' } as const;
  await expect(reviewExport(project.root, copy)).rejects.toThrow(/it is the export of a\.json.*Rename one/);
}, 60_000);
