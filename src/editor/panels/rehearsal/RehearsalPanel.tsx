import { type ReactNode, useEffect, useMemo } from 'react';
import { type Stage, stageOf } from '../../../rehearsal/stage.ts';
import { messageOf } from '../../../workflow/errors.ts';
import { useSettledWorkflow } from '../../store/settled.ts';
import { showPanel } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { Badge, Callout, Spinner } from '../../ui/Feedback.tsx';
import { Panel } from '../../ui/Panel.tsx';
import { CoverageView } from './CoverageView.tsx';
import { ScenarioList, Verdict } from './ScenarioList.tsx';
import { useScenarioFile, watchScenarioFile } from './scenario-file.ts';
import { useRehearsal } from './session.ts';
import { useResults } from './use-results.ts';
import { Controls, useReplayed, Walkthrough } from './Walkthrough.tsx';

function useStage(): { stage?: Stage; obstacle?: string } {
  const workflow = useSettledWorkflow();
  return useMemo(() => {
    try {
      return { stage: stageOf(workflow) };
    } catch (error) {
      return { obstacle: messageOf(error) };
    }
  }, [workflow]);
}

export default function RehearsalPanel(): ReactNode {
  useEffect(watchScenarioFile, []);
  const { stage, obstacle } = useStage();
  const { file, failure } = useScenarioFile();
  const results = useResults(stage, file);
  const rehearsal = useReplayed(stage);
  const [tab, scenario] = [useRehearsal((session) => session.tab), useRehearsal((session) => session.scenario)];
  const opened = results?.all.find(({ name }) => name === scenario);
  const failing = results?.all.filter(({ passed }) => !passed).length;
  const tabButton = (name: typeof tab, children: ReactNode): ReactNode => (
    <Button
      variant="ghost"
      size="small"
      aria-pressed={tab === name}
      onClick={() => useRehearsal.setState({ tab: name })}
    >
      {children}
    </Button>
  );

  return (
    <Panel
      title="Rehearse"
      onClose={() => showPanel(undefined)}
      actions={
        <>
          {tabButton('rehearsal', 'Rehearsal')}
          {tabButton(
            'scenarios',
            <>
              Scenarios
              {failure && <Badge tone="danger">Error</Badge>}
              {Boolean(failing) && <Badge tone="danger">{failing} failing</Badge>}
            </>,
          )}
        </>
      }
      footer={tab === 'rehearsal' && rehearsal && <Controls rehearsal={rehearsal} />}
    >
      {obstacle && <Callout tone="warning">{obstacle}</Callout>}
      {stage && tab === 'rehearsal' && (
        <>
          {opened && <Verdict result={opened} />}
          <Walkthrough stage={stage} rehearsal={rehearsal} />
        </>
      )}
      {stage && tab === 'scenarios' && (
        <>
          {failure ? <Callout tone="danger">{failure}</Callout> : !results && <Spinner label="Running the scenarios" />}
          {results && <ScenarioList results={results} />}
          {results && <CoverageView results={results} />}
        </>
      )}
    </Panel>
  );
}
