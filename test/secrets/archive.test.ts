import { expect, it } from 'vitest';
import { filesToArchive } from '../../src/editor/files/project-archive.ts';
import { serializeWorkflow } from '../../src/workflow/document.ts';
import { workflowOf } from '../support/workflows.ts';
import { TOKENS } from './support.ts';

it('a token in a scenario that the browser has already stored stops the download of all', async () => {
  const stored = {
    workflow: { path: 'notes.json', content: serializeWorkflow(workflowOf('start>a a>end')) },
    scenarios: { path: 'notes.yml', content: `scenarios:\n  - name: With ${TOKENS.github(1)}\n` },
  };
  const browser = { projectFiles: async () => [stored], attachedFiles: async () => ({}) };
  await expect(filesToArchive(browser)).rejects.toThrow(/notes\.yml holds a secret/);
});
