import type { ReactNode } from 'react';
import type { RunRecord } from '../../../engine/state.ts';
import { scenarioOfRun } from '../../../rehearsal/past-run.ts';
import { stageOf } from '../../../rehearsal/stage.ts';
import { currentWorkflow } from '../../store/document.ts';
import { SaveScenarioDialog } from './SaveScenarioDialog.tsx';

export default function SaveRunDialog({ run, onClose }: { run: RunRecord; onClose(): void }): ReactNode {
  return (
    <SaveScenarioDialog
      scenarioNamed={(name) => scenarioOfRun(stageOf(currentWorkflow()), run, name)}
      onClose={onClose}
    />
  );
}
