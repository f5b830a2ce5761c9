import type { ReactNode } from 'react';
import type { RunRecord } from '../../../engine/record.ts';
import { prepareWorkflow } from '../../../rehearsal/prepare.ts';
import { scenarioOfRun } from '../../../rehearsal/scenario-from-run.ts';
import { useCalled } from '../../store/called.ts';
import { currentWorkflow } from '../../store/document.ts';
import { SaveScenarioDialog } from './SaveScenarioDialog.tsx';

export default function SaveRunDialog({ run, onClose }: { run: RunRecord; onClose(): void }): ReactNode {
  return (
    <SaveScenarioDialog
      createScenario={(name) =>
        scenarioOfRun(prepareWorkflow(currentWorkflow(), useCalled.getState(), 'all'), run, name)
      }
      onClose={onClose}
    />
  );
}
