import { ListPlus } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { coverageOf, type Part, partInWords } from '../../../rehearsal/coverage.ts';
import { readScenarios, withScenarios } from '../../../rehearsal/scenario-file.ts';
import { type Stage, stageOf } from '../../../rehearsal/stage.ts';
import { scenariosForTheRest } from '../../../rehearsal/the-rest.ts';
import { focusPanel } from '../../commands/focus.ts';
import { currentWorkflow } from '../../store/document.ts';
import { drawRun, type StepProgress } from '../../store/overlay.ts';
import { revealNode } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { Callout } from '../../ui/Feedback.tsx';
import { counted } from '../../ui/format.ts';
import { toast, toastError } from '../../ui/notices.ts';
import { useOneAtATime } from '../../ui/use-one-at-a-time.ts';
import styles from './Rehearsal.module.css';
import { changeScenarioFile } from './scenario-file.ts';
import type { Results } from './use-results.ts';

const MAX_LISTED = 50;
const NOUNS = { step: 'Steps', branch: 'Branches', failure: 'Failure paths' };

function stepsOf(parts: Part[], missed: Part[]): Map<string, StepProgress> {
  const steps = new Map<string, StepProgress>(parts.map(({ nodeId }) => [nodeId, 'covered']));
  for (const { nodeId } of missed) steps.set(nodeId, 'partly');
  for (const { nodeId, kind } of missed) if (kind === 'step') steps.set(nodeId, 'missed');
  return steps;
}

/** What no scenario takes, in a list and on the canvas. */
export function CoverageView({ results: { stage, all } }: { results: Results }): ReactNode {
  const walks = useMemo(() => all.map(({ rehearsal }) => rehearsal.walk), [all]);
  const { parts, missed } = useMemo(() => coverageOf(stage, walks), [stage, walks]);
  const [search, setSearch] = useState<{ stage: Stage; unreachable: Part[] }>();
  const unreachable = search?.stage === stage ? search.unreachable : [];

  useEffect(() => {
    if (walks.length === 0) return;
    const wires = new Set(walks.flatMap(({ state }) => state.record.wires));
    const missedWires = new Set(missed.flatMap((part) => part.wires));
    drawRun('rehearsed', { steps: stepsOf(parts, missed), wires, missedWires, hooks: new Map() });
    return () => drawRun('rehearsed', undefined);
  }, [walks, parts, missed]);

  const addTheRest = useOneAtATime(async () => {
    let count = 0;
    await changeScenarioFile((text) => {
      const rest = scenariosForTheRest(stageOf(currentWorkflow()), readScenarios(text));
      count = rest.scenarios.length;
      setSearch({ stage, unreachable: rest.unreachable });
      return count > 0 ? withScenarios(text, rest.scenarios) : text;
    });
    toast(count > 0 ? `Added ${counted(count, 'scenario')}.` : 'No way was found to the rest.');
    focusPanel();
  });

  if (parts.length === 0) return null;
  const countOf = (among: Part[], kind: string): number => among.filter((part) => part.kind === kind).length;
  return (
    <section className={styles.coverage} aria-label="Coverage">
      <h3>Coverage</h3>
      <dl className={styles.figures}>
        {Object.entries(NOUNS).map(
          ([kind, noun]) =>
            countOf(parts, kind) > 0 && (
              <div key={kind}>
                <dt>{noun}</dt>
                <dd>
                  {countOf(parts, kind) - countOf(missed, kind)} of {countOf(parts, kind)}
                </dd>
              </div>
            ),
        )}
      </dl>
      {missed.length === 0 && <p>The scenarios take every part of the workflow.</p>}
      {unreachable.length > 0 ? (
        <Callout tone="warning">
          <PartList title="No way was found to" parts={unreachable} />
        </Callout>
      ) : (
        all.length > 0 && missed.length > 0 && <PartList title="No scenario takes" parts={missed} />
      )}
      {missed.length > unreachable.length && (
        <div>
          <Button icon={ListPlus} onClick={() => addTheRest().catch(toastError)}>
            Add scenarios for the rest
          </Button>
        </div>
      )}
    </section>
  );
}

function PartList({ title, parts }: { title: string; parts: Part[] }): ReactNode {
  return (
    <div>
      <p>{title}:</p>
      <ul className={styles.missed} aria-label={title}>
        {parts.slice(0, MAX_LISTED).map((part) => (
          <li key={partInWords(part) + part.port}>
            <button type="button" onClick={() => revealNode(part.nodeId, undefined)}>
              {partInWords(part)}
            </button>
          </li>
        ))}
        {parts.length > MAX_LISTED && <li>and {parts.length - MAX_LISTED} more</li>}
      </ul>
    </div>
  );
}
