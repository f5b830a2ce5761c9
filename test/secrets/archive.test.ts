import { expect, it } from 'vitest';
import { filesToArchive } from '../../src/editor/files/project-archive.ts';
import { serializeWorkflow } from '../../src/workflow/document.ts';
import { step, workflowOf } from '../support/workflows.ts';
import { noise, TOKENS } from './support.ts';

it('a token in a scenario that the browser has already stored stops the download of all', async () => {
  const stored = {
    workflow: { path: 'notes.json', content: serializeWorkflow(workflowOf('start>a a>end')) },
    scenarios: { path: 'notes.yml', content: `scenarios:\n  - name: With ${TOKENS.github(1)}\n` },
  };
  const browser = { projectFiles: async () => [stored], attachedFiles: async () => ({}) };
  await expect(filesToArchive(browser)).rejects.toThrow(/notes\.yml holds a secret/);
});

it('a text that a called workflow uses as a password stops the download of all', async () => {
  const stored = (name, node, rest?) => ({
    workflow: {
      path: `.runsheet/workflows/${name}.json`,
      content: serializeWorkflow(workflowOf('start>a a>end', [node], rest)),
    },
  });
  const use = step('a', 'shell', { command: 'true', env: { DB_PASSWORD: '{{inputs.word}}' } });
  const files = [
    stored('main', step('a', 'workflow', { workflow: 'block', inputs: { word: noise(12) } })),
    stored('block', use, { inputs: [{ name: 'word' }] }),
  ];
  const browser = { projectFiles: async () => files, attachedFiles: async () => ({}) };
  await expect(filesToArchive(browser)).rejects.toThrow(/main\.json holds a secret/);
});
