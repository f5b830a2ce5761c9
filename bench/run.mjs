// Prints the table of docs/performance.md. `npm run bench -- browser`, `-- commands`, `-- cost`, `-- direct`, `-- many`, `-- pull`, `-- routing` or `-- scenarios` measures one part.
import { cpus } from 'node:os';
import { join } from 'node:path';
import { runnerImport } from 'vite';
import { measureBrowser } from './browser.mjs';

import { measureCommands, measureManyWorkflows, measurePull, measureScenarios } from './commands.mjs';
import { measureDirectCalls } from './direct.mjs';
import { measureRecheck } from './recheck.mjs';
import { measureRouting } from './routing.mjs';
import { measureRunCost } from './run-cost.mjs';

/** What is measured, the samples above and below the line, the unit, and the target. */
const ROWS = [
  ['Drag: 1,000 nodes against 100', 'ours 1000.drag', 'ours 100.drag', 'ms', 1.5],
  ['Pan: 1,000 nodes against 100', 'ours 1000.pan', 'ours 100.pan', 'ms', 1.5],
  ['Drag: 5,000 nodes against 100', 'ours 5000.drag', 'ours 100.drag', 'ms', 2],
  ['Pan: 5,000 nodes against 100', 'ours 5000.pan', 'ours 100.pan', 'ms', 2],
  ['Drag at 1,000, against the bare page with culling', 'ours 1000.drag', 'bare 1000 cull.drag', 'ms', 1.5],
  ['Pan at 1,000, against the bare page with culling', 'ours 1000.pan', 'bare 1000 cull.pan', 'ms', 1.5],
  ['Pan with all 1,000 in view, against the bare page', 'ours 1000.panAll', 'bare 1000 fit.pan', 'ms', 0.5],
  ['Drag at 100, against the bare page', 'ours 100.drag', 'bare 100.drag', 'ms', 1],
  ['Pan at 100, against the bare page', 'ours 100.pan', 'bare 100.pan', 'ms', 1],
  ['Open 1,000, against the bare page drawing all', 'ours 1000.open', 'bare 1000 fit.open', 'ms', 1.5],
  ['Keystroke with the preview open: 1,000 against 100', 'ours 1000.key', 'ours 100.key', 'ms', 1.5],
  ['JavaScript on first load, gzipped', 'first load.kB', undefined, 'kB', 250],
  ['The same for the static build', 'first load.staticKb', undefined, 'kB', 250],
  ['`export --stdout` of 100 nodes, against `node -e 0`', 'start-up.export', 'start-up.node', 'ms', 6],
  ['`hook` with nothing to do, at 10,000 nodes, against `node -e 0`', 'start-up.hook', 'start-up.node', 'ms', 1.5],
  ['Import, validate and export: time, 10,000 against 1,000', 'pipeline 10000.ms', 'pipeline 1000.ms', 'ms', 12],
  ['The same: memory', 'pipeline 10000.memoryMb', 'pipeline 1000.memoryMb', 'MB', 12],
  ['`export --check`: 1,000 workflows against 100', 'check 1000.ms', 'check 100.ms', 'ms', 12],
  ['`pull` with every prompt edited: 2,000 steps against 200', 'pull 2000.ms', 'pull 200.ms', 'ms', 12],
  ['`test`: 1,000 scenarios against one, on 100 steps', 'test 1000.ms', 'test 1.ms', 'ms'],
  ['A report with one recheck: 100,000 files against 10,000', 'recheck 100000.ms', 'recheck 10000.ms', 'ms', 12],
  [
    'Reports on the templates with a gate, against the release',
    'cost now.reports',
    'cost release.reports',
    'reports',
    0.5,
  ],
  [
    'Bytes added to those templates, against the release',
    'cost now.trackedBytes',
    'cost release.trackedBytes',
    'bytes',
    0.5,
  ],
  ['Bytes added to all templates, against the release', 'cost now.bytes', 'cost release.bytes', 'bytes', 0.5],
  [
    "The agent's tool calls for 20 direct steps, against untracked",
    'direct row.tracked',
    'direct row.untracked',
    'calls',
    0.05,
  ],
  ['`run` of 100 direct calls, against a bare SDK client', 'direct items.ours', 'direct items.bare', 'ms', 2],
  ['Long pan: 5,000 nodes against 100', 'ours 5000.farPan', 'ours 100.farPan', 'ms', 1.2],
  ['Layout and routing of a switch: 200 cases against 20', 'switch 200.ms', 'switch 20.ms', 'ms', 12],
  ['The same for gates with a repair loop: 2,000 steps against 200', 'repairs 2000.ms', 'repairs 200.ms', 'ms', 12],
  ['The same for gates that fail to one end: 2,000 steps against 200', 'exits 2000.ms', 'exits 200.ms', 'ms', 12],
  ['Long pan at 1,000, against the bare page with culling', 'ours 1000.farPan', 'bare 1000 cull.farPan', 'ms'],
  ['Long pan at 100, against the bare page', 'ours 100.farPan', 'bare 100.farPan', 'ms'],
  ['Keystroke and the work after it: 1,000 against 100', 'ours 1000.keyAndPause', 'ours 100.keyAndPause', 'ms'],
];

const samples = new Map();
function record(subject, values) {
  for (const [name, value] of Object.entries(values)) {
    samples.set(`${subject}.${name}`, [...(samples.get(`${subject}.${name}`) ?? []), value]);
  }
}

const median = (key) => samples.get(key).toSorted((a, b) => a - b)[samples.get(key).length >> 1];
const figure = (value) => value.toLocaleString('en', { maximumSignificantDigits: 3 });

function tableRow([title, above, below, unit, target]) {
  const result = median(above) / (below ? median(below) : 1);
  const scale = below ? '×' : ` ${unit}`;
  const medians = below ? `${figure(median(above))} / ${figure(median(below))} ${unit}` : '';
  const verdict = target ? `${target}${scale}${result > target ? ', missed' : ''}` : 'none';
  return `| ${title} | ${result.toFixed(below ? 2 : 0)}${scale} | ${verdict} | ${medians} |`;
}

const [part] = process.argv.slice(2);
const isWanted = (name) => part === undefined || part === name;
const { module: sandbox } = await runnerImport(join(import.meta.dirname, '../test/support/sandbox.ts'));
const project = sandbox.createSandbox();
const machine = [`${cpus().length} cores of ${cpus()[0]?.model}`, `Node ${process.versions.node}`];
try {
  if (isWanted('commands')) measureCommands(project, record);
  if (isWanted('many')) measureManyWorkflows(project, record);
  if (isWanted('pull')) measurePull(project, record);
  if (isWanted('scenarios')) measureScenarios(project, record);
  if (isWanted('recheck')) measureRecheck(project, record);
  if (isWanted('cost')) measureRunCost(project, record);
  if (isWanted('direct')) measureDirectCalls(project, sandbox.realServer('everything'), record);
  if (isWanted('routing')) await measureRouting(record);
  if (isWanted('browser')) machine.push(await measureBrowser(project, record));
} finally {
  project.remove();
}
console.log('| Measure | Result | Target | Medians |\n| --- | --- | --- | --- |');
for (const row of ROWS) if (samples.has(row[1])) console.log(tableRow(row));
console.log(`\n${machine.join(', ')}`);
