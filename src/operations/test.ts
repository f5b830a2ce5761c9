// This loads the YAML library, so load it on demand.

import { basename, dirname, join, resolve } from 'node:path';
import type { RunStatus } from '../engine/record.ts';
import { decodeText } from '../import/decode.ts';
import { projectPath, statsOf } from '../project/paths.ts';
import { loadWorkflowFile, readBytes } from '../project/read.ts';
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
  /** The scenario file and the workflow's. */
  file: string;
  workflow: string;
  scenarios: TestedScenario[];
  coverage: CoverageReport;
}

/** Calls `work`, and puts the file's name before the message of any error. */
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
  names: Pick<TestedWorkflow, 'file' | 'workflow'>,
  called: CalledWorkflows = {},
): TestedWorkflow {
  const written = inFile(names.file, () => readScenarios(text));
  const prepared = inFile(names.workflow, () => {
    assertValid(workflow, called);
    return prepareWorkflow(workflow, called);
  });
  const lineOf = lineFinder(text);
  const runs = written.map((scenario) => ({ scenario, result: runScenario(prepared, scenario) }));
  const scenarios = runs.map(({ scenario, result }, index) =>
    testedScenario(scenario, result, (keyPath) => lineOf(['scenarios', index, ...keyPath])),
  );
  const simulations = passedSimulations(runs.map(({ result }) => result));
  return { ...names, scenarios, coverage: coverageReport(coverageOf(prepared, simulations)) };
}

/** Returns the project that a file is in, if the file is in one of its usual folders. */
function projectOfFile(file: string): string | undefined {
  const settingsFolder = dirname(dirname(file));
  return ['.runsheet', '.vscode'].includes(basename(settingsFolder)) ? dirname(settingsFolder) : undefined;
}

/** Takes a workflow's file or its scenario file, and finds the other one by its name. */
export function testFile(root: string, path: string): TestedWorkflow {
  // An empty path is not resolved, so that it is reported as empty and does not mean the project's folder.
  const file = path === '' ? '' : resolve(root, path);
  const project = projectOfFile(file) ?? root;
  const shown = (target: string): string => projectPath(root, resolve(project, target));

  function test(workflow: Workflow, workflowFile: string, text: string, scenarioFile: string): TestedWorkflow {
    const names = { file: shown(scenarioFile), workflow: shown(workflowFile) };
    const tested = testWorkflow(workflow, text, names, readCalled(project, workflow));
    // A file that lost its scenarios, as in a bad merge, must not look like a pass.
    if (tested.scenarios.length === 0 && statsOf(resolve(project, scenarioFile))) {
      throw new UserError('invalid', `${tested.file}: The file has no scenarios. Restore them, or delete the file.`);
    }
    return tested;
  }

  const [, stem] = /^(.*)\.ya?ml$/i.exec(basename(file)) ?? [];
  const isScenarioFile = stem !== undefined;
  if (!isScenarioFile) {
    const { workflow } = loadWorkflowFile(file);
    const scenarios = readScenarioFile(project, file);
    return test(workflow, file, scenarios.text, scenarios.path);
  }
  const bytes = readBytes(file);
  const workflowFile = [WORKFLOWS_FOLDER, OLDER_FOLDER]
    .map((folder) => join(project, folder, `${stem}.json`))
    .find(statsOf);
  if (!workflowFile) {
    const remedy = "Give the file its workflow's name, or delete it.";
    throw new UserError('notFound', `${shown(file)}: There is no ${WORKFLOWS_FOLDER}/${stem}.json. ${remedy}`);
  }
  const text = inFile(shown(file), () => decodeText(bytes));
  return test(loadWorkflowFile(workflowFile).workflow, workflowFile, text, file);
}

/** One entry for each scenario. The first of a file carries its coverage. */
export function testReport({ file, workflow, scenarios, coverage }: TestedWorkflow, withCoverage = false): object[] {
  return scenarios.map((scenario, index) => {
    const entry = { file, workflow, ...scenario };
    return withCoverage && index === 0 ? { ...entry, coverage } : entry;
  });
}
