import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { TestedScenario, TestedWorkflow } from '../../operations/test.ts';
import { projectPath } from '../../project/paths.ts';
import { findProject } from '../../project/root.ts';
import { scenarioPaths, TESTS_FOLDER } from '../../project/scenarios.ts';
import { UserError } from '../../workflow/errors.ts';
import { EXIT, example, printable, printJson, withProgress } from '../output.ts';
import { currentProject } from '../project.ts';

interface Flags {
  coverage?: boolean;
  json?: boolean;
}

const MAX_SHOWN_STEPS = 60;

export function register(program: Command): void {
  program
    .command('test')
    .description('Run the scenarios of workflows, with no model, server or side effect')
    .argument('[files...]', `workflow or scenario files (default: all in ${TESTS_FOLDER}/)`)
    .option('--coverage', 'also list the steps, branches and failure paths that no passing scenario takes')
    .option('--json', 'print [{file, name, passed, status, path, message?}] as JSON')
    .addHelpText('after', example('runsheet test', 'runsheet test .runsheet/workflows/bug-fix.json --coverage'))
    .action(test);
}

async function test(typedPaths: string[], flags: Flags): Promise<void> {
  // `currentProject` also prints which project it has found. That is left out if the user has named the files.
  const root = typedPaths.length > 0 ? findProject(process.cwd()) : currentProject();
  const files = filesToTest(root, typedPaths);
  const { scenarios, jsonEntries, hasUnusableFile } = await testFiles(root, files, flags);
  if (files.length === 0) console.error(`There are no scenarios in ${TESTS_FOLDER}/. Save a rehearsal in the editor.`);
  if (flags.json) printJson(jsonEntries);
  else if (scenarios.length > 0) console.log(summaryOf(scenarios, hasUnusableFile));
  process.exitCode = exitCodeOf(scenarios, hasUnusableFile);
}

function filesToTest(root: string, typedPaths: string[]): string[] {
  if (typedPaths.length === 0) return scenarioPaths(root);
  // An empty name stays empty, so that it is reported and does not mean the current folder.
  return typedPaths.map((file) => (file === '' ? '' : resolve(file)));
}

interface TestResults {
  scenarios: TestedScenario[];
  jsonEntries: object[];
  hasUnusableFile: boolean;
}

/** Tests each file, and prints its problems at once. Without --json, it prints the file's results at once too. */
async function testFiles(root: string, files: string[], flags: Flags): Promise<TestResults> {
  const { testFile, testReport } = await import('../../operations/test.ts');
  const testedByFile = new Map<string, TestedWorkflow>();
  const jsonEntriesByFile: object[][] = [];
  let hasUnusableFile = false;

  for (const file of withProgress(files)) {
    try {
      const tested = testFile(root, file);
      // A workflow and its scenario file may both be named.
      if (testedByFile.has(tested.file)) continue;
      testedByFile.set(tested.file, tested);
      printProblems(tested);
      if (flags.json) jsonEntriesByFile.push(testReport(tested, { withCoverage: flags.coverage }));
      else console.log(printable(workflowLines(tested, flags).join('\n')));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      console.error(printable(error.message));
      jsonEntriesByFile.push([unreadableEntry(root, file, error.message)]);
      hasUnusableFile = true;
    }
  }

  const scenarios = [...testedByFile.values()].flatMap((tested) => tested.scenarios);
  return { scenarios, jsonEntries: jsonEntriesByFile.flat(), hasUnusableFile };
}

/** Stands in the JSON report for a file whose scenarios could not be run. */
function unreadableEntry(root: string, file: string, message: string): object {
  const shown = file === '' ? '' : projectPath(root, resolve(root, file));
  return { file: shown, name: '', passed: false, status: 'unreadable', path: [], message };
}

function printProblems({ file, workflow, scenarios }: TestedWorkflow): void {
  if (scenarios.length === 0) console.error(printable(`${workflow} has no scenarios in ${file}.`));
  for (const { line, message } of scenarios) {
    const hasErrorInFile = line !== undefined;
    if (hasErrorInFile) console.error(printable(`${file}: ${message}`));
  }
}

function exitCodeOf(scenarios: TestedScenario[], hasUnusableFile: boolean): number {
  // A scenario has a line number only if there is an error in its file.
  const hasInvalidScenario = scenarios.some(({ line }) => line !== undefined);
  if (hasUnusableFile || hasInvalidScenario) return EXIT.unusable;
  return scenarios.every(({ passed }) => passed) ? EXIT.done : EXIT.failed;
}

function summaryOf(scenarios: TestedScenario[], hasUnusableFile: boolean): string {
  const passed = scenarios.filter((scenario) => scenario.passed).length;
  const counts = `${passed} passed, ${scenarios.length - passed} failed`;
  return hasUnusableFile ? `${counts}, and some files could not be run` : counts;
}

/** Joins the steps with arrows. Of a long path, it shows only the steps around `focusIndex`, and counts the others. */
function describePath(path: string[], focusIndex = 0): string {
  const isLong = path.length > MAX_SHOWN_STEPS;
  const hiddenBefore = isLong ? Math.max(0, focusIndex - MAX_SHOWN_STEPS / 2) : 0;
  const parts = path.slice(hiddenBefore, hiddenBefore + MAX_SHOWN_STEPS);
  const hiddenAfter = path.length - hiddenBefore - parts.length;
  if (hiddenBefore > 0) parts.unshift(`(${hiddenBefore} more)`);
  if (hiddenAfter > 0) parts.push(`(${hiddenAfter} more)`);
  return parts.join(' → ') || 'no step';
}

function scenarioLines(scenario: TestedScenario): string[] {
  const { name, passed, status, path, message, expected = {}, departsAt, line } = scenario;
  if (passed) return [`  pass  ${name}`];
  const details = [message];
  const expectation = [];
  if (expected.path) expectation.push(describePath(expected.path, departsAt));
  if (expected.status) expectation.push(`(${expected.status})`);
  if (expectation.length > 0) details.push(`expected: ${expectation.join(' ')}`);
  // A scenario with an error in the file was not run, so it has no path.
  if (line === undefined) details.push(`actual:   ${describePath(path, departsAt)} (${status})`);
  return [`  FAIL  ${name}`, ...details.map((detail) => `        ${detail}`)];
}

function workflowLines({ file, scenarios, coverage }: TestedWorkflow, flags: Flags): string[] {
  const lines = [file, ...scenarios.flatMap(scenarioLines)];
  if (!flags.coverage) return lines;
  const { counts, missed } = coverage;
  const countsByLabel = { steps: counts.step, branches: counts.branch, 'failure paths': counts.failure };
  const takenCounts = Object.entries(countsByLabel)
    .filter(([, { all }]) => all > 0)
    .map(([kind, { taken, all }]) => `${taken} of ${all} ${kind}`);
  return [
    ...lines,
    `  Coverage: ${takenCounts.join(', ') || 'nothing to cover'}`,
    ...missed.map(({ text }) => `    Not taken: ${text}`),
  ];
}
