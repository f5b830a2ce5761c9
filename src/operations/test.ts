// This loads the YAML library, so load it on demand.

import { basename, dirname, join, resolve } from 'node:path';
import type { RunStatus } from '../engine/record.ts';
import { decodeText } from '../import/decode.ts';
import { projectPath, statsOf } from '../project/paths.ts';
import { loadWorkflowFile, readYamlBytes } from '../project/read.ts';
import { readScenarioFile } from '../project/scenarios.ts';
import { readCalled } from '../project/workflows/called.ts';
import { OLDER_FOLDER, WORKFLOWS_FOLDER } from '../project/workflows/folder.ts';
import {
  type Coverage,
  type CoverageItem,
  countCoverage,
  coverageOf,
  describeItem,
  passedSimulations,
} from '../rehearsal/coverage.ts';
import { prepareWorkflow } from '../rehearsal/prepare.ts';
import { readScenarios } from '../rehearsal/read-scenarios.ts';
import { runScenario, type ScenarioResult } from '../rehearsal/run-scenario.ts';
import type { KeyPath, Scenario } from '../rehearsal/scenario.ts';
import { lineFinder } from '../rehearsal/yaml-document.ts';
import type { CalledWorkflows } from '../workflow/calls/called.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { validateWorkflow } from '../workflow/validate.ts';

export interface TestedScenario {
  name: string;
  passed: boolean;
  status: RunStatus;
  path: string[];
  message?: string;
  /** If it fails: what it expects, and the index at which its path first differs from that. */
  expected?: Scenario['expect'];
  departsAt?: number;
  /** If it does not fit the workflow: the line of the error. */
  line?: number;
}

interface CoverageReport {
  counts: Record<CoverageItem['kind'], { taken: number; all: number }>;
  missed: (Pick<CoverageItem, 'kind' | 'step' | 'branch'> & { text: string })[];
}

export interface TestedWorkflow {
  /** The path of the scenario file. */
  file: string;
  /** The path of the workflow's file. */
  workflow: string;
  scenarios: TestedScenario[];
  coverage: CoverageReport;
}

/** Calls `work`, and puts the file's name before the message of a `UserError` that it throws. */
function inFile<Result>(file: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof UserError ? new UserError(error.kind, `${file}: ${error.message}`) : error;
  }
}

/** A workflow with errors cannot be exported or run, so no scenario may pass on it. */
function assertValid(workflow: Workflow, called: CalledWorkflows): void {
  const [first, ...others] = validateWorkflow(workflow, called).filter(({ severity }) => severity === 'error');
  if (!first) return;
  const count = others.length === 0 ? 'an error' : `${others.length + 1} errors`;
  throw new UserError('invalid', `The workflow has ${count}, so its scenarios were not run. ${first.message}`);
}

function testedScenario(
  scenario: Scenario,
  { name, passed, status, path, message, error, mismatch }: ScenarioResult,
  lineOf: (keyPath: KeyPath) => number,
): TestedScenario {
  const result = { name, passed, status, path };
  if (passed) return result;
  if (!error) return { ...result, message, expected: scenario.expect, departsAt: mismatch?.index };
  const line = lineOf(error.keyPath);
  return { ...result, message: `At line ${line}: ${message}`, line };
}

function coverageReport(coverage: Coverage): CoverageReport {
  return {
    counts: {
      step: countCoverage(coverage, 'step'),
      branch: countCoverage(coverage, 'branch'),
      failure: countCoverage(coverage, 'failure'),
    },
    missed: coverage.uncovered.map((item) => {
      const { kind, step, branch } = item;
      return { kind, step, branch, text: describeItem(item) };
    }),
  };
}

/** Runs the scenarios in `text`. It writes nothing, and starts nothing. */
export function testWorkflow(
  workflow: Workflow,
  text: string,
  paths: Pick<TestedWorkflow, 'file' | 'workflow'>,
  called: CalledWorkflows = {},
): TestedWorkflow {
  const scenarios = inFile(paths.file, () => readScenarios(text));
  const prepared = inFile(paths.workflow, () => {
    assertValid(workflow, called);
    return prepareWorkflow(workflow, called);
  });
  const lineOf = lineFinder(text);
  const runs = scenarios.map((scenario) => ({ scenario, result: runScenario(prepared, scenario) }));
  const tested = runs.map(({ scenario, result }, index) =>
    testedScenario(scenario, result, (keyPath) => lineOf(['scenarios', index, ...keyPath])),
  );
  const simulations = passedSimulations(runs.map(({ result }) => result));
  return { ...paths, scenarios: tested, coverage: coverageReport(coverageOf(prepared, simulations)) };
}

/** Returns the project that a file is in, if the file is in one of its usual folders. */
function projectOfFile(file: string): string | undefined {
  const settingsFolder = dirname(dirname(file));
  return ['.runsheet', '.vscode'].includes(basename(settingsFolder)) ? dirname(settingsFolder) : undefined;
}

const YAML_EXTENSION = /\.ya?ml$/i;

/** A workflow and its scenarios, each with the path of its file. */
interface FilePair {
  workflow: Workflow;
  workflowFile: string;
  scenarioText: string;
  scenarioFile: string;
}

/** Gives the name by which messages refer to a file. */
type ShowPath = (path: string) => string;

function pairFromWorkflowFile(project: string, workflowFile: string, showPath: ShowPath): FilePair {
  const { workflow } = loadWorkflowFile(workflowFile, showPath(workflowFile));
  const { text, path } = readScenarioFile(project, workflowFile);
  return { workflow, workflowFile, scenarioText: text, scenarioFile: path };
}

function pairFromScenarioFile(project: string, scenarioFile: string, showPath: ShowPath): FilePair {
  const shownPath = showPath(scenarioFile);
  // This is read first, so that a mistyped path is not reported as a missing workflow.
  const bytes = readYamlBytes(scenarioFile, shownPath);
  const workflowFileName = basename(scenarioFile).replace(YAML_EXTENSION, '.json');
  const candidates = [WORKFLOWS_FOLDER, OLDER_FOLDER].map((folder) => join(project, folder, workflowFileName));
  const workflowFile = candidates.find(statsOf);
  if (!workflowFile) {
    const remedy = "Give the file its workflow's name, or delete it.";
    throw new UserError('notFound', `${shownPath}: There is no ${WORKFLOWS_FOLDER}/${workflowFileName}. ${remedy}`);
  }
  const scenarioText = inFile(shownPath, () => decodeText(bytes));
  const { workflow } = loadWorkflowFile(workflowFile, showPath(workflowFile));
  return { workflow, workflowFile, scenarioText, scenarioFile };
}

/** Runs a workflow's scenarios. `path` is the workflow's file or the scenario file, and the other is found by name. */
export function testFile(root: string, path: string): TestedWorkflow {
  // An empty path is not resolved, so that it is reported as empty and does not mean the project's folder.
  const file = path === '' ? '' : resolve(root, path);
  const project = projectOfFile(file) ?? root;
  const showPath: ShowPath = (target) => projectPath(root, resolve(project, target));
  const { workflow, workflowFile, scenarioText, scenarioFile } = YAML_EXTENSION.test(file)
    ? pairFromScenarioFile(project, file, showPath)
    : pairFromWorkflowFile(project, file, showPath);

  const paths = { file: showPath(scenarioFile), workflow: showPath(workflowFile) };
  const tested = testWorkflow(workflow, scenarioText, paths, readCalled(project, workflow));
  // A workflow need not have a scenario file. But one that lost its scenarios, as in a bad merge, must not pass.
  if (tested.scenarios.length === 0 && statsOf(resolve(project, scenarioFile))) {
    throw new UserError('invalid', `${tested.file}: The file has no scenarios. Restore them, or delete the file.`);
  }
  return tested;
}

/** The entries of `test --json`, one for each scenario. Coverage is for the whole file, so only the first has it. */
export function testReport(
  { file, workflow, scenarios, coverage }: TestedWorkflow,
  { withCoverage = false } = {},
): object[] {
  return scenarios.map((scenario, index) => {
    const entry = { file, workflow, ...scenario };
    return withCoverage && index === 0 ? { ...entry, coverage } : entry;
  });
}
