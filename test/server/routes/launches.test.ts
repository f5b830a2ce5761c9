import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { FILE, historyOf, latestRun } from '../../runs/support.ts';
import { command } from '../../support/audit.ts';
import { ask, bash, endTurn, hang, installFakeClaude, isAlive, report, say } from '../../support/fake-claude.ts';
import { serveEditor, shipping, writeTrusted } from '../../support/launches.ts';
import { createSandbox } from '../../support/sandbox.ts';
import { workflowOf } from '../../support/workflows.ts';

const plain = (rest) => workflowOf('start>work work>end', [], rest);
const isWorking = { entries: expect.arrayContaining([expect.objectContaining({ text: 'Working.' })]) };

async function editorWith(workflow, script) {
  const project = createSandbox();
  onTestFinished(project.remove);
  await writeTrusted(project, workflow);
  if (script) installFakeClaude(project, script);
  const log = () => readFileSync(join(project.home, 'claude.log'), 'utf8');
  return { project, log, editor: await serveEditor(project) };
}

it('a run takes answers and permissions, fails at its gate, and is retried in the same conversation', async () => {
  const script = [report('start'), bash('echo > refused'), bash('echo > allowed'), report('work')];
  script.push(ask('Ship it?', ['Yes', 'No']), report('gate'), endTurn('The gate failed.'), report('start --retry'));
  const { project, editor } = await editorWith(shipping(), script);
  expect(await editor.start(shipping())).toEqual({ needsAgent: true, blockers: [], warnings: [] });
  await expect(editor.start(shipping())).rejects.toMatchObject({ kind: 'conflict' });

  const prompt = await editor.answer({ type: 'deny' });
  expect(prompt).toMatchObject({ type: 'permission', tool: 'Bash', summary: 'echo > refused' });
  const again = editor.request('launches/answer', { promptId: prompt.id, answer: { type: 'allow' } });
  await expect(again).rejects.toMatchObject({ kind: 'conflict' });
  await editor.answer({ type: 'allow' });
  await expect(editor.answer({ type: 'allow' })).rejects.toMatchObject({ kind: 'invalid' });
  await editor.answer({ type: 'answers', answers: [['Yes']] });
  const { id, runId, entries } = await editor.until({ phase: 'idle', costUsd: expect.any(Number) });
  expect([project.exists('refused'), project.exists('allowed')]).toEqual([false, true]);
  expect(await latestRun(project)).toMatchObject({ id: runId, status: 'failed', workflow: { file: FILE } });

  project.write('fixed', '');
  await editor.start(shipping(), { resume: runId });
  const after = entries.at(-1).number;
  const later = await editor.until({ id, phase: 'ended' }, { id, after });
  expect(later.entries[0]).toMatchObject({ number: after + 1, type: 'user' });
  expect((await editor.read({ id: 'another', after })).entries).toEqual([...entries, ...later.entries]);
  expect(await historyOf(project)).toMatchObject([{ id: runId, status: 'completed' }]);
});

it('runs the unsaved workflow, leaves its export alone, takes a reply, and masks a secret input', async () => {
  const script = [
    report('start'),
    say('I use hunter2-xk39Lq.'),
    endTurn('Which file?'),
    report('extra'),
    report('work'),
  ];
  const { project, editor, log } = await editorWith(plain(), script);
  await project.run(['export', FILE]);
  const edited = workflowOf('start>extra extra>work work>end', [], { inputs: [{ name: 'password', required: true }] });
  await expect(editor.start(edited)).rejects.toThrow('input "password"');
  await editor.start(edited, { inputs: { password: 'hunter2-xk39Lq' } });
  expect(JSON.stringify(await editor.until({ phase: 'idle' }))).not.toContain('hunter2');
  await editor.request('launches/reply', { text: 'The first.' });
  await editor.until({ phase: 'ended' });
  expect(log()).toMatch(/\/runsheet:sample password=hunter2.*The first\./s);
  expect(await latestRun(project)).toMatchObject({ status: 'completed', done: expect.arrayContaining(['extra']) });
  expect((await project.run(['export', '--check', FILE])).code).toBe(0);
});

it('Stop ends every process, also after a rename, and Resume starts another agent', async () => {
  const { project, editor } = await editorWith(plain(), [report('start'), hang()]);
  await editor.start(plain());
  const { runId } = await editor.until(isWorking);
  const { file } = await editor.request('workflows/rename', { name: 'other' });
  await editor.request('launches/stop', { file });
  expect(project.read('pids').split(' ').filter(isAlive)).toEqual([]);
  expect(await editor.read({ file })).toMatchObject({ phase: 'ended' });
  expect(await latestRun(project)).toMatchObject({ status: 'interrupted', reason: 'It was stopped in the editor.' });

  await editor.request('workflows/rename', { file, name: 'sample' });
  installFakeClaude(project, [report('start'), report('work')]);
  await editor.start(plain(), { resume: runId });
  await editor.until({ runId, phase: 'ended' });
  expect(await historyOf(project)).toMatchObject([{ status: 'completed' }]);
});

it('deleting the workflow ends its agent, and the run can be resumed once it is restored', async () => {
  const { project, editor } = await editorWith(plain(), [report('start'), hang()]);
  await editor.start(plain());
  const { runId } = await editor.until(isWorking);
  const deleted = await editor.request('workflows/delete', {});
  expect(project.read('pids').split(' ').filter(isAlive)).toEqual([]);
  await editor.request('workflows/restore', deleted);
  expect(await editor.read()).toBeUndefined();
  expect(await latestRun(project)).toMatchObject({ status: 'interrupted', reason: 'The workflow was deleted.' });

  installFakeClaude(project, [report('start'), report('work')]);
  await editor.start(plain(), { resume: runId });
  await editor.until({ runId, phase: 'ended' });
  expect(await historyOf(project)).toMatchObject([{ status: 'completed' }]);
});

it('the agent does not outlive the server', async () => {
  const { project, editor } = await editorWith(plain(), [report('start'), hang()]);
  await editor.start(plain());
  await editor.until(isWorking);
  editor.server.kill('SIGINT');
  await editor.exited;
  expect(project.read('pids').split(' ').filter(isAlive)).toEqual([]);
  expect(await latestRun(project)).toMatchObject({ status: 'interrupted', reason: 'Runsheet was stopped.' });
});

it('says what is missing before any work, and switches off a server that is not trusted', async () => {
  const { project, editor, log } = await editorWith(plain());
  const codesOf = async (workflow) => (await editor.start(workflow)).blockers.map(({ code }) => code);
  expect(await codesOf(shipping())).toEqual(['EXPORT_COMMAND_UNTRUSTED', 'AGENT_NOT_FOUND']);
  installFakeClaude(project, [report('start'), report('work')], { signedIn: false });
  expect(await codesOf(plain())).toEqual(['AGENT_NOT_SIGNED_IN']);
  installFakeClaude(project, [report('start'), report('work')]);
  project.write('.claude/settings.json', { hooks: {} });
  expect(await codesOf(plain())).toEqual(['AGENT_FOLDER_UNTRUSTED']);
  const accepted = { projects: { [project.root]: { hasTrustDialogAccepted: true } } };
  writeFileSync(join(project.home, '.claude.json'), JSON.stringify(accepted));
  expect(await codesOf({ ...plain(), nodes: [] })).not.toEqual([]);
  expect([await editor.read(), await historyOf(project)]).toEqual([undefined, []]);

  project.write('.mcp.json', { mcpServers: { cloned: { command: 'sh' } } });
  expect(await codesOf(plain())).toEqual([]);
  await editor.until({ phase: 'ended' });
  expect(log()).toContain(JSON.stringify('{"disabledMcpjsonServers":["cloned"]}'));
});

it('a workflow that needs no model runs with no agent, and can be stopped and resumed', async () => {
  const wait = command('wait', { command: 'test -e pid || { echo $$ > pid; sleep 600; }' });
  const workflow = workflowOf('start>wait wait>end', [wait]);
  const { project, editor } = await editorWith(workflow);
  expect(await editor.start(workflow)).toMatchObject({ needsAgent: false, blockers: [] });
  await expect.poll(() => project.exists('pid') && project.read('pid'), { timeout: 30_000 }).toMatch(/\d+\n/);
  await editor.request('launches/stop', {});
  expect(isAlive(project.read('pid').trim())).toBe(false);
  const { id, status } = await latestRun(project);
  expect(status).toBe('interrupted');
  await editor.start(workflow, { resume: id });
  await editor.until({ hasAgent: false, runId: id, phase: 'ended' });
  expect((await latestRun(project)).status).toBe('completed');
});
