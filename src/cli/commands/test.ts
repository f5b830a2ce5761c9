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
    .option('--coverage', 'also list the steps, branches and failure paths that no scenario takes')
    .option('--json', 'print [{file, name, passed, status, path, message?}] as JSON')
    .addHelpText('after', example('runsheet test', 'runsheet test .runsheet/workflows/bug-fix.json --coverage'))
    .action(test);
}

async function test(typed: string[], flags: Flags): Promise<void> {
  const { testFile, testReport } = await import('../../operations/test.ts');
  const root = typed.length > 0 ? findProject(process.cwd()) : currentProject();
  const files = typed.length > 0 ? typed.map((file) => file && resolve(file)) : scenarioPaths(root);
  const entries: object[][] = [];
  const [seen, all] = [new Set<string>(), [] as TestedScenario[]];
  let isPartial = false;
  let exitCode: number = EXIT.done;
  for (const file of withProgress(files)) {
    try {
      const tested = testFile(root, file);
      if (seen.has(tested.file)) continue;
      seen.add(tested.file);
      for (const scenario of tested.scenarios) {
        all.push(scenario);
        if (scenario.line !== undefined) console.error(printable(`${tested.file}: ${scenario.message}`));
        if (!scenario.passed) exitCode = Math.max(exitCode, scenario.line === undefined ? EXIT.failed : EXIT.unusable);
      }
      if (tested.scenarios.length === 0)
        console.error(printable(`${tested.workflow} has no scenarios in ${tested.file}.`));
      if (flags.json) entries.push(testReport(tested, flags.coverage));
      else console.log(printable(linesOf(tested, flags).join('\n')));
    } catch (failure) {
      if (!(failure instanceof UserError)) throw failure;
      console.error(printable(failure.message));
      const shown = file && projectPath(root, resolve(root, file));
      entries.push([
        { file: shown, name: '', passed: false, status: 'unreadable', path: [], message: failure.message },
      ]);
      isPartial = true;
      exitCode = EXIT.unusable;
    }
  }
  if (files.length === 0) console.error(`There are no scenarios in ${TESTS_FOLDER}/. Save a rehearsal in the editor.`);
  if (flags.json) printJson(entries.flat());
  else if (all.length > 0) console.log(summaryOf(all, isPartial));
  process.exitCode = exitCode;
}

function summaryOf(all: TestedScenario[], isPartial: boolean): string {
  const passed = all.filter((one) => one.passed).length;
  return `${passed} passed, ${all.length - passed} failed${isPartial ? ', and some files could not be run' : ''}`;
}

/** A long path is shown around the place where it departs. */
function pathInWords(path: string[], at = 0): string {
  const from = path.length > MAX_SHOWN_STEPS ? Math.max(0, Math.min(at, path.length) - MAX_SHOWN_STEPS / 2) : 0;
  const shown = path.slice(from, from + MAX_SHOWN_STEPS);
  const later = path.length - from - shown.length;
  return (
    [...(from > 0 ? [`(${from} more)`] : []), ...shown, ...(later > 0 ? [`(${later} more)`] : [])].join(' → ') ||
    'no step'
  );
}

function scenarioLines({
  name,
  passed,
  status,
  path,
  message,
  expected = {},
  departsAt,
  line,
}: TestedScenario): string[] {
  if (passed) return [`  pass  ${name}`];
  const wanted = [expected.path && pathInWords(expected.path, departsAt), expected.status && `(${expected.status})`];
  const paths = [
    ...(wanted.some(Boolean) ? [`expected: ${wanted.filter(Boolean).join(' ')}`] : []),
    `actual:   ${pathInWords(path, departsAt)} (${status})`,
  ];
  return [`  FAIL  ${name}`, ...[message, ...(line === undefined ? paths : [])].map((text) => `        ${text}`)];
}

function linesOf({ file, scenarios, coverage }: TestedWorkflow, flags: Flags): string[] {
  const lines = [file, ...scenarios.flatMap(scenarioLines)];
  if (!flags.coverage) return lines;
  const { counts, missed } = coverage;
  const share = Object.entries({ steps: counts.step, branches: counts.branch, 'failure paths': counts.failure })
    .filter(([, { all }]) => all > 0)
    .map(([kind, { taken, all }]) => `${taken} of ${all} ${kind}`);
  return [
    ...lines,
    `  Coverage: ${share.join(', ') || 'nothing to take'}`,
    ...missed.map(({ text }) => `    Not taken: ${text}`),
  ];
}
