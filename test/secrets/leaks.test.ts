// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config files write their variables this way
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { entryLines, progressReader, summaryLines } from '../../src/cli/run-progress.ts';
import { ALL_TARGETS } from '../../src/export/targets.ts';
import { editableEntry } from '../../src/mcp/project-file.ts';
import { compileContext, saveContext } from '../../src/operations/context.ts';
import { compileExport, reviewExport } from '../../src/operations/export.ts';
import { importSkill, importWorkflow } from '../../src/operations/import.ts';
import { checkRun, launcherOf, planOf } from '../../src/operations/run-checks.ts';
import { saveScenarios } from '../../src/operations/scenarios.ts';
import { findProjectSecrets } from '../../src/operations/secrets.ts';
import { addServer, updateServer } from '../../src/operations/servers.ts';
import { trustTargets } from '../../src/operations/trust.ts';
import { validateInProject } from '../../src/operations/validate.ts';
import {
  createDocument,
  duplicateWorkflow,
  openDocument,
  renameWorkflow,
  saveDocument,
} from '../../src/operations/workflows.ts';
import { readScenarioFile } from '../../src/project/scenarios.ts';
import { prepareWorkflow } from '../../src/rehearsal/prepare.ts';
import { scenarioOfRun } from '../../src/rehearsal/scenario-from-run.ts';
import { readHistory } from '../../src/runs/history.ts';
import { Conversation } from '../../src/runs/launch/conversation.ts';
import { redactorFor } from '../../src/runs/redact.ts';
import { reportStep } from '../../src/runs/step.ts';
import { summarize } from '../../src/runs/summary.ts';
import { runWithoutAgent } from '../../src/runs/without-agent.ts';
import { packWorkflow, unpackLink } from '../../src/storage/link.ts';
import { markNotSecret } from '../../src/workflow/edits/secrets.ts';
import { UserError } from '../../src/workflow/errors.ts';
import { toName } from '../../src/workflow/names.ts';
import { secretOf } from '../../src/workflow/secrets.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { PATIENCE, useProject } from '../mcp/support/project.ts';
import { connectAgent } from '../support/agent.ts';
import { realServer } from '../support/sandbox.ts';
import { hookOn, step, workflowOf } from '../support/workflows.ts';
import { CONTEXTS, noise, TOKENS } from './support.ts';

const project = useProject();
const TOKEN = TOKENS.github(1);
const FILE = '.runsheet/workflows/sample.json';

const plain = (rest?) => workflowOf('start>a a>end', [], rest);
const withStep = (type, data, rest?) => workflowOf('start>a a>end', [step('a', type, data)], rest);
const withOnlyIf = (onlyIf) =>
  workflowOf('start>a a>end', [step('a', 'prompt', {}, { onlyIf })], { inputs: [{ name: 'topic' }] });
const mcpStep = (rest) =>
  withStep('mcp', { serverId: 'weather', toolName: 'get', annotations: { readOnlyHint: true }, ...rest });
const configure = (env) => project.writeHome('.claude.json', { mcpServers: { weather: { command: 'node', env } } });

/** The paths and the text of all the project's files, whether or not git would ignore them. */
function projectText(except?) {
  const files = readdirSync(project.root, { recursive: true, withFileTypes: true }).filter((one) => one.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  return paths
    .map((path) => (except && path.endsWith(except) ? '' : `${path}\n${readFileSync(path, 'utf8')}`))
    .join('\n');
}

async function exportAs(target, workflow, file = FILE) {
  const request = { workflow, file, target, plugin: { name: 'tools', folder: 'plugins/tools' } };
  const { fingerprint } = await reviewExport(project.root, request);
  return reviewExport(project.root, { ...request, reviewed: fingerprint });
}

/** The message of a refusal is an output too. */
const outputOf = (work) =>
  work.then(
    () => '',
    (error) => {
      if (error instanceof UserError) return error.message;
      throw error;
    },
  );

/** Hands a workflow to all that writes it for git or for other people, and returns what was said or sent. */
async function publish(workflow, file) {
  const said = validateInProject(project.root, workflow).map(({ message }) => message);
  for (const target of ALL_TARGETS.filter((name) => name !== 'claude-user')) {
    said.push(await outputOf(exportAs(target, workflow, file)));
  }
  const updateContext = async () => saveContext(project.root, compileContext(project.root, [], { workflow, file }));
  said.push(await outputOf(updateContext()));
  const known = findProjectSecrets(project.root, workflow).map(secretOf);
  const link = packWorkflow(workflow, known).then(async (text) => said.push(await (await unpackLink(text)).text()));
  said.push(await outputOf(link));
  return said;
}

const typedInto = (build) => async (text) => {
  const created = await createDocument(project.root, plain());
  const workflow = build(text);
  const request = { file: created.file, workflow, baseRevision: created.revision, rename: true };
  const { file } = await saveDocument(project.root, request);
  const reopened = openDocument(project.root, file).workflow;
  expect(reopened, 'nothing that was typed is lost').toMatchObject(workflow);
  await duplicateWorkflow(project.root, file);
  return publish(reopened, file);
};

const subFlowWith = (text) => {
  const { nodes, connections } = withStep('prompt', { prompt: text });
  return withStep(
    'subAgentFlow',
    { subAgentFlowId: 's' },
    { subAgentFlows: [{ id: 's', name: 's', nodes, connections }] },
  );
};

async function runWith(inputs, output) {
  const workflow = workflowOf('start>a a>b b>end', [], {
    tracking: true,
    inputs: [{ name: 'note' }, { name: 'db_password' }],
  });
  project.write(FILE, workflow);
  await exportAs('claude-skill', workflow);
  const report = (node, typed) =>
    reportStep(project.root, 'sample.one', { node, input: [], pass: [], fail: [], ...typed });
  await report('start', { input: inputs });
  await report('a', { output });
  await report('b', { failed: true, reason: output });
  const [run] = readHistory(project.root);
  expect(run.status).toBe('failed');
  return run;
}

/** Each place where text enters. It puts `text` there, and returns what was said or sent. */
const PLACES = {
  prompt: typedInto((prompt) => withStep('prompt', { prompt })),
  title: typedInto((label) => withStep('prompt', { label })),
  command: typedInto((command) => withStep('shell', { command })),
  environment: typedInto((text) => withStep('shell', { command: 'ls', env: { VALUE: text } })),
  parameter: typedInto((text) => mcpStep({ parameterValues: { query: [{ text }] } })),
  parameterKey: typedInto((text) => mcpStep({ parameterValues: { query: { [text]: 1 } } })),
  toolDescription: typedInto((toolDescription) => mcpStep({ toolDescription })),
  hook: typedInto((text) => plain({ mcpHooks: [hookOn('a', 'notify', text)] })),
  subFlow: typedInto(subFlowWith),
  description: typedInto((description) => plain({ description })),
  instructions: typedInto((instructions) => plain({ instructions })),
  inputDefault: typedInto((text) => plain({ inputs: [{ name: 'topic', default: text }] })),
  frontmatter: typedInto((text) => plain({ slashCommandOptions: { frontmatter: { metadata: { text } } } })),
  results: typedInto((text) => plain({ results: { verdict: text } })),
  callInput(text) {
    project.write('.runsheet/workflows/block.json', plain({ id: 'block', name: 'block', inputs: [{ name: 'topic' }] }));
    return typedInto((topic) => withStep('workflow', { workflow: 'block', inputs: { topic } }))(text);
  },
  onlyIfCondition: typedInto((condition) => withOnlyIf({ condition })),
  onlyIfRule: typedInto((to) => withOnlyIf({ rule: { all: [{ value: '{{inputs.topic}}', is: 'contains', to }] } })),
  async calledWorkflow(text) {
    await createDocument(project.root, plain({ id: 'block', name: 'block', results: { verdict: text } }));
    const { workflow, file } = await createDocument(project.root, withStep('workflow', { workflow: 'block' }));
    return publish(workflow, file);
  },
  async runWithoutAgent(label) {
    const workflow = withStep('shell', { label, command: 'true', required: true, recheck: false });
    const { blockers } = await checkRun(project.root, { workflow, file: FILE }, await launcherOf(), 'editor');
    expect(blockers.map(({ code }) => code)).toContain('SECRET_FOUND');
    return blockers.map(({ message }) => message);
  },
  async runInputs(text) {
    const onlyIf = { rule: { value: '{{inputs.note}}', is: 'contains', to: 'never there' } };
    const data = { command: 'printf %s "$NOTE"', env: { NOTE: '{{inputs.note}}' }, required: true, recheck: false };
    const nodes = [step('a', 'shell', data), step('b', 'shell', data, { onlyIf })];
    const workflow = workflowOf('start>a a>b b>end', nodes, { inputs: [{ name: 'note' }] });
    const plan = planOf(project.root, workflow);
    project.write(FILE, workflow);
    trustTargets(project.root, [join(project.root, FILE)], () => {});
    const readProgress = progressReader();
    const said = [];
    const start = { workflow, file: FILE, inputs: new Map([['note', text]]) };
    const run = await runWithoutAgent(project.root, plan, start, (record) => said.push(...readProgress(record)));
    expect(run.status).toBe('completed');
    return [...said, ...summaryLines(run, undefined), JSON.stringify(summarize([{ record: run }]))];
  },
  conversation(text) {
    const conversation = new Conversation(redactorFor(project.root));
    conversation.addReply(text);
    conversation.addEvent({ type: 'text', text });
    conversation.addEvent({ type: 'call', callId: 'one', tool: 'Bash', input: { command: text } });
    conversation.addEvent({ type: 'result', callId: 'one', text });
    conversation.addEvent({ type: 'notice', text });
    const entries = conversation.entriesAfter(0);
    return [JSON.stringify(entries), ...entries.flatMap(entryLines)];
  },
  optionLabel: typedInto((label) =>
    withStep('askUserQuestion', { questionText: 'Which?', options: [{ id: 'output', label, description: '' }] }),
  ),
  branchLabel: typedInto((label) => withStep('switch', { branches: [{ id: 'output', label, condition: 'Always' }] })),
  unknownField: typedInto((text) => plain({ notes: text })),
  async attachment(text) {
    project.write('own/notes.txt', text);
    const attachments = [{ name: 'notes', path: 'own/notes.txt' }];
    const { workflow, file } = await createDocument(project.root, plain({ attachments }));
    return publish(workflow, file);
  },
  async newName(text) {
    const { file } = await createDocument(project.root, plain());
    return [await outputOf(renameWorkflow(project.root, file, text))];
  },
  async duplicatedOriginal(text) {
    project.write('.vscode/workflows/old.json', plain({ instructions: text }));
    await duplicateWorkflow(project.root, '.vscode/workflows/old.json');
    rmSync(join(project.root, '.vscode'), { recursive: true });
    return [];
  },
  async importedFile(text) {
    const { file } = await importWorkflow(project.root, Buffer.from(JSON.stringify(plain({ instructions: text }))));
    return publish(openDocument(project.root, file).workflow, file);
  },
  async importedSkill(text) {
    const skill = `---\nname: sample\ndescription: A sample\n---\n\n${text}\n\nRead scripts/token.json first.\n`;
    const others = new Map([['sample/scripts/token.json', Buffer.from(text)]]);
    const { file } = await importWorkflow(project.root, Buffer.from(skill), 'sample/SKILL.md', others);
    return publish(openDocument(project.root, file).workflow, file);
  },
  async scenario(text) {
    project.write(FILE, plain());
    const scenarios = `scenarios:\n  - name: one\n    steps:\n      a:\n        - output: ${JSON.stringify(text)}\n`;
    const baseRevision = readScenarioFile(project.root, FILE).revision;
    const said = await outputOf(saveScenarios(project.root, { file: FILE, text: scenarios, baseRevision }));
    expect(said).toContain('looks like');
    return [said];
  },
  async serverArgument(text) {
    await addServer(project.root, { name: 'db', entry: { command: 'node', args: ['db.js', text] } });
    return [JSON.stringify(project.hub.list())];
  },
  async serverHeader(text) {
    const entry = { type: 'http', url: 'https://db.test/mcp', headers: { 'X-Note': text } };
    await addServer(project.root, { name: 'db', entry });
    return [JSON.stringify(project.hub.list())];
  },
  run: async (text) => [JSON.stringify(await runWith([`note=${text}`], text))],
};

/** Each gives a text, and the secret in it. */
const SOURCES = [
  ...Object.values(TOKENS).map((make) => (seed) => [make(seed), make(seed)]),
  ...Object.values(CONTEXTS).map((wrap) => (seed) => [wrap(noise(14, seed)), noise(14, seed)]),
  (seed) => {
    configure({ WEATHER_API_KEY: noise(14, seed) });
    return [noise(14, seed), noise(14, seed)];
  },
];

it.each(Object.keys(PLACES))('a secret that is planted in %s is in no output', async (place) => {
  const planted = fc.record({
    source: fc.constantFrom(...SOURCES),
    seed: fc.integer({ min: 1, max: 1e9 }),
    around: fc.constantFrom(['', ''], ['Use ', ' now.'], ['First line\n', '\nLast line'], ['使う `', '` 。']),
  });
  const isContained = fc.asyncProperty(planted, async ({ source, seed, around: [before, after] }) => {
    for (const name of readdirSync(project.root)) rmSync(join(project.root, name), { recursive: true });
    rmSync(project.env.RUNSHEET_HOME, { recursive: true, force: true });
    const [text, secret] = source(seed);
    const said = await PLACES[place](before + text + after);
    // Letters and digits survive every escape, and a file name has them in small letters.
    const outputs = [...said, projectText('own/notes.txt')].join('\n').toLowerCase();
    for (const part of secret.match(/[A-Za-z\d]{14,}/g)) {
      const pieces = [part.slice(4, 14), part.slice(-10)].map((piece) => piece.toLowerCase());
      const leaks = outputs.split('\n').filter((line) => pieces.some((piece) => line.includes(piece)));
      expect(leaks, place).toEqual([]);
    }
  });
  await fc.assert(isContained, { seed: Object.keys(PLACES).indexOf(place), numRuns: 5, endOnFailure: true });
});

it.each(['SwordFishTaco', 'Tr0ub4dor&Horse!', noise(14)])(
  'the password %s reaches no name from a title',
  async (key) => {
    configure({ DB_PASSWORD: key });
    const name = toName(key.toLowerCase(), '');
    const skill = `---\nname: sample\ndescription: A sample\n---\n\n## 1. ${key}\n\nOne.\n\n## 2. Ship\n\nTwo.\n`;
    const opened = await importWorkflow(project.root, Buffer.from(skill), 'sample/SKILL.md');
    expect(opened.workflow.nodes.map(({ id }) => id)).toEqual(['start', 'prompt', 'ship', 'end']);

    // The editor names a step before the server has said that its title holds a secret.
    const nodes = [step('a', 'prompt', {}, { name }), step('b', 'prompt', { prompt: `Read {{steps.${name}}}` })];
    const named = workflowOf('start>a a>b b>end', nodes);
    const { file } = await createDocument(project.root, named);
    expect(openDocument(project.root, file).workflow.nodes).toEqual(named.nodes);
    await expect(exportAs('claude-skill', named, file)).rejects.toThrow('SECRET_FOUND');
    expect(projectText().toLowerCase()).not.toContain(name);
  },
);

it('an ordinary word is no secret because a config has it in capitals', () => {
  configure({ DB_PASSWORD: 'PRODUCTION' });
  expect(findProjectSecrets(project.root, withStep('prompt', { prompt: 'Deploy to production.' }))).toEqual([]);
});

it('a value of a config stops a run with no agent, and no other problem quotes it from a title', async () => {
  const label = noise(14);
  configure({ WEATHER_API_KEY: label });
  const unfinished = withStep('prompt', { label, prompt: '' });
  const { validation } = await compileExport(project.root, {
    workflow: unfinished,
    file: FILE,
    target: 'claude-skill',
  });
  const messages = [...validation, ...validateInProject(project.root, unfinished)].map(({ message }) => message);
  expect(messages).toHaveLength(4);
  expect([...messages, ...(await PLACES.runWithoutAgent(label))].join('\n')).not.toContain(label);
});

it('an attached file without a secret is exported', async () => {
  expect((await PLACES.attachment('ordinary words')).join('\n')).toContain('own/notes.txt');
  expect(projectText('own/notes.txt')).toContain('ordinary words');
});

it('a typed token stays on its computer, and is written once it is marked as not secret', async () => {
  const typed = withStep('prompt', { prompt: `Use ${TOKEN}.` });
  const { file, revision } = await createDocument(project.root, typed);
  expect(project.readJson(file).nodes[1].data.prompt).toMatch(/^Use runsheet-withheld-\w+\.$/);
  const again = await saveDocument(project.root, { file, workflow: typed, baseRevision: revision });
  expect(again.revision).toBe(revision);

  vi.stubEnv('RUNSHEET_HOME', join(project.home, 'teammate'));
  const [problem] = validateInProject(project.root, openDocument(project.root, file).workflow);
  expect(problem).toMatchObject({ code: 'SECRET_WITHHELD', nodeId: 'a' });

  vi.stubEnv('RUNSHEET_HOME', project.env.RUNSHEET_HOME);
  await saveDocument(project.root, { file, workflow: markNotSecret(typed, TOKEN), baseRevision: revision });
  expect(project.read(file)).toContain(TOKEN);
});

it('what an agent writes is kept out of the file too, and the agent is told', async () => {
  project.write(FILE, plain());
  const agent = await connectAgent(project);
  const { problems } = await agent.edit(FILE, { op: 'change', step: 'a', data: { prompt: `Use ${TOKEN}.` } });
  await agent.call('create_workflow', { name: 'other', description: TOKEN });
  await expect(agent.call('export_workflow', { file: FILE })).rejects.toThrow();
  await agent.client.close();
  expect(problems).toMatchObject([{ code: 'SECRET_FOUND', step: 'a' }]);
  expect(projectText()).not.toContain(TOKEN);
  expect(openDocument(project.root, FILE).workflow.nodes[1].data.prompt).toBe(`Use ${TOKEN}.`);
});

it('a key that a server repeats as a default reaches no form, and its enum values are left alone', async () => {
  const [key, plan] = [noise(14), 'premium-plan'];
  const properties = {
    apiKey: { type: 'string', default: key, description: `Default: ${key}` },
    plan: { enum: ['free', plan], default: plan },
    options: { type: 'object', default: { key }, examples: [{ key }] },
  };
  project.write('tools.json', [{ name: 'get', inputSchema: { type: 'object', properties } }]);
  const args = [join(import.meta.dirname, '../mcp/support/mirror-server.mjs'), join(project.root, 'tools.json')];
  project.define({ weather: { command: process.execPath, args, env: { WEATHER_API_KEY: key, TOKEN_PLAN: plan } } });
  const [{ inputSchema }] = (await project.hub.tools('weather', PATIENCE)).tools;
  expect(inputSchema.properties).toEqual({
    apiKey: { type: 'string', description: 'Default: ••••' },
    plan: properties.plan,
    options: { type: 'object' },
  });
  const errorsOf = (schema) =>
    validateInProject(project.root, mcpStep({ inputSchema: schema, parameterValues: { plan } })).map(
      ({ code }) => code,
    );
  expect(errorsOf(inputSchema)).toEqual([]);
  expect(errorsOf({ type: 'object', properties })).toContain('SECRET_FOUND');
});

it('a skill with an ignored .env and a token file becomes a plugin only without both', async () => {
  const skill = '.claude/skills/deploy';
  execFileSync('git', ['init', '-q'], { cwd: project.root });
  project.write('.gitignore', '.env\n');
  project.write(`${skill}/SKILL.md`, '---\nname: deploy\ndescription: Deploys\n---\n\nRead `.env`, then deploy.\n');
  project.write(`${skill}/.env`, 'REGION=only-in-env\n');
  project.write(`${skill}/scripts/token.json`, { access_token: noise(20) });
  const { workflow, file } = await importSkill(project.root, `${skill}/SKILL.md`);
  await expect(exportAs('claude-plugin', workflow, file)).rejects.toThrow('SECRET_IN_ATTACHMENT');
  expect(projectText(`${skill}/scripts/token.json`)).not.toContain(noise(20));

  project.write(`${skill}/scripts/token.json`, { access_token: '<your-token>' });
  expect((await exportAs('claude-plugin', workflow, file)).written).toBe(true);
  expect(projectText(`${skill}/.env`)).not.toContain('only-in-env');
});

it('a secret input is masked wherever the run repeats it', async () => {
  const run = await runWith(['note=It is blue moon', 'db_password=blue moon'], 'Connected with blue moon.');
  expect(run.steps[1].output).toBe('Connected with ••••.');
  expect(projectText()).not.toContain('blue moon');
  const scenario = JSON.stringify(scenarioOfRun(prepareWorkflow(project.readJson(FILE)), run, 'saved'));
  expect(scenario).toContain('Connected with ••••.');
  expect(scenario).not.toContain('blue moon');
});

it.each([
  ['root:swordfish@tcp(db)/app', 'root:••••@tcp(db)/app'],
  ['--dsn=root:sword:fish@unix(/tmp/db)/app', '--dsn=••••'],
  ['root:swordfish@db:3306/app', 'root:••••@db:3306/app'],
  ['jdbc:oracle:thin:app/swordfish@db', 'jdbc:oracle:thin:app/••••@db'],
  ['github:owner/server@main', 'github:owner/server@main'],
])('a card shows %s as %s', (argument, shown) => {
  project.define({ db: { command: 'npx', args: [argument] } });
  expect(project.info('db').command).toBe(`npx ${shown}`);
});

it('a token in a new server becomes a variable, and the server still gets it, also after an edit', async () => {
  const entry = { ...realServer('everything'), env: { SERVICE_TOKEN: TOKEN, STAGE: 'production' } };
  expect(await addServer(project.root, { name: 'all', entry, trust: true })).toEqual(['SERVICE_TOKEN']);
  const { entry: shown, revision } = editableEntry(project.root, 'all');
  expect(shown.env).toEqual({ SERVICE_TOKEN: '${SERVICE_TOKEN}', STAGE: 'production' });
  await updateServer(project.root, {
    name: 'all',
    entry: { ...shown, env: { ...shown.env, STAGE: 'test' } },
    revision,
  });
  const result = await project.hub.call('all', 'get-env', {}, { exact: true, timeoutSeconds: PATIENCE });
  expect(JSON.parse(result.content[0].text)).toMatchObject({ SERVICE_TOKEN: TOKEN, STAGE: 'test' });
  expect(projectText()).not.toContain(TOKEN);
});

it('a variable that has another value is not reused, and the user can have an entry written as typed', async () => {
  vi.stubEnv('SERVICE_TOKEN', TOKENS.github(2));
  const entry = { command: 'node', env: { SERVICE_TOKEN: TOKEN } };
  await addServer(project.root, { name: 'one', entry });
  await addServer(project.root, { name: 'two', entry, asTyped: true });
  expect(project.readJson('.mcp.json').mcpServers).toEqual({
    one: { command: 'node', env: { SERVICE_TOKEN: '${SERVICE_TOKEN_2}' } },
    two: entry,
  });
});

it('no autosave of a token that is typed slowly holds more than its first few characters', async () => {
  const key = noise(32, 5);
  configure({ WEATHER_API_KEY: key });
  let { file, revision } = await createDocument(project.root, plain());
  for (const [secret, safeLength] of [
    [TOKEN, 12],
    [key, 16],
  ] as const) {
    for (let length = safeLength; length <= secret.length; length += 3) {
      const workflow = withStep('prompt', { prompt: `Use ${secret.slice(0, length)}` });
      ({ revision } = await saveDocument(project.root, { file, workflow, baseRevision: revision }));
      expect(project.readJson(file).nodes[1].data.prompt).toMatch(/^Use runsheet-withheld-\w+$/);
    }
  }
});

it('a withheld value is a secret only while the project holds its mark', async () => {
  const typed = mcpStep({ parameterValues: { secret: 'production' } });
  const other = withStep('prompt', { prompt: 'Deploy to production.' });
  const { file, revision } = await createDocument(project.root, typed);
  expect(findProjectSecrets(project.root, other)).toHaveLength(1);
  await saveDocument(project.root, { file, workflow: markNotSecret(typed, 'production'), baseRevision: revision });
  expect(findProjectSecrets(project.root, other)).toEqual([]);
});

it('a fixed text is a secret if a called workflow uses it as one', async () => {
  const data = { command: 'true', env: { DB_PASSWORD: '{{inputs.word}}', DB_HOST: '{{inputs.host}}' } };
  const block = withStep('shell', data, { id: 'block', name: 'block', inputs: [{ name: 'word' }, { name: 'host' }] });
  project.write('.runsheet/workflows/block.json', block);
  const password = noise(12);
  const workflow = withStep('workflow', { workflow: 'block', inputs: { word: password, host: 'db7-internal' } });
  await expect(exportAs('claude-skill', workflow)).rejects.toThrow('SECRET_FOUND');
  await expect(packWorkflow(workflow, [], { block })).rejects.toThrow('There is no link');

  const { file } = await createDocument(project.root, workflow);
  expect(projectText()).not.toContain(password);
  expect(project.read(file)).toContain('db7-internal');
  const reopened = openDocument(project.root, file).workflow;
  const problems = [...validateWorkflow(reopened, { block }), ...findProjectSecrets(project.root, reopened)];
  expect(problems.filter(secretOf)).toMatchObject([
    { nodeId: 'a', message: expect.stringContaining('in inputs.word looks like the value of DB_PASSWORD') },
  ]);

  await exportAs('claude-skill', markNotSecret(reopened, password), file);
  expect(project.read('.claude/skills/sample/SKILL.md')).toContain(password);
});

it('a known secret that a call passes on is still found in an attached file and in the called workflow', () => {
  const password = noise(12);
  configure({ DB_PASSWORD: password });
  const data = { command: `echo ${password}`, env: { DB_PASSWORD: '{{inputs.word}}' } };
  const block = withStep('shell', data, { id: 'block', name: 'block', inputs: [{ name: 'word' }] });
  project.write('.runsheet/workflows/block.json', block);
  project.write('notes.txt', `Sign in with ${password}.`);
  const attachments = [{ name: 'notes', path: 'notes.txt' }];
  const workflow = withStep('workflow', { workflow: 'block', inputs: { word: password } }, { attachments });

  // The input itself is not listed, since the validator reports it.
  expect(findProjectSecrets(project.root, workflow).map((problem) => [problem.code, secretOf(problem)])).toEqual([
    ['SECRET_IN_ATTACHMENT', password],
    ['CALL_HAS_SECRET', password],
  ]);
});

it('a token in an attached file that is not text stops the export', async () => {
  writeFileSync(
    join(project.root, 'cache.db'),
    Buffer.concat([Buffer.from([10, 10, 0, 0xff, 0, 0xc3]), Buffer.from(TOKEN)]),
  );
  const workflow = plain({ attachments: [{ name: 'cache', path: 'cache.db' }] });
  await expect(exportAs('claude-skill', workflow)).rejects.toThrow('SECRET_IN_ATTACHMENT');
  await expect(exportAs('claude-skill', workflow)).rejects.toThrow('in line 3 of');
});

it('an opened skill with a token comes back byte for byte once the token is marked as not secret', async () => {
  const path = '.claude/skills/deploy/SKILL.md';
  const skill = `---\r\nname: deploy\r\ndescription:  'Uses ${TOKEN}'\r\n---\r\n\r\n## Log in\r\n\r\n* With ${TOKEN}  \r\n\r\n## Ship\r\nNow.`;
  project.write(path, skill);
  const { file } = await importSkill(project.root, path);
  expect(project.read(file)).not.toContain(TOKEN);
  const { workflow } = openDocument(project.root, file);
  await expect(exportAs('claude-skill', workflow, file)).rejects.toThrow('SECRET_FOUND');
  expect(project.read(path)).toBe(skill);

  rmSync(join(project.root, path));
  await exportAs('claude-skill', markNotSecret(workflow, TOKEN), file);
  expect(project.read(path)).toBe(skill);
});
