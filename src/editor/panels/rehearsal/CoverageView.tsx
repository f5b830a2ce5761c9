import { ListPlus } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useState } from 'react';
import {
  type Coverage,
  type CoverageItem,
  countCoverage,
  coverageOf,
  describeItem,
  passedSimulations,
} from '../../../rehearsal/coverage.ts';
import { withScenarios } from '../../../rehearsal/edit-scenarios.ts';
import { generateScenarios } from '../../../rehearsal/generate-scenarios.ts';
import { type PreparedWorkflow, prepareWorkflow } from '../../../rehearsal/prepare.ts';
import { readScenarios } from '../../../rehearsal/read-scenarios.ts';
import type { Simulation } from '../../../rehearsal/simulation.ts';
import { focusPanel } from '../../commands/focus.ts';
import { useCalled } from '../../store/called.ts';
import { currentWorkflow } from '../../store/document.ts';
import { drawRun, type StepProgress } from '../../store/overlay.ts';
import { MAIN_FLOW_ID, revealNode } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { Callout } from '../../ui/Feedback.tsx';
import { counted } from '../../ui/format.ts';
import { toast, toastError } from '../../ui/notices.ts';
import { useOneAtATime } from '../../ui/use-one-at-a-time.ts';
import styles from './Rehearsal.module.css';
import { changeScenarioFile } from './scenario-file.ts';
import type { ScenarioResults } from './use-results.ts';

const MAX_LISTED = 50;
const KINDS = [
  { kind: 'step', title: 'Steps' },
  { kind: 'branch', title: 'Branches' },
  { kind: 'failure', title: 'Failure paths' },
] as const;

/**
 * A step is `missed` if no scenario reaches it. It is `partly` covered if a scenario reaches it, but one of its
 * branches or its failure path is never taken.
 */
function progressByStep({ items, uncovered }: Coverage): Map<string, StepProgress> {
  const steps = new Map<string, StepProgress>(items.map(({ nodeId }) => [nodeId, 'covered']));
  for (const { nodeId } of uncovered) steps.set(nodeId, 'partly');
  for (const { nodeId, kind } of uncovered) {
    if (kind === 'step') steps.set(nodeId, 'missed');
  }
  return steps;
}

function drawCoverage(coverage: Coverage, simulations: Simulation[]): void {
  const wires = new Set(simulations.flatMap(({ state }) => state.record.wires));
  const missedWires = new Set(coverage.uncovered.flatMap((item) => item.wires));
  drawRun('rehearsed', { steps: progressByStep(coverage), wires, missedWires, hooks: new Map() });
}

interface ScenarioSearch {
  /** The uncovered parts for which the last search found no scenario. It is empty again once the workflow changes. */
  notFound: CoverageItem[];
  addScenarios(): Promise<void>;
}

/** Searches for scenarios that cover the rest of the workflow, and adds them to the scenario file. */
function useScenarioSearch(prepared: PreparedWorkflow, uncovered: CoverageItem[]): ScenarioSearch {
  const [lastSearch, setLastSearch] = useState<{ prepared: PreparedWorkflow; notFoundKeys: Set<string> }>();

  const addScenarios = useOneAtATime(async () => {
    let addedCount = 0;
    await changeScenarioFile((text) => {
      // `prepared` follows an edit only once typing pauses, but the file already has the current names.
      const latest = prepareWorkflow(currentWorkflow(), useCalled.getState());
      const generated = generateScenarios(latest, readScenarios(text));
      addedCount = generated.scenarios.length;
      setLastSearch({ prepared, notFoundKeys: new Set(generated.uncovered.map(({ key }) => key)) });
      return addedCount > 0 ? withScenarios(text, generated.scenarios) : text;
    });
    toast(addedCount > 0 ? `Added ${counted(addedCount, 'scenario')}.` : 'The search found no scenario to add.');
    focusPanel();
  });

  const isSearchCurrent = lastSearch?.prepared === prepared;
  const notFound = isSearchCurrent ? uncovered.filter(({ key }) => lastSearch.notFoundKeys.has(key)) : [];
  return { notFound, addScenarios };
}

/** Shows what no passing scenario covers, in a list and on the canvas. */
export function CoverageView({ results: { prepared, all } }: { results: ScenarioResults }): ReactNode {
  const simulations = useMemo(() => passedSimulations(all), [all]);
  const coverage = useMemo(() => coverageOf(prepared, simulations), [prepared, simulations]);
  const { items, uncovered } = coverage;
  const { notFound, addScenarios } = useScenarioSearch(prepared, uncovered);

  useEffect(() => {
    // With no passing scenario, the canvas would only show every step as missed.
    if (simulations.length === 0) return;
    drawCoverage(coverage, simulations);
    return () => drawRun('rehearsed', undefined);
  }, [simulations, coverage]);

  if (items.length === 0) return null;
  const hasFailingScenario = simulations.length < all.length;
  // With no scenario, the list of what is uncovered would name every part. After a search, the list of what the search
  // could not find replaces it.
  const showsUncovered = all.length > 0 && uncovered.length > 0 && notFound.length === 0;
  const hasPartsToSearchFor = uncovered.length > notFound.length;
  return (
    <section className={styles.coverage} aria-label="Coverage">
      <h3>Coverage</h3>
      <CoverageCounts coverage={coverage} />
      {hasFailingScenario && <p className="note">Scenarios that fail do not count.</p>}
      {uncovered.length === 0 && <p>The scenarios cover every part of the workflow.</p>}
      {showsUncovered && <ItemList title="No passing scenario takes" items={uncovered} />}
      {notFound.length > 0 && (
        <Callout tone="warning">
          <ItemList title="The search found no run that takes" items={notFound} />
        </Callout>
      )}
      {hasPartsToSearchFor && (
        <div>
          <Button icon={ListPlus} onClick={() => addScenarios().catch(toastError)}>
            Add scenarios for the rest
          </Button>
        </div>
      )}
    </section>
  );
}

function CoverageCounts({ coverage }: { coverage: Coverage }): ReactNode {
  const counts = KINDS.map(({ kind, title }) => ({ title, ...countCoverage(coverage, kind) }));
  const present = counts.filter(({ all }) => all > 0);
  return (
    <dl className={styles.figures}>
      {present.map(({ title, taken, all }) => (
        <div key={title}>
          <dt>{title}</dt>
          <dd>
            {taken} of {all}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function ItemList({ title, items }: { title: string; items: CoverageItem[] }): ReactNode {
  return (
    <div>
      <p>{title}:</p>
      <ul className={styles.uncovered} aria-label={title}>
        {items.slice(0, MAX_LISTED).map((item) => (
          <li key={`${item.key} ${item.branch}`}>
            <button type="button" onClick={() => revealNode(item.nodeId, MAIN_FLOW_ID)}>
              {describeItem(item)}
            </button>
          </li>
        ))}
        {items.length > MAX_LISTED && <li>and {items.length - MAX_LISTED} more</li>}
      </ul>
    </div>
  );
}
