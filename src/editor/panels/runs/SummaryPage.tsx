import { ArrowLeft } from 'lucide-react';
import { type ReactNode, useCallback, useEffect, useState } from 'react';
import type { RevisionSummary, StepSummary } from '../../../server/contract.ts';
import { tokensPerRun } from '../../../workflow/tokens.ts';
import { backend } from '../../backend/backend.ts';
import { currentWorkflow, useDocument } from '../../store/document.ts';
import { drawRun } from '../../store/overlay.ts';
import { IconButton } from '../../ui/Button.tsx';
import { Callout, Spinner } from '../../ui/Feedback.tsx';
import { Field, FieldRow, Select } from '../../ui/Field.tsx';
import { counted } from '../../ui/format.ts';
import { useRevisionOnCanvas, workflowAtRevision } from './drawing.ts';
import styles from './Runs.module.css';
import { startTimeOf } from './statuses.ts';
import { overlayOfSummary, timeOf } from './summary-overlay.ts';
import { useReply } from './use-reply.ts';

const NO_FIGURE = '–';
const NO_REVISION_INDEX = -1;

function askForSummary(): Promise<{ revisions: RevisionSummary[] }> | undefined {
  const { path: file, workflow } = useDocument.getState();
  return backend.local?.runSummary({ file, id: workflow.id, name: workflow.name });
}

/** Totals for each step, in the panel and on the canvas. */
export function SummaryPage({ onBack }: { onBack(): void }): ReactNode {
  const { reply, failure } = useReply(askForSummary);
  return (
    <section className={styles.scrolled} aria-label="Summary">
      <div className={styles.bar}>
        <IconButton icon={ArrowLeft} label="All runs" size="small" onClick={onBack} />
        <h3>Summary</h3>
      </div>
      {failure && <Callout tone="danger">{failure}</Callout>}
      {!reply && !failure && <Spinner label="Adding up the runs" />}
      {reply && <Revisions revisions={reply.revisions} />}
    </section>
  );
}

const nameOf = ({ revision }: RevisionSummary): string => revision ?? 'Unknown';

/** Draws a revision's figures on the canvas, on the workflow as it was then if Runsheet has a copy. */
function useSummaryOnCanvas(summary: RevisionSummary | undefined): void {
  const loadWorkflow = useCallback(() => workflowAtRevision(summary?.revision), [summary]);
  const { reply: workflow } = useReply(loadWorkflow);
  useRevisionOnCanvas(workflow);
  useEffect(() => {
    drawRun('summary', summary && overlayOfSummary(summary, workflow ?? currentWorkflow()));
    return () => drawRun('summary', undefined);
  }, [summary, workflow]);
}

function Revisions({ revisions }: { revisions: RevisionSummary[] }): ReactNode {
  const [chosenIndex, setChosenIndex] = useState(0);
  const [comparedIndex, setComparedIndex] = useState(1);
  const chosen = revisions[chosenIndex];
  const compared = comparedIndex === chosenIndex ? undefined : revisions[comparedIndex];
  useSummaryOnCanvas(chosen);

  if (!chosen) return null;
  const options = revisions.map((one, index) => (
    <option key={nameOf(one)} value={index}>
      {nameOf(one)} · {counted(one.runs, 'run')}
    </option>
  ));
  const shown = compared ? [chosen, compared] : [chosen];
  return (
    <>
      {revisions.length > 1 && (
        <FieldRow>
          <Field label="Revision">
            <Select value={chosenIndex} onChange={({ target }) => setChosenIndex(Number(target.value))}>
              {options}
            </Select>
          </Field>
          <Field label="Compared with">
            <Select
              value={compared ? comparedIndex : NO_REVISION_INDEX}
              onChange={({ target }) => setComparedIndex(Number(target.value))}
            >
              <option value={NO_REVISION_INDEX}>Nothing</option>
              {options.filter((_option, index) => index !== chosenIndex)}
            </Select>
          </Field>
        </FieldRow>
      )}
      <RunsTable revisions={shown} />
      <StepsTable chosen={chosen} compared={compared} />
      <Notes revisions={shown} />
    </>
  );
}

const RUN_FIGURES: Record<string, (summary: RevisionSummary) => ReactNode> = {
  Runs: ({ runs }) => runs,
  Completed: ({ completed }) => completed,
  Failed: ({ failed }) => failed,
  Time: timeOf,
  Tokens: tokensPerRun,
  Model: ({ models }) => (models.length > 0 ? models.map((model) => <div key={model}>{model}</div>) : undefined),
  'Last run': ({ lastRunAt }) => startTimeOf({ startedAt: lastRunAt }),
};

function RunsTable({ revisions }: { revisions: RevisionSummary[] }): ReactNode {
  return (
    <table className={styles.table} aria-label="Runs by revision">
      <thead>
        <tr>
          <th scope="col">Revision</th>
          {revisions.map((one) => (
            <th key={nameOf(one)} scope="col">
              {nameOf(one)}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {Object.entries(RUN_FIGURES).map(([label, figureOf]) => (
          <tr key={label}>
            <th scope="row">{label}</th>
            {revisions.map((one) => (
              <td key={nameOf(one)}>{figureOf(one) ?? NO_FIGURE}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

const stepsById = (summary?: RevisionSummary): Map<string, StepSummary> =>
  new Map(summary?.steps.map((step) => [step.nodeId, step]));

function StepsTable({ chosen, compared }: { chosen: RevisionSummary; compared?: RevisionSummary }): ReactNode {
  const chosenSteps = stepsById(chosen);
  const comparedSteps = stepsById(compared);
  const ids = new Set([...chosenSteps.keys(), ...comparedSteps.keys()]);
  return (
    <table className={styles.table} aria-label="Steps">
      <thead>
        <tr>
          {['Step', 'Ran', 'Failed', 'Repeated', 'Time', 'Tokens'].map((label) => (
            <th key={label} scope="col">
              {label}
            </th>
          ))}
        </tr>
      </thead>
      {[...ids].map((id) => (
        <tbody key={id}>
          <tr>
            <th scope="row">{(chosenSteps.get(id) ?? comparedSteps.get(id))?.title}</th>
            <StepFigures step={chosenSteps.get(id)} />
          </tr>
          {compared && (
            <tr data-compared>
              <th scope="row">in {nameOf(compared)}</th>
              <StepFigures step={comparedSteps.get(id)} />
            </tr>
          )}
        </tbody>
      ))}
    </table>
  );
}

/** `step` is undefined if the step never ran in that revision. */
function StepFigures({ step }: { step?: StepSummary }): ReactNode {
  const time = step && timeOf(step);
  const tokens = step && tokensPerRun(step);
  return (
    <>
      <td>{step?.ran ?? 0}</td>
      <td className={step?.failed ? styles.danger : undefined}>{step?.failed ?? NO_FIGURE}</td>
      <td>{step?.repeated ?? NO_FIGURE}</td>
      <td>
        {time ?? NO_FIGURE}
        {step?.coversOthers && '*'}
      </td>
      <td>{tokens ?? NO_FIGURE}</td>
    </>
  );
}

function Notes({ revisions }: { revisions: RevisionSummary[] }): ReactNode {
  const coversOthers = revisions.some(({ steps }) => steps.some((step) => step.coversOthers));
  const isCut = revisions.some(({ cutRuns }) => cutRuns > 0);
  return (
    <p className={styles.note}>
      Time is the median. Tokens are the mean for one run, of the runs whose transcript could be read.
      {coversOthers && ' * Its time and tokens include the steps that were reported with it.'}
      {isCut && ' The earliest steps of very long runs are not counted.'}
    </p>
  );
}
