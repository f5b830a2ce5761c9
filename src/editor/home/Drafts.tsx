import type { ReactNode } from 'react';
import type { WorkflowSummary } from '../../server/contract.ts';
import { discardDraft, saveDraftAsCopy } from '../files/choices.ts';
import type { Draft } from '../files/drafts.ts';
import { Choice, Notice } from '../files/Notice.tsx';
import { navigate } from '../files/navigation.ts';
import { timeAgo } from '../ui/format.ts';
import styles from './Home.module.css';

interface DraftsProps {
  drafts: Draft[];
  workflows: WorkflowSummary[];
}

export function Drafts({ drafts, workflows }: DraftsProps): ReactNode {
  if (drafts.length === 0) return null;
  return (
    <section className={styles.drafts} aria-label="Unsaved edits">
      {drafts.map((draft) => {
        const canOpen = workflows.some(({ file, outline }) => file === draft.file && outline);
        return (
          <Notice
            key={draft.id}
            tone="warning"
            title={`This browser kept unsaved edits to "${draft.workflow.name}"`}
            text={`from ${timeAgo(draft.at)}.`}
          >
            {canOpen ? (
              <Choice run={() => navigate(draft.file)}>Review</Choice>
            ) : (
              <Choice run={() => saveDraftAsCopy(draft)}>Save as a copy</Choice>
            )}
            <Choice run={() => discardDraft(draft)}>Discard</Choice>
          </Notice>
        );
      })}
    </section>
  );
}
