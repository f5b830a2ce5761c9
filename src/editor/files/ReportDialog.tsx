import type { ReactNode } from 'react';
import { needsAttention, type Repair } from '../../import/report.ts';
import { bangCommandsOf } from '../../workflow/opened-text.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { Callout } from '../ui/Feedback.tsx';
import { counted } from '../ui/format.ts';
import type { SourceReport } from './actions.ts';
import styles from './Import.module.css';
import type { ReadReport } from './session.ts';
import { TrustRequest } from './TrustRequest.tsx';

interface ReportDialogProps {
  reports: SourceReport[];
  /** Why other files of the same import were refused. */
  failure?: string;
  onClose(): void;
}

export default function ReportDialog({ reports, failure, onClose }: ReportDialogProps): ReactNode {
  return (
    <Dialog
      title="Import report"
      onClose={onClose}
      footer={
        <Button variant="primary" autoFocus onClick={onClose}>
          Done
        </Button>
      }
    >
      {failure && (
        <Callout tone="danger">
          <p className={styles.lines}>{failure}</p>
        </Callout>
      )}
      {reports.map((report) => (
        <FileReport key={report.source} {...report} />
      ))}
    </Dialog>
  );
}

function FileReport({ source, report }: SourceReport): ReactNode {
  const { repairs, shellHooks, slashCommandOptions, openedSkill } = report;
  const bangCommands = openedSkill ? bangCommandsOf(openedSkill) : [];
  const needsTrust = shellHooks.length > 0 || bangCommands.length > 0;
  // The notes about commands are left out, because the request for trust below shows each command in full.
  const notes = repairs.filter(({ code }) => code !== 'COMMAND_FOUND');
  const urgent = notes.filter(needsAttention);
  const routine = notes.filter((note) => !needsAttention(note));
  const routineTitle = openedSkill ? 'How it was read' : counted(routine.length, 'change');
  return (
    <div className={styles.report}>
      <p>
        <strong>{source}</strong> {outcomeOf(report)}
      </p>
      {needsTrust && <TrustRequest slashCommandOptions={slashCommandOptions} bangCommands={bangCommands} />}
      <Notes title="Needs attention" listLabel="Needs attention" notes={urgent} />
      <Notes title={routineTitle} listLabel="Changes" notes={routine} />
      {repairs.length === 0 && <Callout tone="success">Nothing needed repair.</Callout>}
    </div>
  );
}

function outcomeOf({ migrated, openedSkill }: ReadReport): string {
  if (!migrated) return 'is already in the current format.';
  return openedSkill ? 'was opened as a workflow.' : 'was read into the current format.';
}

function Notes({ title, listLabel, notes }: { title: string; listLabel: string; notes: Repair[] }): ReactNode {
  if (notes.length === 0) return null;
  return (
    <section className="stack">
      <h3>{title}</h3>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it */}
      <ul className={styles.repairs} tabIndex={0} aria-label={listLabel}>
        {notes.map(({ message }, index) => (
          <li key={index}>{message}</li>
        ))}
      </ul>
    </section>
  );
}
