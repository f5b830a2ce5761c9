import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, it, onTestFinished } from 'vitest';
import { createSandbox, REPO } from './support/sandbox.ts';
import { workflowOf } from './support/workflows.ts';

async function printedUrl({ stdout }) {
  for await (const line of createInterface({ input: stdout })) {
    if (line.includes('?token=')) return new URL(line.trim());
  }
  throw new Error('The dev server ended before it printed its URL.');
}

it("the dev server serves the editor's source with hot reload, and the real API", async () => {
  const project = createSandbox();
  project.write('.runsheet/workflows/sample.json', workflowOf('start>end'));
  const env = { ...project.env, RUNSHEET_PROJECT: project.root };
  const vite = spawn(process.execPath, [join(REPO, 'node_modules/vite/bin/vite.js')], { cwd: REPO, env });
  onTestFinished(() => {
    vite.kill();
    project.remove();
  });
  const url = await printedUrl(vite);
  expect(await (await fetch(url)).text()).toContain('/@vite/client');
  const headers = { authorization: `Bearer ${url.searchParams.get('token')}` };
  const listed = await (await fetch(new URL('/api/workflows', url), { headers })).json();
  expect(listed).toMatchObject([{ name: 'sample', outline: { errorCount: 0 } }]);
});
