import { type ReactNode, useEffect, useMemo } from 'react';
import {
  type EnteredCalls,
  type PreparedWorkflow,
  preparedForNames,
  prepareWorkflow,
} from '../../../rehearsal/prepare.ts';
import { messageOf } from '../../../workflow/errors.ts';
import { useCalled } from '../../store/called.ts';
import { useFirstValidatorError } from '../../store/problems.ts';
import { useSettledWorkflow } from '../../store/settled.ts';
import { showPanel } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { Badge, Callout, Spinner } from '../../ui/Feedback.tsx';
import { Checkbox } from '../../ui/Field.tsx';
import { Panel } from '../../ui/Panel.tsx';
import { CoverageView } from './CoverageView.tsx';
import { RehearsalControls } from './RehearsalControls.tsx';
import { RehearsalView } from './RehearsalView.tsx';
import { ScenarioList } from './ScenarioList.tsx';
import { ScenarioOutcome } from './ScenarioOutcome.tsx';
import { useScenarioFile, watchScenarioFile } from './scenario-file.ts';
import { useRehearsal } from './session.ts';
import { useCurrentRehearsal } from './use-current-rehearsal.ts';
import { useFailureMarks } from './use-failure-marks.ts';
import { useResults } from './use-results.ts';

function usePreparedWorkflow(entered: EnteredCalls): { prepared?: PreparedWorkflow; prepareError?: string } {
  const workflow = useSettledWorkflow();
  const called = useCalled();
  return useMemo(() => {
    try {
      return { prepared: prepareWorkflow(workflow, called, entered) };
    } catch (error) {
      return { prepareError: messageOf(error) };
    }
  }, [workflow, called, entered]);
}

function TabButton({ tab, children }: { tab: 'rehearsal' | 'scenarios'; children: ReactNode }): ReactNode {
  const isSelected = useRehearsal((session) => session.tab === tab);
  return (
    <Button variant="ghost" size="small" aria-pressed={isSelected} onClick={() => useRehearsal.setState({ tab })}>
      {children}
    </Button>
  );
}

export default function RehearsalPanel(): ReactNode {
  useEffect(watchScenarioFile, []);
  const entered = useRehearsal((session) => session.entered);
  const { prepared, prepareError } = usePreparedWorkflow(entered);
  const { file, readError } = useScenarioFile();
  const workflowError = useFirstValidatorError();
  const results = useResults(prepared && preparedForNames(prepared, []), file);
  const rehearsal = useCurrentRehearsal(prepared);
  const tab = useRehearsal((session) => session.tab);
  const scenarioName = useRehearsal((session) => session.scenarioName);
  const showsScenarios = tab === 'scenarios' || scenarioName !== undefined;
  useFailureMarks(showsScenarios ? results : undefined, tab === 'scenarios' ? undefined : scenarioName);

  const allResults = results?.all ?? [];
  const openedResult = allResults.find(({ name }) => name === scenarioName);
  const failingCount = allResults.filter(({ passed }) => !passed).length;
  const errorNotice = workflowError && (
    <Callout tone="warning">No scenario can pass while the workflow has an error. {workflowError.message}</Callout>
  );

  return (
    <Panel
      title="Rehearse"
      onClose={() => showPanel(undefined)}
      actions={
        <>
          <TabButton tab="rehearsal">Rehearsal</TabButton>
          <TabButton tab="scenarios">
            Scenarios
            {readError && <Badge tone="danger">Error</Badge>}
            {failingCount > 0 && <Badge tone="danger">{failingCount} failing</Badge>}
          </TabButton>
        </>
      }
      footer={tab === 'rehearsal' && rehearsal && <RehearsalControls rehearsal={rehearsal} />}
    >
      {prepareError && <Callout tone="warning">{prepareError}</Callout>}
      {prepared && tab === 'rehearsal' && (
        <>
          {openedResult && (errorNotice || <ScenarioOutcome result={openedResult} />)}
          {Object.keys(prepared.called).length > 0 && (
            <Checkbox
              label="Step through called workflows"
              checked={entered === 'all' || entered.length > 0}
              onChange={({ target }) => useRehearsal.setState({ entered: target.checked ? 'all' : [] })}
            />
          )}
          <RehearsalView prepared={prepared} rehearsal={rehearsal} />
        </>
      )}
      {prepared && tab === 'scenarios' && (
        <>
          {readError && <Callout tone="danger">{readError}</Callout>}
          {!readError && !results && <Spinner label="Running the scenarios" />}
          {allResults.length > 0 && errorNotice}
          {results && <ScenarioList results={results} hasErrors={workflowError !== undefined} />}
          {results && !workflowError && <CoverageView results={results} />}
        </>
      )}
    </Panel>
  );
}
