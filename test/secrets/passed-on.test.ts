import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { withCalledSteps } from '../../src/project/workflows/called.ts';
import { prepareWorkflow } from '../../src/rehearsal/prepare.ts';
import { scenarioOfRun } from '../../src/rehearsal/scenario-from-run.ts';
import { FILE } from '../runs/support.ts';
import { directStep } from '../runs/tool-steps.ts';
import { installFakeClaude, report, say } from '../support/fake-claude.ts';
import { createSandbox, realServer } from '../support/sandbox.ts';
import { step, workflowOf } from '../support/workflows.ts';

// Nothing in this value shows that it is a secret.
const SECRET = 'blue moon';

let project: ReturnType<typeof createSandbox>;
beforeEach(() => {
  project = createSandbox();
});
afterEach(() => project.remove());

const shell = (id, command, env?, rest?) => step(id, 'shell', { command, env, required: true, recheck: false }, rest);
const echo = (id, text, name = 'VALUE') => shell(id, `echo "Got $${name}."`, { [name]: text });
const call = (id, workflow, inputs?) => step(id, 'workflow', { workflow, inputs });
const readFile = (id, rest?) => shell(id, 'read -r line < own.txt; echo "$line"', undefined, rest);

function inRow(nodes, rest?) {
  const ids = ['start', ...nodes.map(({ id }) => id)];
  return workflowOf(ids.map((id, index) => `${id}>${ids[index + 1] ?? 'end'}`).join(' '), nodes, rest);
}

function writeCalled(name, nodes, rest?) {
  project.write(`.runsheet/workflows/${name}.json`, inRow(nodes, { id: name, name, ...rest }));
}

function storedText() {
  const entries = readdirSync(join(project.root, '.runsheet/runs'), { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile());
  return files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8')).join('\n');
}

/** Runs the workflow, checks that no output has the secret, and returns the run. */
async function runWithoutLeak(workflow, ...args) {
  project.write(FILE, workflow);
  await project.run(['trust', FILE]);
  const { stdout, stderr } = await project.run(['run', '--headless', '--json', ...args, FILE]);
  expect(stdout, stderr).toContain('••••');
  expect(stdout + stderr + storedText()).not.toContain(SECRET);
  return JSON.parse(stdout)[0];
}

const LOGIN = { inputs: [{ name: 'login' }] };
const PASSWORD = { inputs: [{ name: 'db_password' }] };

it('an input that is passed to a secret input is masked, through nested calls and in a saved scenario', async () => {
  writeCalled('inner', [echo('use', '{{inputs.db_password}}')], PASSWORD);
  writeCalled('middle', [call('in', 'inner', { db_password: '{{inputs.word}}' })], { inputs: [{ name: 'word' }] });
  const nodes = [echo('early', '{{inputs.login}} {{inputs.host}}'), call('db', 'middle', { word: '{{inputs.login}}' })];
  const workflow = inRow(nodes, { inputs: [{ name: 'login' }, { name: 'host' }] });
  const run = await runWithoutLeak(workflow, '--input', `login=${SECRET}`, '--input', 'host=localhost');
  expect(run).toMatchObject({ status: 'completed', inputs: { login: '••••', host: 'localhost' } });
  expect(run.steps.flatMap(({ output }) => output ?? [])).toEqual(['Got •••• localhost.', 'Got ••••.']);

  const prepared = prepareWorkflow(withCalledSteps(project.root, workflow));
  const scenario = JSON.stringify(scenarioOfRun(prepared, run, 'saved'));
  expect(scenario).toContain('Got •••• localhost.');
  expect(scenario).not.toContain(SECRET);
});

it.each([
  ['a called workflow', [readFile('get'), call('db', 'inner', { db_password: '{{steps.get}}' })]],
  ['a command', [readFile('get'), echo('use', '{{steps.get}}', 'DB_PASSWORD')]],
  ['a command, by way of a called workflow', [call('get', 'source'), echo('use', '{{steps.get.word}}', 'DB_PASSWORD')]],
])('a result that is passed as a secret to %s is masked from the start', async (_, nodes) => {
  project.write('own.txt', `${SECRET}\n`);
  writeCalled('inner', [echo('use', '{{inputs.db_password}}')], PASSWORD);
  writeCalled('source', [readFile('read')], { results: { word: '{{steps.read}}' } });
  const run = await runWithoutLeak(inRow(nodes));
  expect(run.status).toBe('completed');
  expect(run.steps.map(({ output }) => output)).toContain('Got ••••.');
});

it('only the field of an item that is passed as a secret is masked', async () => {
  project.write('own.txt', `${JSON.stringify({ hosts: [{ name: 'alpha', word: SECRET }] })}\n`);
  const nodes = [
    readFile('get', { outputs: [{ name: 'hosts', type: 'list' }] }),
    step('each', 'forEach', { items: '{{steps.get.hosts}}' }),
    echo('use', '{{steps.each.item.word}}', 'DB_PASSWORD'),
  ];
  const run = await runWithoutLeak(workflowOf('start>get get>each each.each>use use>each each.done>end', nodes));
  expect(run.steps[1].output).toBe('{"hosts":[{"name":"alpha","word":"••••"}]}');
});

it('a password of several words in a result is masked, also where a later step repeats it', async () => {
  project.write('own.txt', `${JSON.stringify({ hosts: [{ name: 'alpha', password: SECRET }] })}\n`);
  const run = await runWithoutLeak(inRow([readFile('get'), shell('again', 'echo "Got blue $W."', { W: 'moon' })]));
  expect(run.steps.flatMap(({ output }) => output ?? [])).toEqual([
    '{"hosts":[{"name":"alpha","password":"••••"}]}',
    'Got ••••.',
  ]);
});

it("a field is masked if it has a secret's name in the tool's result", async () => {
  project.write('own.txt', JSON.stringify({ session: { access_token: SECRET, user: 'alpha' } }));
  project.write('.mcp.json', { mcpServers: { files: realServer('filesystem', project.root) } });
  await project.run(['trust', 'files']);
  const outputs = [
    { name: 'word', type: 'string', path: ['session', 'access_token'] },
    { name: 'user', type: 'string', path: ['session', 'user'] },
  ];
  const get = directStep('get', 'files read_text_file', { path: join(project.root, 'own.txt') }, { outputs });
  const run = await runWithoutLeak(inRow([get, echo('use', '{{steps.get.user}} {{steps.get.word}}')]));
  expect(run.steps[2].output).toBe('Got alpha ••••.');
});

it('a secret that a command prints before it fails the run is masked', async () => {
  project.write('own.txt', `${SECRET}\n`);
  const get = shell('get', 'read -r line < own.txt; echo "$line"; echo "Expired." >&2; exit 1');
  const run = await runWithoutLeak(inRow([get, echo('use', '{{steps.get}}', 'DB_PASSWORD')]));
  expect(run.steps[1].output).toBe('••••\nExpired.');
});

it("an input that an agent's tool call takes as a secret is masked, also in the conversation", async () => {
  const data = { serverId: 'db', toolName: 'open', parameterValues: { auth: { password: '{{inputs.login}}' } } };
  project.write('.mcp.json', { mcpServers: { db: { command: 'true' } } });
  await project.run(['trust', 'db']);
  const workflow = inRow([step('a'), step('open', 'mcp', { ...data, mode: 'detailed' })], LOGIN);
  installFakeClaude(project, [report('start'), say(`I have ${SECRET}.`), report(`a --output 'It is ${SECRET}.'`)]);
  const run = await runWithoutLeak(workflow, '--input', `login=${SECRET}`);
  expect(run.steps[1].output).toBe('It is ••••.');
});

it('what was recorded before a value was known to be a secret is masked then, in the logs too', async () => {
  project.write('own.txt', `${SECRET}\n`);
  const noisy = shell('noisy', 'read -r line < own.txt; printf "%s %3000s\\n" "$line" "$line"; exit 1');
  const nodes = [{ ...noisy, data: { ...noisy.data, required: false } }, echo('use', '{{steps.ask}}', 'DB_PASSWORD')];
  project.write(FILE, workflowOf('start>noisy noisy>end noisy.failure>ask ask>use use>end', nodes));
  await project.run(['trust', FILE]);
  await project.run(['export', FILE]);
  await project.run(['step', 'sample.one', 'start']);
  expect(storedText().split(SECRET)).toHaveLength(6);

  await project.run(['step', 'sample.one', 'ask', '--output', SECRET]);
  expect(storedText()).toContain('Got ••••.');
  expect(storedText()).not.toContain(SECRET);
});

it.each([
  ['a JSON list', JSON.stringify([SECRET, 'red sun'])],
  ['lines', `${SECRET}\nred sun`],
])('each item of a secret input is masked, if it is given as %s', async (_, list) => {
  const nodes = [step('each', 'forEach', { items: '{{inputs.passwords}}' }), echo('use', '{{steps.each.item}}')];
  const inputs = [{ name: 'passwords' }];
  const workflow = workflowOf('start>each each.each>use use>each each.done>end', nodes, { inputs });
  const run = await runWithoutLeak(workflow, '--input', `passwords=${list}`);
  expect(run.steps.filter(({ nodeId }) => nodeId === 'use').map(({ output }) => output)).toEqual([
    'Got ••••.',
    'Got ••••.',
  ]);
});

it.each([
  'postgres://app:{{inputs.login}}@{{inputs.host}}/app',
  '--host {{inputs.host}} --password {{inputs.login}}',
  'Bearer {{inputs.login}} {{inputs.host}}',
])('an input is masked if the text around it marks it as a secret: %s', async (text) => {
  const workflow = inRow([echo('use', text)], { inputs: [{ name: 'login' }, { name: 'host' }] });
  const run = await runWithoutLeak(workflow, '--input', `login=${SECRET}`, '--input', 'host=localhost');
  expect(run.inputs).toEqual({ login: '••••', host: 'localhost' });
});

it('a secret that a tool takes as a number is masked, and an error still names a secret variable', async () => {
  project.write('.mcp.json', { mcpServers: { everything: realServer('everything') } });
  await project.run(['trust', 'everything']);
  const sum = (id, input) => directStep(id, 'everything get-sum', { a: `{{inputs.${input}:number}}`, b: 12345 });
  const inputs = [{ name: 'secret_pin' }, { name: 'db_password' }];
  const workflow = inRow([sum('first', 'secret_pin'), sum('second', 'db_password')], { inputs });
  const run = await runWithoutLeak(workflow, '--input', 'secret_pin=48151623', '--input', `db_password=${SECRET}`);
  expect(run.steps[1].call.parameters).toEqual({ a: '••••', b: 12345 });
  expect(run.steps[2].reason).toContain('{{inputs.db_password:number}} must be a number, but is "••••"');
});

it("a value that a workflow returns under a secret's name is masked, also when nothing calls it", async () => {
  project.write('own.txt', `${SECRET}\n`);
  const results = { api_token: '{{steps.get}}', host: '{{steps.host}}' };
  const run = await runWithoutLeak(inRow([readFile('get'), shell('host', 'echo localhost')], { results }));
  expect(run.steps.flatMap(({ output }) => output ?? [])).toEqual(['••••', 'localhost']);
});

it("a fixed word that a called workflow returns under a secret's name is masked where a step repeats it", async () => {
  writeCalled('inner', [shell('idle', 'true')], { results: { api_token: 'swordfish', host: 'localhost' } });
  const run = await runWithoutLeak(
    inRow([call('get', 'inner'), echo('use', '{{steps.get.api_token}} {{steps.get.host}}')]),
  );
  expect(run.steps.at(-1).output).toBe('Got •••• localhost.');
});

it("a step's name masks a result of one word, and leaves a sentence readable", async () => {
  const nodes = [
    shell('db_password', 'echo swordfish'),
    shell('reset_password', 'echo Sent the mail.'),
    shell('check_password_policy', 'echo All rules hold.'),
  ];
  const run = await runWithoutLeak(inRow(nodes));
  expect(run.steps.flatMap(({ output }) => output ?? [])).toEqual(['••••', 'Sent the mail.', 'All rules hold.']);
});
