import { Check, FlaskConical, Trash2, X } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { playScenario } from '../../../rehearsal/run-scenario.ts';
import type { Scenario } from '../../../rehearsal/scenario.ts';
import { lineFinder, withoutScenario, withScenarios } from '../../../rehearsal/scenario-file.ts';
import { focusPanel } from '../../commands/focus.ts';
import { IconButton } from '../../ui/Button.tsx';
import { Callout, EmptyState } from '../../ui/Feedback.tsx';
import { toast, toastError } from '../../ui/notices.ts';
import styles from './Rehearsal.module.css';
import { changeScenarioFile } from './scenario-file.ts';
import { openScenario } from './session.ts';
import type { Results } from './use-results.ts';

type Result = Results['all'][number];

async function remove(scenario: Scenario): Promise<void> {
  let [before, after] = ['', ''];
  await changeScenarioFile((text) => {
    [before, after] = [text, withoutScenario(text, scenario.name)];
    return after;
  });
  const run = (): unknown =>
    changeScenarioFile((text) => (text === after ? before : withScenarios(text, [scenario]))).catch(toastError);
  toast(`Deleted the scenario “${scenario.name}”.`, { action: { label: 'Undo', run } });
  focusPanel();
}

export function ScenarioList({ results: { stage, file, all } }: { results: Results }): ReactNode {
  const lineOf = useMemo(() => lineFinder(file.text), [file.text]);
  if (all.length === 0) {
    return (
      <EmptyState icon={FlaskConical} title="No scenarios yet">
        Rehearse to the end and save it, or save a past run from Runs. Scenarios run again after every edit, and in CI
        with <code>runsheet test</code>.
      </EmptyState>
    );
  }
  const passing = all.filter(({ passed }) => passed).length;
  const failingFirst = [...all.entries()].sort(([, a], [, b]) => Number(a.passed) - Number(b.passed));
  return (
    <section className="stack" aria-label="Scenarios">
      <h3 aria-live="polite">
        {passing} of {all.length} {passing === 1 ? 'passes' : 'pass'}
      </h3>
      <ul>
        {failingFirst.map(([index, result]) => {
          const { name, passed, message, mistake, scenario } = result;
          const Icon = passed ? Check : X;
          return (
            <li key={name} className={styles.row} aria-label={name}>
              <Icon
                className={passed ? styles.success : styles.danger}
                role="img"
                aria-label={passed ? 'Passes' : 'Fails'}
              />
              <button
                type="button"
                className={styles.title}
                title={name}
                onClick={() => openScenario(playScenario(stage, scenario))}
              >
                {name}
              </button>
              <IconButton
                icon={Trash2}
                label="Delete scenario"
                size="small"
                onClick={() => remove(scenario).catch(toastError)}
              />
              {message && (
                <p className={styles.detail}>
                  {mistake && `At line ${lineOf(['scenarios', index, ...mistake.place])}: `}
                  {message}
                </p>
              )}
            </li>
          );
        })}
      </ul>
      <p className="note">
        Kept in <code>{file.path}</code>
      </p>
    </section>
  );
}

const MAX_STEPS_SHOWN = 8;

/** The part of a path around the place where it departs. */
function around(path: string[], at: number): string {
  const from = Math.max(0, at - MAX_STEPS_SHOWN / 2);
  const to = from + MAX_STEPS_SHOWN;
  return [from > 0 && '…', ...path.slice(from, to), to < path.length && '…'].filter(Boolean).join(' → ') || 'No steps';
}

/** How the saved scenario, from which the rehearsal was opened, fares on the workflow as it stands. */
export function Verdict({
  result: { name, passed, message, scenario, path, departure },
}: {
  result: Result;
}): ReactNode {
  const expected = scenario.expect?.path;
  if (passed) return <p className="note">The saved scenario “{name}” passes.</p>;
  return (
    <Callout tone="danger">
      <div className="stack">
        <p>
          <strong>“{name}” fails.</strong> {message}
        </p>
        {expected && departure && (
          <dl className={styles.paths}>
            <dt>Expected</dt>
            <dd>{around(expected, departure.at)}</dd>
            <dt>Actual</dt>
            <dd>{around(path, departure.at)}</dd>
          </dl>
        )}
      </div>
    </Callout>
  );
}
