// This loads the YAML library, so load it on demand.
import { basename, dirname, join, resolve } from 'node:path';
import type { RunStatus } from '../engine/state.ts';
import { decodeText } from '../import/decode.ts';
import { projectPath, statsOf } from '../project/paths.ts';
import { loadWorkflowFile, readBytes } from '../project/read.ts';
import { readScenarioFile } from '../project/scenarios.ts';
import { OLDER_FOLDER, WORKFLOWS_FOLDER } from '../project/workflows/folder.ts';
import { missedBy, type Part, partInWords, partsOf } from '../rehearsal/coverage.ts';
import { runScenario } from '../rehearsal/run-scenario.ts';
import type { Scenario } from '../rehearsal/scenario.ts';
import { lineFinder, readScenarios } from '../rehearsal/scenario-file.ts';
import { stageOf } from '../rehearsal/stage.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';

export interface TestedScenario {
  name: string;
  passed: boolean;
  status: RunStatus;
  path: string[];
  message?: string;
  /** Of one that fails: what it expects, and the place in the path where the run departs from that. */
  expected?: Scenario['expect'];
  departsAt?: number;
  /** Where it names what the workflow does not have. */
  line?: number;
}

interface CoverageReport {
  counts: Record<Part['kind'], { taken: number; all: number }>;
  missed: (Pick<Part, 'kind' | 'step' | 'branch'> & { text: string })[];
}

export interface TestedWorkflow {
  /** The scenario file and the workflow's. */
  file: string;
  workflow: string;
  scenarios: TestedScenario[];
  coverage: CoverageReport;
}

function inFile<Result>(file: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof UserError ? new UserError(error.kind, `${file}: ${error.message}`) : error;
  }
}

/** Runs the scenarios in `text`. It writes nothing, and starts nothing. */
export function testWorkflow(
  workflow: Workflow,
  text: string,
  names: Pick<TestedWorkflow, 'file' | 'workflow'>,
): TestedWorkflow {
  const written = inFile(names.file, () => readScenarios(text));
  const stage = inFile(names.workflow, () => stageOf(workflow));
  const [lineOf, parts] = [lineFinder(text), partsOf(stage)];
  let missed = parts;
  const scenarios = written.map((scenario, index): TestedScenario => {
    const { name, passed, status, path, message, mistake, departure, rehearsal } = runScenario(stage, scenario);
    missed = missedBy(rehearsal.walk, missed);
    const result = { name, passed, status, path };
    if (passed) return result;
    if (!mistake) return { ...result, message, expected: scenario.expect, departsAt: departure?.at };
    const line = lineOf(['scenarios', index, ...mistake.place]);
    return { ...result, message: `At line ${line}: ${message}`, line };
  });
  function count(kind: Part['kind']): CoverageReport['counts']['step'] {
    const [all = 0, left = 0] = [parts, missed].map((list) => list.filter((part) => part.kind === kind).length);
    return { taken: all - left, all };
  }
  const coverage = {
    counts: { step: count('step'), branch: count('branch'), failure: count('failure') },
    missed: missed.map((part) => ({ kind: part.kind, step: part.step, branch: part.branch, text: partInWords(part) })),
  };
  return { ...names, scenarios, coverage };
}

/** Takes a workflow's file or its scenario file, and finds the other by its name, in the project that holds it. */
export function testFile(root: string, path: string): TestedWorkflow {
  const real = path && resolve(root, path);
  const above = dirname(dirname(real));
  const home = ['.runsheet', '.vscode'].includes(basename(above)) ? dirname(above) : root;
  const shown = (file: string): string => projectPath(root, resolve(home, file));
  const [, stem] = /^(.*)\.ya?ml$/i.exec(basename(real)) ?? [];
  if (stem === undefined) {
    const { workflow } = loadWorkflowFile(real);
    const { path: file, text } = readScenarioFile(home, real);
    return testWorkflow(workflow, text, { file: shown(file), workflow: shown(real) });
  }
  const bytes = readBytes(real);
  const places = [WORKFLOWS_FOLDER, OLDER_FOLDER].map((folder) => join(home, folder, `${stem}.json`));
  const source = places.find(statsOf);
  if (!source) {
    const remedy = "Give the file its workflow's name, or delete it.";
    throw new UserError('notFound', `${shown(real)}: There is no ${WORKFLOWS_FOLDER}/${stem}.json. ${remedy}`);
  }
  const text = inFile(shown(real), () => decodeText(bytes));
  return testWorkflow(loadWorkflowFile(source).workflow, text, { file: shown(real), workflow: shown(source) });
}

/** One entry for each scenario. The first of a file carries its coverage. */
export function testReport({ file, workflow, scenarios, coverage }: TestedWorkflow, withCoverage = false): object[] {
  return scenarios.map((one, index) => ({ file, workflow, ...one, ...(withCoverage && index === 0 && { coverage }) }));
}
