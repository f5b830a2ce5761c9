import { type ReactNode, useEffect, useMemo } from 'react';
import { type PreparedWorkflow, preparedForNames, prepareWorkflow } from '../../../rehearsal/prepare.ts';
import type { Rehearsal } from '../../../rehearsal/rehearse.ts';
import { messageOf } from '../../../workflow/errors.ts';
import type { Problem } from '../../../workflow/problem.ts';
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
import { type ListedResult, type ScenarioResults, useResults } from './use-results.ts';

function usePreparedWorkflow(): { prepared?: PreparedWorkflow; prepareError?: string } {
  const expandedCalls = useRehearsal((session) => session.expandedCalls);
  const workflow = useSettledWorkflow();
  const called = useCalled();
  return useMemo(() => {
    try {
      return { prepared: prepareWorkflow(workflow, called, expandedCalls) };
    } catch (error) {
      return { prepareError: messageOf(error) };
    }
  }, [workflow, called, expandedCalls]);
}

/** The canvas marks every failure on the Scenarios tab. On the other tab it marks only that of the opened scenario. */
function useFailureMarksOfTab(results: ScenarioResults | undefined): void {
  const marksAll = useRehearsal((session) => session.tab === 'scenarios');
  const openedName = useRehearsal((session) => session.scenarioName);
  const marksAny = marksAll || openedName !== undefined;
  const onlyName = marksAll ? undefined : openedName;
  useFailureMarks(marksAny ? results : undefined, onlyName);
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
  const { prepared, prepareError } = usePreparedWorkflow();
  const { file, readError } = useScenarioFile();
  const workflowError = useFirstValidatorError();
  // Each scenario says which called workflows it steps through, so the results must not depend on `expandedCalls`.
  const withNoCallsExpanded = prepared && preparedForNames(prepared, []);
  const results = useResults(withNoCallsExpanded, file);
  const rehearsal = useCurrentRehearsal(prepared);
  const tab = useRehearsal((session) => session.tab);
  const scenarioName = useRehearsal((session) => session.scenarioName);
  useFailureMarksOfTab(results);

  const allResults = results?.all ?? [];
  const openedResult = allResults.find(({ name }) => name === scenarioName);
  const failingCount = allResults.filter(({ passed }) => !passed).length;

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
        <RehearsalTab
          prepared={prepared}
          rehearsal={rehearsal}
          openedResult={openedResult}
          workflowError={workflowError}
        />
      )}
      {prepared && tab === 'scenarios' && (
        <ScenariosTab results={results} readError={readError} workflowError={workflowError} />
      )}
    </Panel>
  );
}

function WorkflowErrorNotice({ error }: { error: Problem }): ReactNode {
  return <Callout tone="warning">No scenario can pass while the workflow has an error. {error.message}</Callout>;
}

interface RehearsalTabProps {
  prepared: PreparedWorkflow;
  rehearsal?: Rehearsal;
  /** The result of the saved scenario that the rehearsal came from. */
  openedResult?: ListedResult;
  workflowError?: Problem;
}

function RehearsalTab({ prepared, rehearsal, openedResult, workflowError }: RehearsalTabProps): ReactNode {
  const expandedCalls = useRehearsal((session) => session.expandedCalls);
  const expandsAnyCall = expandedCalls === 'all' || expandedCalls.length > 0;
  const hasCalls = Object.keys(prepared.called).length > 0;
  return (
    <>
      {openedResult && workflowError && <WorkflowErrorNotice error={workflowError} />}
      {openedResult && !workflowError && <ScenarioOutcome result={openedResult} />}
      {hasCalls && (
        <Checkbox
          label="Step through called workflows"
          checked={expandsAnyCall}
          onChange={({ target }) => useRehearsal.setState({ expandedCalls: target.checked ? 'all' : [] })}
        />
      )}
      <RehearsalView prepared={prepared} rehearsal={rehearsal} />
    </>
  );
}

interface ScenariosTabProps {
  results?: ScenarioResults;
  readError?: string;
  workflowError?: Problem;
}

function ScenariosTab({ results, readError, workflowError }: ScenariosTabProps): ReactNode {
  const hasScenarios = results !== undefined && results.all.length > 0;
  return (
    <>
      {readError && <Callout tone="danger">{readError}</Callout>}
      {!readError && !results && <Spinner label="Running the scenarios" />}
      {hasScenarios && workflowError && <WorkflowErrorNotice error={workflowError} />}
      {results && <ScenarioList results={results} workflowHasErrors={workflowError !== undefined} />}
      {results && !workflowError && <CoverageView results={results} />}
    </>
  );
}
