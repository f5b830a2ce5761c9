import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { workloadOf } from './workload.mjs';

const START_UP_ROUNDS = 41;
const SCALE_ROUNDS = 5;
const CLI = join(import.meta.dirname, '../dist/node/cli.js');

// CPU time varies little with the machine's load, so one run is enough.
const PRINT_CPU_TIME = `data:text/javascript,process.on('exit', () => {
  const { user, system } = process.cpuUsage();
  process.stdout.write(Math.round((user + system) / 1000) + ' ms of CPU');
})`;

// A run is under way, and its one hook does not match the tool call.
const READ_EVENT = { session_id: 'bench', tool_name: 'Read', tool_input: { file_path: 'a.txt' }, tool_response: {} };
const WRITE_HOOK = {
  id: 'log',
  name: 'Log writes',
  enabled: true,
  required: false,
  when: { event: 'afterTool', tool: 'Write' },
  action: { serverId: 'everything', mode: 'detailed', toolName: 'echo', parameterValues: { message: 'Written' } },
};

function timedNode(project) {
  return (args, input) => {
    const started = performance.now();
    const options = { cwd: project.root, env: project.env, input, encoding: 'utf8', maxBuffer: 2 ** 30 };
    const { status, stdout, stderr } = spawnSync(process.execPath, args, options);
    if (status !== 0) throw new Error(`node ${args.join(' ')} failed: ${stderr.slice(-2000)}`);
    return { ms: performance.now() - started, stdout };
  };
}

/** Two projects of small workflows, each exported. */
export function measureManyWorkflows(project, record) {
  const checks = [100, 1000].map((count) => {
    const files = Array.from({ length: count }, (_, n) => `.runsheet/workflows/w${n}.json`);
    for (const [n, file] of files.entries())
      project.write(`many-${count}/${file}`, { ...workloadOf(6), name: `w${n}` });
    const node = timedNode({ ...project, root: join(project.root, `many-${count}`) });
    node([CLI, 'export', ...files]);
    return () => record(`check ${count}`, { ms: node([CLI, 'export', ...files, '--check']).ms });
  });
  for (let round = 0; round < SCALE_ROUNDS; round++) for (const check of checks) check();
}

/** Every prompt and question of the export is edited by hand. */
export function measurePull(project, record) {
  for (const count of [200, 2000]) {
    const folder = `pull-${count}`;
    const node = timedNode({ ...project, root: join(project.root, folder) });
    const workflow = workloadOf(count);
    const file = '.runsheet/workflows/grid.json';
    const entry = `${folder}/.claude/commands/${workflow.name}.md`;
    project.write(`${folder}/${file}`, workflow);
    node([CLI, 'export', file, '--target', 'claude-command']);
    project.write(entry, project.read(entry).replace(/^(```text\n|> )/gm, '$1Please: '));

    const { stdout } = node(['--import', PRINT_CPU_TIME, CLI, 'pull', file]);
    if (stdout.includes('not pulled') || !stdout.includes('Please')) throw new Error('The edits were not all pulled.');
    record(`pull ${count}`, { ms: Number(/(\d+) ms of CPU$/.exec(stdout)[1]) });
  }
}

/** Scenario `n` takes, at each decision, the branch that one bit of `n` names, and expects the whole path. */
function scenarioText({ nodes, connections }, n) {
  const [steps, path] = [[], []];
  const next = (from, port) => connections.find((wire) => wire.from === from.id && wire.fromPort === port).to;
  for (let id = next(nodes[0], 'output'); id !== nodes.at(-1).id; ) {
    const node = nodes.find((one) => one.id === id);
    const choice = (node.data.branches ?? node.data.options)?.[(n >> (steps.length % 10)) & 1];
    if (choice) steps.push(`      ${id}: [{branch: "${choice.label}"}]\n`);
    path.push(id);
    id = next(node, choice?.id ?? 'output');
  }
  const expected = `    expect:\n      status: completed\n      path: [${path.join(', ')}]\n`;
  return `  - name: Way ${n}\n    steps:\n${steps.join('')}${expected}`;
}

export function measureScenarios(project, record) {
  const [node, workflow] = [timedNode(project), workloadOf(102)];
  for (const count of [1, 1000]) {
    const scenarios = Array.from({ length: count }, (_, n) => scenarioText(workflow, n));
    project.write(`.runsheet/workflows/tested-${count}.json`, workflow);
    project.write(`.runsheet/tests/tested-${count}.yml`, `scenarios:\n${scenarios.join('')}`);
  }
  for (let round = 0; round < SCALE_ROUNDS; round++) {
    for (const count of [1, 1000]) {
      record(`test ${count}`, { ms: node([CLI, 'test', `.runsheet/tests/tested-${count}.yml`]).ms });
    }
  }
}

export function measureCommands(project, record) {
  const node = timedNode(project);
  for (const count of [100, 1000, 10_000]) project.write(`${count}.json`, workloadOf(count));
  project.write('tracked.json', { ...workloadOf(10_000), mcpHooks: [WRITE_HOOK] });
  node([CLI, 'export', 'tracked.json']);
  node([CLI, 'step', 'grid-10000.bench', 'start']);
  const hook = [CLI, 'hook', 'PostToolUse', '--protocol', '1', '--workflow', 'grid-10000'];

  for (let round = 0; round < START_UP_ROUNDS; round++) {
    record('start-up', {
      node: node(['-e', '0']).ms,
      export: node([CLI, 'export', '100.json', '--stdout']).ms,
      hook: node(hook, JSON.stringify(READ_EVENT)).ms,
    });
  }
  for (let round = 0; round < SCALE_ROUNDS; round++) {
    for (const count of [1000, 10_000]) {
      const { stdout } = node([join(import.meta.dirname, 'pipeline.mjs'), `${count}.json`]);
      record(`pipeline ${count}`, JSON.parse(stdout));
    }
  }
}
