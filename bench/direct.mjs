import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

const CLI = join(import.meta.dirname, '../dist/node/cli.js');
const BARE_CLIENT = join(import.meta.dirname, 'bare/client.mjs');
const ROUNDS = 5;
const CALLS_IN_A_ROW = 20;
const ITEMS = 100;

const node = (id, type, data = {}) => ({ id, name: id, type, data, position: { x: 0, y: 0 } });
const wire = (from, to, fromPort = 'output') => ({ id: `${from}-${to}`, from, to, fromPort, toPort: 'input' });

function echo(id, message) {
  const data = { serverId: 'everything', mode: 'detailed', toolName: 'echo', parameterValues: { message } };
  return node(id, 'mcp', { ...data, validationStatus: 'valid', direct: true });
}

function workflowOf(name, steps, connections, inputs) {
  const nodes = [node('start', 'start'), ...steps, node('end', 'end')];
  return { schemaVersion: '1.5.0', id: name, name, version: '1.0.0', nodes, connections, inputs };
}

function rowWorkflow() {
  const steps = Array.from({ length: CALLS_IN_A_ROW }, (_, index) => echo(`echo-${index}`, `Call ${index}`));
  const ids = ['start', ...steps.map(({ id }) => id), 'end'];
  const connections = ids.slice(1).map((to, index) => wire(ids[index], to));
  return workflowOf('row', steps, connections);
}

function forEachWorkflow() {
  const each = node('each', 'forEach', { items: '{{inputs.list}}', maxItems: ITEMS });
  const body = echo('echo', 'Item {{steps.each.item}}');
  const connections = [
    wire('start', 'each'),
    wire('each', 'echo', 'each'),
    wire('echo', 'each'),
    wire('each', 'end', 'done'),
  ];
  return workflowOf('items', [each, body], connections, [{ name: 'list' }]);
}

/** Counts the agent's tool calls for a row of direct steps, and times a for-each of them against a bare client. */
export function measureDirectCalls(project, server, record) {
  const root = join(project.root, 'direct');
  const run = (...args) => execFileSync('node', args, { cwd: root, env: project.env, stdio: 'pipe', encoding: 'utf8' });
  const [row, items] = ['row', 'items'].map((name) => `.runsheet/workflows/${name}.json`);
  project.write('direct/.mcp.json', { mcpServers: { everything: server } });
  project.write(`direct/${row}`, rowWorkflow());
  project.write(`direct/${items}`, forEachWorkflow());
  run(CLI, 'trust', row, items, 'everything');
  run(CLI, 'export', row);

  // The agent reports the start, and then runs each report that a reply dictates.
  let toolCalls = 0;
  let report = 'row.one start';
  while (report) {
    toolCalls++;
    report = /runsheet step (.*)/.exec(run(CLI, 'step', ...report.split(' ')))?.[1];
  }
  const [{ status }] = JSON.parse(run(CLI, 'history', '--json'));
  if (status !== 'completed') throw new Error(`The run of direct calls is ${status}.`);
  const untracked = run(CLI, 'export', '--target', 'prompt', '--stdout', row);
  record('direct row', { tracked: toolCalls, untracked: untracked.match(/Call `echo`/g).length });

  function time(...args) {
    const started = performance.now();
    run(...args);
    return performance.now() - started;
  }
  const list = JSON.stringify([...Array(ITEMS).keys()]);
  for (let round = 0; round < ROUNDS; round++) {
    const ours = time(CLI, 'run', items, list);
    record('direct items', { ours, bare: time(BARE_CLIENT, String(ITEMS), server.command, ...server.args) });
  }
}
