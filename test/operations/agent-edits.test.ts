import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { agentEditOf, saveAgentEdit } from '../../src/operations/agent-edits.ts';
import { openDocument, saveDocument } from '../../src/operations/workflows.ts';
import { createSandbox } from '../support/sandbox.ts';
import { workflowOf } from '../support/workflows.ts';

test("only the revision that an agent saved counts as an agent's edit", async () => {
  const { root, home, write, remove } = createSandbox();
  vi.stubEnv('RUNSHEET_HOME', join(home, 'data'));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    remove();
  });
  const file = '.runsheet/workflows/sample.json';
  write(file, workflowOf('start>end'));
  const isByAgent = () => agentEditOf(root, openDocument(root, file)) !== undefined;
  function change(description) {
    const { workflow, revision } = openDocument(root, file);
    return { file, workflow: { ...workflow, description }, baseRevision: revision };
  }
  expect(isByAgent()).toBe(false);

  await saveAgentEdit(root, change('By an agent'));
  expect(isByAgent()).toBe(true);
  await saveDocument(root, change('By the user'));
  expect(isByAgent()).toBe(false);
  await expect(saveAgentEdit(root, { ...change('Refused'), baseRevision: 'old' })).rejects.toThrow();
  expect(isByAgent()).toBe(false);

  // A checkout writes the agent's text again, much later.
  await saveAgentEdit(root, change('By an agent'));
  const later = new Date(Date.now() + 60_000);
  utimesSync(join(root, file), later, later);
  expect(isByAgent()).toBe(false);
});
