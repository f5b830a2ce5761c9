// What a program written against the release may ask. `fixtures/answers.json` holds the release's own answers.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { connectAgent } from '../support/agent.ts';
import { REPO } from '../support/sandbox.ts';
import { SHIP, STORED, TARGETS, TOUR } from './project.ts';

const COMMANDS = 'call context export history hook inject mcp migrate run servers step tools trust validate'.split(' ');
const TASK = 'Add a database migration and a form';
const OLDER = JSON.stringify({ name: 'older', nodes: [{ id: 'a', type: 'prompt', data: {} }], connections: [] });

export const importPackage = () => import(pathToFileURL(join(REPO, 'dist/node/index.js')).href);

// Other tests cover these: a whole document, and what a server says of its own tools.
const OPAQUE = /\.(inputSchema|outputSchema|nodes|mcpHooks|subAgentFlows|slashCommandOptions)$/;

/** Each key of a JSON value with its type, as in `.servers[].name: string`. */
function keysOf(value, path = '') {
  if (value === undefined) return [];
  const type = Array.isArray(value) ? 'array' : value === null ? 'null' : typeof value;
  if (OPAQUE.test(path) || !['array', 'object'].includes(type)) return [`${path}: ${type}`];
  const inner = Object.entries(value).flatMap(([key, item]) =>
    keysOf(item, type === 'array' ? `${path}[]` : `${path}.${key}`),
  );
  return inner.length > 0 ? [...new Set(inner)] : [`${path}: ${type}`];
}

/** Whether `keys` has the key, or something inside what was an empty list or object. */
export function hasKey(keys, key) {
  const inside = key.replace(/: array$/, '[]').replace(/: object$/, '.');
  return keys.includes(key) || (inside !== key && keys.some((other) => other.startsWith(inside)));
}

async function flags(project) {
  const answers = {};
  for (const command of ['', ...COMMANDS]) {
    const { code, stdout } = await project.run(`${command} --help`.trim().split(' '));
    const options = stdout.match(/^ {2}(-\w, )?--[\w-]+/gm).flatMap((line) => line.trim().split(', '));
    answers[`${command} --help`.trim()] = [`exit ${code}`, ...options];
  }
  return answers;
}

async function commands(project) {
  project.write('older.json', OLDER);
  const answers = {};
  for (const args of [
    ['--version'],
    ['validate', TOUR, 'older.json', 'missing.json', '--json'],
    ['validate', 'older.json'],
    ['migrate', TOUR],
    ['migrate', 'older.json', '-o', 'newer.json'],
    ['export', TOUR, '--stdout'],
    ['export', TOUR, '--out', 'elsewhere', '--check'],
    ['export', TOUR, '--out', 'elsewhere', '--force'],
    ['context', TOUR, '--stdout'],
    ['servers', '--json'],
    ['tools', 'everything', '--json'],
    ['call', 'everything', 'echo', '--args', '{"message":"Hello"}', '--json'],
    ['history', '--json'],
    ['inject', SHIP, '--task', TASK, '--skip-optional', '--write', '--json'],
    ['trust', 'everything', SHIP],
  ]) {
    const { code, stdout } = await project.run(args);
    answers[args.join(' ')] = [`exit ${code}`, ...(args.includes('--json') ? keysOf(JSON.parse(stdout)) : [])];
  }
  return answers;
}

async function agentTools(project, onFinished) {
  const { client, call } = await connectAgent(project);
  onFinished(() => client.close());
  const { tools } = await client.listTools();
  const answers = {
    arguments: tools.flatMap(({ name, inputSchema }) =>
      Object.keys(inputSchema.properties ?? {}).map((key) => `${name} ${key}`),
    ),
  };
  async function ask(name, args) {
    const reply = await call(name, args);
    answers[name] = keysOf(reply);
    return reply;
  }
  await ask('list_workflows');
  await ask('read_workflow', { file: 'ship' });
  await ask('describe_step_kinds');
  await ask('validate_workflow', { file: 'tour' });
  await ask('list_servers');
  await ask('list_tools', { server: 'everything' });
  await ask('inject_policies', { file: 'ship', task: TASK });
  await ask('export_workflow', { file: 'tour', target: 'prompt' });
  const { file, revision } = await ask('create_workflow', { name: 'copy', copyOf: 'ship' });
  const edits = [
    { op: 'add', kind: 'prompt', name: 'review', after: 'test', data: { prompt: 'Review it.' } },
    { op: 'change', step: 'review', phase: 'review' },
    { op: 'disconnect', from: 'passed', port: 'No', to: 'test' },
    { op: 'connect', from: 'passed', port: 'No', to: 'review', maxIterations: 3 },
    { op: 'group', name: 'checks', steps: ['review'] },
    { op: 'remove', step: 'docs' },
    { op: 'settings', description: 'A copy' },
  ];
  await ask('edit_workflow', { file, revision, edits });
  return answers;
}

async function functions() {
  const { readWorkflow, validateWorkflow, exportWorkflow, serializeWorkflow, UserError } = await importPackage();
  const read = readWorkflow(Buffer.from(STORED[TOUR]));
  const older = readWorkflow(OLDER, { fileName: 'older.json' });
  const error = await Promise.resolve('{')
    .then(readWorkflow)
    .catch((thrown) => thrown);
  const exports = TARGETS.map((target) => exportWorkflow(read.workflow, { target, trustShellHooks: true }));
  return {
    readWorkflow: keysOf([read, older]),
    validateWorkflow: keysOf(validateWorkflow(older.workflow)),
    exportWorkflow: keysOf(exports),
    serializeWorkflow: keysOf(serializeWorkflow(read.workflow)),
    UserError: [`thrown: ${error instanceof UserError}`, `kind: ${error.kind}`],
  };
}

/** Each gives a list of facts for every call that it makes. */
export const SURFACES = { flags, commands, agentTools, functions };
