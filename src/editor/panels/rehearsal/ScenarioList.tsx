import { Check, FlaskConical, Minus, Trash2, X } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { withoutScenario, withScenarios } from '../../../rehearsal/edit-scenarios.ts';
import { playScenario } from '../../../rehearsal/run-scenario.ts';
import type { Scenario } from '../../../rehearsal/scenario.ts';
import { lineFinder } from '../../../rehearsal/yaml-document.ts';
import { focusPanel } from '../../commands/focus.ts';
import { IconButton } from '../../ui/Button.tsx';
import { EmptyState } from '../../ui/Feedback.tsx';
import { toast, toastError } from '../../ui/notices.ts';
import styles from './Rehearsal.module.css';
import { changeScenarioFile } from './scenario-file.ts';
import { openScenario } from './session.ts';
import type { ScenarioResults } from './use-results.ts';

async function deleteScenario(scenario: Scenario): Promise<void> {
  let textBefore = '';
  let textAfter = '';
  await changeScenarioFile((text) => {
    textBefore = text;
    textAfter = withoutScenario(text, scenario.name);
    return textAfter;
  });
  // The old text restores the scenario's place and comments too, but only if nothing else has changed since.
  const restore = (text: string): string => (text === textAfter ? textBefore : withScenarios(text, [scenario]));
  const undo = (): unknown => changeScenarioFile(restore).catch(toastError);
  toast(`Deleted the scenario “${scenario.name}”.`, { action: { label: 'Undo', run: undo } });
  focusPanel();
}

function ResultIcon({ passed, workflowHasErrors }: { passed: boolean; workflowHasErrors: boolean }): ReactNode {
  if (!passed) return <X className={styles.danger} role="img" aria-label="Fails" />;
  if (workflowHasErrors) return <Minus role="img" aria-label="Cannot pass yet" />;
  return <Check className={styles.success} role="img" aria-label="Passes" />;
}

interface ScenarioListProps {
  results: ScenarioResults;
  /** No scenario passes while the workflow has errors. */
  workflowHasErrors: boolean;
}

export function ScenarioList({ results: { prepared, file, all }, workflowHasErrors }: ScenarioListProps): ReactNode {
  const lineOf = useMemo(() => lineFinder(file.text), [file.text]);
  if (all.length === 0) {
    return (
      <EmptyState icon={FlaskConical} title="No scenarios yet">
        Rehearse to the end and save it, or save a past run from the Run panel. Scenarios run again after every edit,
        and in CI with <code>runsheet test</code>.
      </EmptyState>
    );
  }
  // Each result keeps its index in the file, by which the line of an error is found.
  const indexed = [...all.entries()];
  const failing = indexed.filter(([, { passed }]) => !passed);
  const passing = indexed.filter(([, { passed }]) => passed);
  const passCount = workflowHasErrors ? 0 : passing.length;
  return (
    <section className="stack" aria-label="Scenarios">
      <h3 aria-live="polite">
        {passCount} of {all.length} {passCount === 1 ? 'passes' : 'pass'}
      </h3>
      <ul>
        {[...failing, ...passing].map(([index, { name, passed, message, error, scenario }]) => (
          <li key={name} className={styles.row} aria-label={name}>
            <ResultIcon passed={passed} workflowHasErrors={workflowHasErrors} />
            <button
              type="button"
              className={styles.title}
              title={name}
              onClick={() => openScenario(playScenario(prepared, scenario), { isFailing: !passed })}
            >
              {name}
            </button>
            <IconButton
              icon={Trash2}
              label="Delete scenario"
              size="small"
              onClick={() => deleteScenario(scenario).catch(toastError)}
            />
            {message && (
              <p className={styles.detail}>
                {error && `At line ${lineOf(['scenarios', index, ...error.keyPath])}: `}
                {message}
              </p>
            )}
          </li>
        ))}
      </ul>
      <p className="note">
        Saved in <code>{file.path}</code>
      </p>
    </section>
  );
}
