// biome-ignore-all lint/suspicious/noTemplateCurlyInString: shells and config files write their variables this way
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mergeWorkflows } from '../../src/changes/merge.ts';
import { exportWorkflow } from '../../src/export/index.ts';
import * as library from '../../src/index.ts';
import { findSecrets } from '../../src/secrets/find.ts';
import { packWorkflow } from '../../src/storage/link.ts';
import { markNotSecret, replaceSecret } from '../../src/workflow/edits/secrets.ts';
import { toolListOf } from '../../src/workflow/mcp/tool-list.ts';
import { printedProblem } from '../../src/workflow/problem.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { hookOn, step, workflowOf } from '../support/workflows.ts';
import { CONTEXTS, noise, TOKENS } from './support.ts';

const TOKEN = TOKENS.github(1);
const valuesIn = (text, options?) => findSecrets(text, options).map(({ value }) => value);
const withStep = (type, data, rest?) => workflowOf('start>a a>end', [step('a', type, data)], rest);
const secretProblems = (workflow) => validateWorkflow(workflow).filter(({ code }) => code.startsWith('SECRET_'));

test.each(Object.keys(TOKENS))('finds the whole of a %s token', (kind) => {
  const token = TOKENS[kind](1);
  expect(valuesIn(`Use "${token}", then stop.`)).toEqual([token]);
});

test.each(Object.keys(CONTEXTS))('finds a password in a %s', (kind) => {
  const password = noise(12);
  expect(valuesIn(`Run ${CONTEXTS[kind](password)} now.`)).toEqual([password]);
});

test.each([
  'password  =  SECRET',
  'password:\tSECRET',
  '**Password:** SECRET',
  '**API_KEY**: SECRET',
  '<password>SECRET</password>',
  'mysql -u root -pSECRET app',
  'git clone https://SECRET@github.com/owner/repo',
])('finds the secret in %s', (text) => {
  expect(valuesIn(text.replace('SECRET', noise(24)))).toEqual([noise(24)]);
});

test.each([
  'mysql -u root -p app, mysql -p"$DB_PASSWORD" and mysql --protocol=tcp, with <token>/v2/items',
  'export GITHUB_TOKEN=$GH_TOKEN API_KEY="${API_KEY}" password={{inputs.password}}',
  'Authorization: Bearer <your-token> or Bearer YOUR_API_KEY, with Basic authentication',
  `API_KEY=your-api-key-here or ${'gh'}p_${'x'.repeat(36)}`,
  'const token = await oauth2Client.getToken(); password: sha256(input), secret: config.oauth2Secret',
  'postgres://postgres:postgres@localhost/app postgres://user:password@host/db mysql://app:${PW}@db',
  'git@github.com:owner/repo.git, npm:left-pad@1.3.0, node:20@sha256:0123, mailto:me@example.org/x',
  'The token is base64-encoded, the password is required, and secret: sha256-hashed.',
  'max_tokens: 4096, token_file=/run/secrets/token1, key: PROJ-12345, auth: oauth2-pkce',
  'The risk-assessment-for-all-2027-releases uses npm_config_registry and hf_hub_download.',
  `commit ${'0123456789abcdef'.repeat(3).slice(0, 40)} and pageToken=${noise(30)}`,
])('finds nothing in %s', (text) => expect(valuesIn(text)).toEqual([]));

const sampleFolders = ['RUNSHEET_CORPUS', 'RUNSHEET_MARKDOWN', 'RUNSHEET_TOOL_LISTS', 'RUNSHEET_NEXUS'].flatMap(
  (name) => process.env[name] ?? [],
);

test.runIf(sampleFolders.length > 0)('raises no alarm on real workflows, skills and tool lists', () => {
  const entries = sampleFolders.flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }));
  const files = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  expect(files.length).toBeGreaterThan(0);
  expect(files.flatMap((file) => valuesIn(readFileSync(file, 'utf8')))).toEqual([]);
});

test('a token in a step stops the export and the link, until it is marked as not secret', async () => {
  const workflow = withStep('prompt', { prompt: `Log in with ${TOKEN}.`, label: `Use ${TOKEN}` });
  const { files, validation } = exportWorkflow(workflow);
  expect(files).toEqual([]);
  expect(validation[0]).toMatchObject({ code: 'SECRET_FOUND', nodeId: 'a', severity: 'error' });
  expect(JSON.stringify(validation.map(printedProblem))).not.toContain(TOKEN.slice(0, 12));
  await expect(packWorkflow(workflow)).rejects.toThrow('looks like a GitHub token');

  const marked = markNotSecret(workflow, TOKEN);
  expect(JSON.stringify(marked.notSecrets)).not.toContain(TOKEN.slice(4, 12));
  expect(exportWorkflow(marked).files[0].text).toContain(TOKEN.slice(4));
  await expect(packWorkflow(marked)).resolves.toContain('#workflow=');
  expect(secretProblems({ ...marked, instructions: TOKENS.github(2) })).toHaveLength(1);
});

test('the default of an input that is called a password is found wherever else it is written', () => {
  const inputs = [{ name: 'db_password', default: 'correct-horse' }];
  const problems = secretProblems(withStep('prompt', { prompt: 'Type correct-horse.' }, { inputs }));
  expect(problems.map(({ nodeId }) => nodeId)).toEqual(['a', undefined]);
});

test.each([
  ['a prompt', 'prompt', { prompt: `Use ${TOKEN}.` }, { prompt: 'Use $GITHUB_TOKEN.' }],
  ['a command', 'shell', { command: `gh-login ${TOKEN}` }, { command: 'gh-login "$GITHUB_TOKEN"' }],
  ['single quotes', 'shell', { command: `echo 'a ${TOKEN}'` }, { command: `echo 'a '"$GITHUB_TOKEN"''` }],
  ['an environment', 'shell', { command: 'ls', env: { A: TOKEN } }, { env: { A: '{{inputs.github_token}}' } }],
])('the offered fix takes a token out of %s, and leaves a valid workflow', (_place, type, before, after) => {
  const workflow = withStep(type, before);
  const fixed = replaceSecret(workflow, secretProblems(workflow)[0]);
  expect(fixed.nodes[1].data).toMatchObject(after);
  expect(validateWorkflow(fixed).filter(({ severity }) => severity === 'error')).toEqual([]);
});

test('a token in a hook is reported on that hook', () => {
  const hook = hookOn('a', 'notify', TOKEN);
  expect(secretProblems(workflowOf('start>a a>end', [], { mcpHooks: [hook] }))).toMatchObject([{ hookId: hook.id }]);
});

test('a pasted tool list loses a default that is a token, and keeps a parameter called default', () => {
  const properties = {
    key: { type: 'string', default: TOKEN },
    default: { type: 'string', description: `As ${TOKEN}` },
  };
  const [tool] = toolListOf([{ name: 'get', inputSchema: { type: 'object', properties } }]).tools;
  expect(tool.inputSchema.properties).toEqual({
    key: { type: 'string' },
    default: { type: 'string', description: 'As ••••' },
  });
});

test('nothing that the library returns for a refused workflow holds its token', () => {
  const workflow = withStep('prompt', { prompt: `Log in with ${TOKEN}.`, label: `Use ${TOKEN}` });
  const returned = JSON.stringify([library.exportWorkflow(workflow), library.validateWorkflow(workflow)]);
  expect(returned).toContain('SECRET_FOUND');
  expect(returned).not.toContain(TOKEN.slice(0, 12));
});

test('two branches that each mark a value as not secret merge without a conflict', () => {
  const base = withStep('prompt', { prompt: `Use ${TOKEN} and ${TOKENS.npm(1)}.` });
  const merge = mergeWorkflows({ base, ours: markNotSecret(base, TOKEN), theirs: markNotSecret(base, TOKENS.npm(1)) });
  expect(merge.conflicts).toEqual([]);
  expect(secretProblems(merge.workflow)).toEqual([]);
});

const withArguments = (parameterValues) =>
  withStep('mcp', { serverId: 'db', toolName: 'open', mode: 'detailed', parameterValues });

test.each([
  ['an argument', (value) => withArguments({ login: { password: value } })],
  ['an environment', (value) => withStep('shell', { command: 'ls', env: { KEY_PASSPHRASE: value } })],
  [
    'a default',
    (value) => withStep('prompt', { prompt: 'Go.' }, { inputs: [{ name: 'db_password', default: value }] }),
  ],
  ['a result', (value) => withStep('prompt', { prompt: 'Go.' }, { results: { client_secret: value } })],
])('a passphrase in %s stops the export, whatever its characters', (_place, workflowWith) => {
  for (const value of ['blue moon rising', 'the blue moon', 'grüneWiese', 'trailing ']) {
    expect(secretProblems(workflowWith(value))).toMatchObject([{ code: 'SECRET_FOUND', params: { value } }]);
    expect(exportWorkflow(workflowWith(value)).files).toEqual([]);
  }
});

test.each([
  ['token', 'the token from step 2'],
  ['password', 'The database password from step 2'],
  ['password', 'word {{inputs.word}}'],
  ['password', '        '],
  ['password_policy', 'at least twelve letters'],
])('an argument %s with the text "%s" is no secret', (name, text) => {
  expect(secretProblems(withArguments({ [name]: text }))).toEqual([]);
});

test('a passphrase may have 10,000 characters, and a much longer text does not break validation', () => {
  expect(secretProblems(withArguments({ secret: 'blue moon '.repeat(1000) }))).toHaveLength(1);
  expect(secretProblems(withArguments({ secret: 'blue moon '.repeat(5000) }))).toEqual([]);
});

test('a token of 100,000 characters is found whole, and can be replaced', () => {
  const long = noise(100_000);
  const workflow = withStep('prompt', { prompt: `Use API_KEY=${long} and ${TOKEN}.` });
  const problems = secretProblems(workflow);
  expect(problems.map(({ params }) => params.value)).toEqual([long, TOKEN]);
  expect(replaceSecret(workflow, problems[0]).nodes[1].data.prompt).toBe(`Use API_KEY=$API_KEY and ${TOKEN}.`);
});

test("a secret that both a call's input and the called workflow show is reported once", () => {
  const inner = withStep('prompt', { prompt: 'Use {{inputs.word}}.' }, { inputs: [{ name: 'word' }] });
  const caller = withStep('workflow', { workflow: 'inner', inputs: { word: TOKEN } });
  expect(validateWorkflow(caller, { inner }).filter(({ code }) => code === 'SECRET_FOUND')).toHaveLength(1);
});
