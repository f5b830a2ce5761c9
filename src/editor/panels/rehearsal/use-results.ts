import { useEffect, useState } from 'react';
import { withRenames } from '../../../rehearsal/edit-scenarios.ts';
import type { PreparedWorkflow } from '../../../rehearsal/prepare.ts';
import { readScenarios } from '../../../rehearsal/read-scenarios.ts';
import { renamesBetween } from '../../../rehearsal/renames.ts';
import { runScenario, type ScenarioResult } from '../../../rehearsal/run-scenario.ts';
import type { Scenario } from '../../../rehearsal/scenario.ts';
import type { LoadedScenarios } from './scenario-file.ts';

const SLICE_MS = 12;

export interface ListedResult extends ScenarioResult {
  scenario: Scenario;
}

export interface ScenarioResults {
  prepared: PreparedWorkflow;
  file: LoadedScenarios;
  /** In the order of the file. */
  all: ListedResult[];
}

/**
 * Returns the scenarios with the workflow's current names. A rename reaches the scenario file only when the workflow is
 * saved, so until then it is applied here, in memory.
 */
function withCurrentNames({ original }: PreparedWorkflow, file: LoadedScenarios): Scenario[] {
  const renames = renamesBetween(file.savedWorkflow, original);
  if (!renames) return file.scenarios;
  try {
    return readScenarios(withRenames(file.text, renames));
  } catch {
    // If the renames cannot be applied, keep the old names. Each scenario then reports the name that it cannot find.
    return file.scenarios;
  }
}

/** Runs the scenarios after each change, in short slices so that typing stays smooth. Meanwhile the old results remain. */
export function useResults(
  prepared: PreparedWorkflow | undefined,
  file: LoadedScenarios | undefined,
): ScenarioResults | undefined {
  const [results, setResults] = useState<ScenarioResults>();
  useEffect(() => {
    if (!prepared || !file) return setResults(undefined);
    const scenarios = withCurrentNames(prepared, file);
    const all: ListedResult[] = [];
    const runSlice = (): void => {
      const deadline = performance.now() + SLICE_MS;
      const remaining = scenarios.slice(all.length);
      for (const scenario of remaining) {
        if (performance.now() > deadline) {
          timer = setTimeout(runSlice);
          return;
        }
        all.push({ ...runScenario(prepared, scenario), scenario });
      }
      setResults({ prepared, file, all });
    };
    let timer = setTimeout(runSlice);
    return () => clearTimeout(timer);
  }, [prepared, file]);
  return results;
}
