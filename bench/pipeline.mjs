// Reads, validates and exports one file in a fresh process, and prints what that cost.
import { readFileSync } from 'node:fs';
import { exportWorkflow, readWorkflow, validateWorkflow } from '../dist/node/index.js';

const bytes = readFileSync(process.argv[2]);

function runAll() {
  const { workflow } = readWorkflow(bytes);
  validateWorkflow(workflow);
  if (exportWorkflow(workflow).files.length === 0) throw new Error('The workload has errors.');
}

const peakKb = () => process.resourceUsage().maxRSS;
const atRest = peakKb();
runAll();
const memoryMb = (peakKb() - atRest) / 1024;

// A cold run of a small file is mostly compiling, which would flatter the ratio.
runAll();
runAll();
const started = performance.now();
runAll();
console.log(JSON.stringify({ ms: performance.now() - started, memoryMb }));
