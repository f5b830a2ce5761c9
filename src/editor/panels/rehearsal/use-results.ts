import { useEffect, useState } from 'react';
import { renamesBetween } from '../../../rehearsal/renames.ts';
import { runScenario, type ScenarioResult } from '../../../rehearsal/run-scenario.ts';
import type { Scenario } from '../../../rehearsal/scenario.ts';
import { readScenarios, withRenames } from '../../../rehearsal/scenario-file.ts';
import type { Stage } from '../../../rehearsal/stage.ts';
import type { ScenarioFile } from './scenario-file.ts';

const SLICE_MS = 12;

export interface Results {
  stage: Stage;
  file: ScenarioFile;
  /** In the order of the file. */
  all: (ScenarioResult & { scenario: Scenario })[];
}

/** The file learns of a rename only when the workflow is saved. */
function scenariosFor({ workflow }: Stage, { text, scenarios, namedAfter }: ScenarioFile): Scenario[] {
  const renames = renamesBetween(namedAfter, workflow);
  try {
    return renames ? readScenarios(withRenames(text, renames)) : scenarios;
  } catch {
    // Each scenario then says which name it misses.
    return scenarios;
  }
}

/** Runs the scenarios after each change, in slices so that typing goes on. Until then, the last results stand. */
export function useResults(stage: Stage | undefined, file: ScenarioFile | undefined): Results | undefined {
  const [results, setResults] = useState<Results>();
  useEffect(() => {
    if (!stage || !file) return setResults(undefined);
    const scenarios = scenariosFor(stage, file);
    const all: Results['all'] = [];
    const work = (): void => {
      const until = performance.now() + SLICE_MS;
      for (const scenario of scenarios.slice(all.length)) {
        if (performance.now() > until) {
          timer = setTimeout(work);
          return;
        }
        all.push({ ...runScenario(stage, scenario), scenario });
      }
      setResults({ stage, file, all });
    };
    let timer = setTimeout(work);
    return () => clearTimeout(timer);
  }, [stage, file]);
  return results;
}
