import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const CLI = join(import.meta.dirname, '../dist/node/cli.js');
const FILE = '.runsheet/workflows/gate.json';
const ROUNDS = 5;

const STEPS = {
  start: ['start', {}],
  check: ['shell', { command: 'true', required: true }],
  work: ['prompt', { prompt: 'Edit a file.' }],
  end: ['end', {}],
};

function gateWorkflow() {
  const ids = Object.keys(STEPS);
  const nodes = Object.entries(STEPS).map(([id, [type, data]]) => ({
    id,
    name: id,
    type,
    data,
    position: { x: 0, y: 0 },
  }));
  const connections = ids.slice(1).map((to, n) => ({ id: to, from: ids[n], to, fromPort: 'output', toPort: 'input' }));
  return { schemaVersion: '1.5.0', id: 'gate', name: 'gate', version: '1.0.0', nodes, connections };
}

/** Times the last report of a run, which finds that a file has changed and repeats the check. */
export function measureRecheck(project, record) {
  for (const count of [10_000, 100_000]) {
    const root = join(project.root, `tree-${count}`);
    const run = (program, ...args) => execFileSync(program, args, { cwd: root, env: project.env, stdio: 'pipe' });
    project.write(`tree-${count}/${FILE}`, gateWorkflow());
    for (let n = 0; n < count; n++) {
      const folder = join(root, `src/${Math.floor(n / 100)}`);
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, `${n}.txt`), `${n}\n`);
    }
    run('git', 'init');
    for (const verb of ['trust', 'export']) run('node', CLI, verb, FILE);
    for (let round = 0; round < ROUNDS; round++) {
      run('node', CLI, 'step', `gate.${round}`, 'start');
      writeFileSync(join(root, 'edited.txt'), String(round));
      const started = performance.now();
      run('node', CLI, 'step', `gate.${round}`, 'work');
      record(`recheck ${count}`, { ms: performance.now() - started });
    }
  }
}
