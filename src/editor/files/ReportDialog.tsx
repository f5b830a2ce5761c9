import { type ReactNode, useEffect, useState } from 'react';
import type { Reply, ShellHook } from '../../server/contract.ts';
import type { Workflow } from '../../workflow/document.ts';
import { backend, localApp } from '../backend/backend.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { Callout, CodeBlock } from '../ui/Feedback.tsx';
import { counted } from '../ui/format.ts';
import { toastError } from '../ui/notices.ts';
import type { SourceReport } from './actions.ts';
import styles from './Import.module.css';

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
  const { migrated, repairs, shellHooks, slashCommandOptions } = report;
  return (
    <div className={styles.report}>
      <p>
        <strong>{source}</strong> {migrated ? 'was read into the current format.' : 'is already in the current format.'}
      </p>
      {shellHooks.length > 0 && <ShellHooks hooks={shellHooks} slashCommandOptions={slashCommandOptions} />}
      {repairs.length === 0 ? (
        <Callout tone="success">Nothing needed repair.</Callout>
      ) : (
        <section className="stack">
          <h3>{counted(repairs.length, 'change')}</h3>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it */}
          <ul className={styles.repairs} tabIndex={0} aria-label="Changes">
            {repairs.map(({ message }, index) => (
              <li key={index}>{message}</li>
            ))}
          </ul>
        </section>
      )}
    </div>
  );
}

/** A hook must not be able to hide or reorder part of itself on screen. */
const visible = (text: string): string =>
  text.replace(/[^\P{C}\n\t]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);

function ShellHooks({
  hooks,
  slashCommandOptions,
}: { hooks: ShellHook[] } & Pick<Workflow, 'slashCommandOptions'>): ReactNode {
  const [untrusted, setUntrusted] = useState<Reply<'POST trust/hooks/check'>>();
  useEffect(() => {
    backend.local?.trust.check({ slashCommandOptions }).then(setUntrusted, toastError);
  }, [slashCommandOptions]);

  function trust(): void {
    localApp()
      .trust.grant({ slashCommandOptions, only: { shell: true } })
      .then(setUntrusted, toastError);
  }

  return (
    <section className="stack">
      <h3>{counted(hooks.length, 'shell hook')}</h3>
      {hooks.map(({ event, matcher, type, command }, index) => (
        <div key={index} className={styles.hook}>
          <p>{visible([event, matcher, type].filter(Boolean).join(' · '))}</p>
          <CodeBlock>{visible(command)}</CodeBlock>
        </div>
      ))}
      {untrusted?.shell === false ? (
        <Callout tone="success">
          You trust these hooks, so exports include them. If they change, you are asked again.
        </Callout>
      ) : (
        <Callout tone="warning">
          <div className={styles.consent}>
            Claude Code would run these on your machine without asking. Exports leave them out until you trust them.
            {backend.browser ? (
              ' Only the local app keeps trust.'
            ) : (
              <Button size="small" onClick={trust}>
                Trust these hooks
              </Button>
            )}
          </div>
        </Callout>
      )}
    </section>
  );
}
