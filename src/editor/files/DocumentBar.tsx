import {
  Check,
  ChevronDown,
  ClipboardList,
  Download,
  Link2,
  Lock,
  type LucideIcon,
  TriangleAlert,
  Upload,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { backend } from '../backend/backend.ts';
import { useDocument } from '../store/document.ts';
import { shareUnlessSecret } from '../store/secrets.ts';
import { openDialog } from '../store/view.ts';
import { Button } from '../ui/Button.tsx';
import { classes } from '../ui/classes.ts';
import { Menu, MenuItem } from '../ui/Menu.tsx';
import { Tooltip } from '../ui/Tooltip.tsx';
import { showFileDialog } from './actions.ts';
import { downloadWorkflow } from './choices.ts';
import styles from './DocumentBar.module.css';
import { FileMenuItems } from './FileMenuItems.tsx';
import { PageLink } from './PageLink.tsx';
import { type FileSession, useSession } from './session.ts';

export function DocumentBar(): ReactNode {
  const name = useDocument(({ workflow }) => workflow.name.trim() || 'Unnamed workflow');
  const { session } = useSession();
  if (!session) return null;
  const { file, savable, report } = session;
  const hasReport = report.migrated || report.repairs.length > 0 || report.shellHooks.length > 0;
  return (
    <div className={styles.bar}>
      <title>{`${name} – Runsheet`}</title>
      <HomeLink />
      <h1 className={styles.heading}>
        <Menu
          align="start"
          trigger={
            <Button variant="ghost" className={styles.name} title={file}>
              <span>{name}</span>
              <ChevronDown />
            </Button>
          }
        >
          <FileMenuItems file={file} name={name} savable={savable} readable>
            <MenuItem icon={Link2} onSelect={() => openDialog({ name: 'link' })}>
              Copy a link…
            </MenuItem>
            <MenuItem icon={Download} onSelect={() => shareUnlessSecret(downloadWorkflow)}>
              Download as JSON
            </MenuItem>
            <MenuItem icon={Upload} onSelect={() => showFileDialog({ name: 'import' })}>
              Import a workflow…
            </MenuItem>
            {hasReport && (
              <MenuItem
                icon={ClipboardList}
                onSelect={() => showFileDialog({ name: 'report', reports: [{ report, source: file }] })}
              >
                Import report
              </MenuItem>
            )}
          </FileMenuItems>
        </Menu>
      </h1>
      <SaveState session={session} />
    </div>
  );
}

export function HomeLink(): ReactNode {
  return (
    <Tooltip text="All workflows">
      <PageLink className={styles.home} aria-label="All workflows">
        <img src="icon.svg" alt="" />
      </PageLink>
    </Tooltip>
  );
}

interface SaveFacts {
  failing: boolean;
  edited: boolean;
  savable: boolean;
}

function saveLabel({ failing, edited, savable }: SaveFacts): { icon?: LucideIcon; text: string } {
  if (failing) return { icon: TriangleAlert, text: 'Not saved' };
  if (edited) return { text: 'Saving…' };
  // A file outside the workflows folder is never changed. Edits to it go into a copy.
  if (!savable) return { icon: Lock, text: 'Original' };
  return { icon: Check, text: backend.browser ? 'Saved in this browser' : 'Saved' };
}

function SaveState({ session: { saved, savable, saveProblem } }: { session: FileSession }): ReactNode {
  const edited = useDocument(({ workflow }) => workflow !== saved);
  const isFailedSave = saveProblem?.kind === 'unsaved';
  // A save that failed no longer matters once the edits are undone.
  const hasProblem = isFailedSave ? edited : saveProblem !== undefined;
  // If the browser blocks storage, nothing is ever really saved.
  const failing = hasProblem || backend.browser?.isPersistent === false;
  const { icon: Icon, text } = saveLabel({ failing, edited, savable });
  return (
    // Not announced: it changes with every edit, and a failure has its own alert.
    <output
      className={classes(styles.state, failing && styles.failing)}
      aria-label="Save state"
      aria-live="off"
      title={text}
    >
      {Icon && <Icon />}
      <span>{text}</span>
    </output>
  );
}
