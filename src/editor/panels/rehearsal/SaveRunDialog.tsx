import type { ReactNode } from 'react';
import type { RunRecord } from '../../../engine/record.ts';
import { prepareWorkflow } from '../../../rehearsal/prepare.ts';
import type { Scenario } from '../../../rehearsal/scenario.ts';
import { scenarioOfRun } from '../../../rehearsal/scenario-from-run.ts';
import { useCalled } from '../../store/called.ts';
import { currentWorkflow } from '../../store/document.ts';
import { SaveScenarioDialog } from './SaveScenarioDialog.tsx';

export default function SaveRunDialog({ run, onClose }: { run: RunRecord; onClose(): void }): ReactNode {
  function createScenario(name: string): Scenario {
    // A real run goes through the steps of all called workflows.
    const prepared = prepareWorkflow(currentWorkflow(), useCalled.getState(), 'all');
    return scenarioOfRun(prepared, run, name);
  }
  return <SaveScenarioDialog createScenario={createScenario} onClose={onClose} />;
}
