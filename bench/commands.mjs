import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { workloadOf } from './workload.mjs';

const START_UP_ROUNDS = 41;
const SCALE_ROUNDS = 5;
const CLI = join(import.meta.dirname, '../dist/node/cli.js');

export function measureCommands(project, record) {
  function node(args, input) {
    const started = performance.now();
    const options = { cwd: project.root, env: project.env, input, encoding: 'utf8' };
    const { status, stdout, stderr } = spawnSync(process.execPath, args, options);
    if (status !== 0) throw new Error(`node ${args.join(' ')} failed: ${stderr}`);
    return { ms: performance.now() - started, stdout };
  }

  for (const count of [100, 1000, 10_000]) project.write(`${count}.json`, workloadOf(count));
  for (let round = 0; round < START_UP_ROUNDS; round++) {
    record('start-up', {
      node: node(['-e', '0']).ms,
      export: node([CLI, 'export', '100.json', '--stdout']).ms,
    });
  }
  for (let round = 0; round < SCALE_ROUNDS; round++) {
    for (const count of [1000, 10_000]) {
      const { stdout } = node([join(import.meta.dirname, 'pipeline.mjs'), `${count}.json`]);
      record(`pipeline ${count}`, JSON.parse(stdout));
    }
  }
}
