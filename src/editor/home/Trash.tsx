import { ArchiveRestore } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Reply } from '../../server/contract.ts';
import { backend } from '../backend/backend.ts';
import { restoreWorkflow } from '../files/actions.ts';
import { Button } from '../ui/Button.tsx';
import { Disclosure } from '../ui/Field.tsx';
import { timeAgo } from '../ui/format.ts';
import { keepFocusNear } from '../ui/keep-focus.ts';
import { confirm, toastError } from '../ui/notices.ts';
import styles from './Workflows.module.css';

async function emptyTrash(): Promise<void> {
  const isConfirmed = await confirm({
    title: 'Empty the trash?',
    message: 'The workflows in it, and their scenarios, are deleted permanently.',
    confirmLabel: 'Empty it',
    danger: true,
  });
  if (isConfirmed) await backend.browser?.emptyTrash().catch(toastError);
}

export function Trash({ trash }: { trash: Reply<'GET workflows/trash'> }): ReactNode {
  if (trash.length === 0) return null;
  return (
    <section aria-label="Trash" className={styles.trash}>
      <Disclosure title={`Trash (${trash.length})`}>
        <ul className={styles.list}>
          {trash.map((trashed) => (
            <li key={`${trashed.trashId} ${trashed.file}`} className={styles.row}>
              <div className={styles.text}>
                <h3>
                  <span className={styles.oneLine}>{trashed.name}</span>
                </h3>
              </div>
              <p className={styles.facts}>
                {trashed.replaced ? 'Replaced' : 'Deleted'} {timeAgo(trashed.at)}
              </p>
              <Button
                size="small"
                icon={ArchiveRestore}
                aria-label={`Restore ${trashed.name}`}
                onClickCapture={({ currentTarget }) => keepFocusNear(currentTarget)}
                onClick={() => restoreWorkflow(trashed)}
              >
                Restore
              </Button>
            </li>
          ))}
        </ul>
        {backend.browser ? (
          <div>
            <Button size="small" onClick={emptyTrash}>
              Empty the trash
            </Button>
          </div>
        ) : (
          <p className="note">
            These stay in <code>.runsheet/trash</code>, which git ignores, until you delete that folder.
          </p>
        )}
      </Disclosure>
    </section>
  );
}
