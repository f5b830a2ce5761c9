// Runs the Vitest tests, and reports which lines of src/ ran: in the tests themselves, or in a command that they started.
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { mergeProcessCovs } from '@bcoe/v8-coverage';
import { convert } from 'ast-v8-to-istanbul';
import { build, parseAstAsync } from 'vite';

const FOLDER = resolve('coverage');
const COMMANDS_FOLDER = join(FOLDER, 'commands');
const BUILT = pathToFileURL(resolve('dist/node')).href;

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

async function buildCommand(options) {
  await build({ mode: 'node', logLevel: 'warn', build: options });
  chmodSync('dist/node/cli.js', 0o755);
}

function runTests() {
  const options = ['include=src/**/*.{ts,tsx}', 'reporter=json', 'reportsDirectory=coverage/tests', 'reportOnFailure'];
  const flags = ['--coverage', ...options.map((option) => `--coverage.${option}`)];
  // The package's test builds dist/ again, which would take the source maps away.
  const args = ['run', ...flags, '--exclude=test/package.test.ts', ...process.argv.slice(2)];
  // Vite's build has set NODE_ENV to production.
  const env = { ...process.env, NODE_ENV: 'test', RUNSHEET_COVERAGE: COMMANDS_FOLDER };
  return spawnSync(process.execPath, ['node_modules/vitest/vitest.mjs', ...args], { stdio: 'inherit', env }).status;
}

/** The statements that the built command ran, as one report for each of its files. */
async function coverageOfCommands() {
  let merged = { result: [] };
  for (const name of readdirSync(COMMANDS_FOLDER)) {
    const text = readFileSync(join(COMMANDS_FOLDER, name), 'utf8');
    // A process that a test killed may have written only a part.
    if (!text.endsWith('}')) continue;
    const result = JSON.parse(text).result.filter(({ url }) => url.startsWith(BUILT));
    merged = mergeProcessCovs([merged, { result }]);
  }
  // The bundler's own helpers have no source map.
  const mapped = merged.result.filter(({ url }) => existsSync(`${fileURLToPath(url)}.map`));
  const reports = mapped.map((coverage) => {
    const file = fileURLToPath(coverage.url);
    const code = readFileSync(file, 'utf8');
    return convert({ ast: parseAstAsync(code), code, coverage, sourceMap: readJson(`${file}.map`) });
  });
  return Promise.all(reports);
}

/** The lines on which a file's statements begin, each with whether it ran. */
function linesOf({ statementMap, s: counts }) {
  return Object.entries(statementMap).map(([id, { start }]) => ({ line: start.line, hasRun: counts[id] > 0 }));
}

function summarize(ofTests, ofCommands) {
  const folders = {};
  const missedByFile = [];
  for (const [file, coverage] of Object.entries(ofTests)) {
    const seen = [coverage, ...ofCommands.flatMap((report) => report[file] ?? [])].flatMap(linesOf);
    const covered = new Set(seen.filter(({ hasRun }) => hasRun).map(({ line }) => line));
    const lines = [...new Set(linesOf(coverage).map(({ line }) => line))];
    const missed = lines.filter((line) => !covered.has(line));
    const [folder] = relative('src', file).split(sep);
    folders[folder] ??= { lines: 0, missed: 0 };
    folders[folder].lines += lines.length;
    folders[folder].missed += missed.length;
    if (missed.length > 0) missedByFile.push({ file: relative('.', file), missed });
  }
  for (const totals of Object.values(folders)) {
    totals['% run'] = Math.floor(100 - (100 * totals.missed) / Math.max(1, totals.lines));
  }
  missedByFile.sort((a, b) => b.missed.length - a.missed.length);
  writeFileSync(join(FOLDER, 'missed.txt'), missedByFile.map(({ file, missed }) => `${file}: ${missed}\n`).join(''));
  console.table(folders);
  console.log('The lines that did not run are in coverage/missed.txt. The browser tests are not counted.');
}

rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(COMMANDS_FOLDER, { recursive: true });
// With a visible source map, Node would copy it into the coverage of every process.
await buildCommand({ sourcemap: 'hidden', rolldownOptions: { output: { minify: false } } });
process.exitCode = runTests() ?? 1;
summarize(readJson(join(FOLDER, 'tests/coverage-final.json')), await coverageOfCommands());
rmSync(COMMANDS_FOLDER, { recursive: true });
await buildCommand({});
