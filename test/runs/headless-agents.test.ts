import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { shellWord } from '../../src/export/markdown/escape.ts';
import { launcherOf } from '../../src/operations/run-checks.ts';
import { shipping, writeTrusted } from '../support/launches.ts';
import { createSandbox } from '../support/sandbox.ts';
import { workflowOf } from '../support/workflows.ts';
import { FILE, historyOf } from './support.ts';

/** What Codex 0.177.4, Gemini CLI 0.72.0 and Copilot CLI 1.0.102 printed for two commands and a last word. */
const STREAMS = JSON.parse(readFileSync(join(import.meta.dirname, 'fixtures/agent-streams.json'), 'utf8'));

it.each([
  ['codex', 'notice call result call result text turnEnded'],
  ['gemini', 'call result call refused result text turnEnded'],
  ['copilot', 'call result call refused result text turnEnded'],
])('reads the events of %s', async (id, types) => {
  const events = STREAMS[id].flatMap((await launcherOf(id)).eventReader());
  const ofType = (wanted) => events.filter(({ type }) => type === wanted);
  expect(events.map(({ type }) => type).join(' ')).toBe(types);
  expect(ofType('call').map(({ input }) => input.command)).toEqual(['echo hi', 'touch x; exit 3']);
  expect(ofType('result').map(({ isError }) => Boolean(isError))).toEqual([false, true]);
  expect(ofType('text')).toEqual([{ type: 'text', text: 'Finished.' }]);
});

/** Like Codex, the stand-in chooses its own session. It makes each report, prints its last event, and exits 0. */
async function projectWith(workflow, reports) {
  const project = createSandbox();
  onTestFinished(project.remove);
  await writeTrusted(project, workflow);
  const lines = ['#!/bin/sh', 'echo "$@" > args', 'export CODEX_SESSION_ID=own'];
  lines.push(
    ...reports.map((words) => `runsheet step sample ${words}`),
    `echo '${JSON.stringify(STREAMS.codex.at(-1))}'`,
  );
  writeFileSync(join(project.env.PATH, 'codex'), lines.join('\n'), { mode: 0o755 });
  return { ...project, runCodex: (...flags) => project.run(['run', '--agent', 'codex', ...flags, FILE]) };
}

it("follows the run into the agent's own session, and keeps the input as the user gave it", async () => {
  const workflow = { ...shipping(), inputs: [{ name: 'base', required: true }] };
  const project = await projectWith(workflow, ['start --input base=misread', 'work', 'ship --branch No']);
  const flags = ['--headless', '--input', 'base=main', '--answer', 'ship=No', '--agent-arg=--oss'];
  expect(await project.runCodex(...flags)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('runsheet setup codex'),
  });
  expect(project.read('args')).toMatch(/^exec .* --oss -- \$sample base=main\n.*step ship: No/s);
  expect(await historyOf(project)).toMatchObject([{ status: 'completed', inputs: { base: 'main' } }]);
});

it('names a question that has no answer', async () => {
  const project = await projectWith(shipping(), ['start', 'work']);
  expect(await project.runCodex('--headless')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--answer ship='),
  });
});

it('a refused call is not blamed on the settings of another agent', async () => {
  const project = await projectWith(shipping(), []);
  const prints = STREAMS.gemini.map((event) => `printf '%s\\n' ${shellWord(JSON.stringify(event))}`);
  writeFileSync(join(project.env.PATH, 'gemini'), ['#!/bin/sh', ...prints].join('\n'), { mode: 0o755 });
  expect(await project.run(['run', '--agent', 'gemini', '--headless', FILE])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('touch x; exit 3. Allow it with --agent-arg.'),
  });
});

it('an untracked workflow runs in the terminal, but not headless', async () => {
  const project = await projectWith(workflowOf('start>work work>end'), []);
  expect(await project.runCodex('--headless')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Track runs'),
  });
  expect((await project.runCodex()).code).toBe(0);
  expect(project.read('args')).toContain('-- $sample');
  expect(project.exists('.agents/skills/sample/SKILL.md')).toBe(true);
});
