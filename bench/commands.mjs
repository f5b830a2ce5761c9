import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { workloadOf } from './workload.mjs';

const START_UP_ROUNDS = 41;
const SCALE_ROUNDS = 5;
const CLI = join(import.meta.dirname, '../dist/node/cli.js');

// A run is under way, and its one hook does not match the tool call.
const READ_EVENT = { session_id: 'bench', tool_name: 'Read', tool_input: { file_path: 'a.txt' }, tool_response: {} };
const WRITE_HOOK = {
  id: 'log',
  name: 'Log writes',
  enabled: true,
  required: true,
  when: { event: 'afterTool', tool: 'Write' },
  action: { serverId: 'everything', mode: 'detailed', toolName: 'echo', parameterValues: { message: 'Written' } },
};

export function measureCommands(project, record) {
  function node(args, input) {
    const started = performance.now();
    const options = { cwd: project.root, env: project.env, input, encoding: 'utf8', maxBuffer: 2 ** 30 };
    const { status, stdout, stderr } = spawnSync(process.execPath, args, options);
    if (status !== 0) throw new Error(`node ${args.join(' ')} failed: ${stderr.slice(-2000)}`);
    return { ms: performance.now() - started, stdout };
  }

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
