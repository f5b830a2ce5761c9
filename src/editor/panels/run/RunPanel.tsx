import { type ReactNode, useLayoutEffect } from 'react';
import { showPanel } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { Spinner } from '../../ui/Feedback.tsx';
import { Panel } from '../../ui/Panel.tsx';
import { RunCommand } from '../RunCommand.tsx';
import { RunHistory } from '../runs/RunHistory.tsx';
import { useRuns } from '../runs/watch.ts';
import { LaunchPage } from './LaunchPage.tsx';
import { StartForm } from './StartForm.tsx';
import { isBusy, type RunTab, showRunTab, useLaunch } from './store.ts';

/**
 * Opens History if the canvas shows a run from elsewhere, such as a terminal, which is listed only there. While a
 * launch is busy, its tab opens instead.
 */
function openTabOfShownRun(): void {
  const { launch } = useLaunch.getState();
  const { chosenId } = useRuns.getState();
  const isFromElsewhere = chosenId !== undefined && chosenId !== launch?.runId;
  showRunTab(isFromElsewhere && !isBusy(launch) ? 'history' : 'run');
}

export default function RunPanel(): ReactNode {
  useLayoutEffect(openTabOfShownRun, []);
  const tab = useLaunch((state) => state.tab);
  const isLoaded = useLaunch((state) => state.isLoaded);
  const launch = useLaunch((state) => state.launch);
  const isFormRequested = useLaunch((state) => state.form !== undefined);
  const showsLaunch = tab === 'run' && launch !== undefined && !isFormRequested;
  const showsForm = tab === 'run' && !showsLaunch;
  return (
    <Panel
      title="Run"
      flush={!showsForm}
      onClose={() => showPanel(undefined)}
      actions={
        <>
          <TabButton tab="run">Current</TabButton>
          <TabButton tab="history">History</TabButton>
        </>
      }
      footer={showsForm && <RunCommand />}
    >
      {showsLaunch && <LaunchPage key={launch.id} launch={launch} />}
      {showsForm && (isLoaded ? <StartForm /> : <Spinner label="Looking for a run" />)}
      {tab === 'history' && <RunHistory />}
    </Panel>
  );
}

function TabButton({ tab, children }: { tab: RunTab; children: ReactNode }): ReactNode {
  const isSelected = useLaunch((state) => state.tab === tab);
  return (
    <Button variant="ghost" size="small" aria-pressed={isSelected} onClick={() => showRunTab(tab)}>
      {children}
    </Button>
  );
}
