import { FolderOpen, Moon, Plus, Sun, Upload } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import type { WorkflowSummary } from '../../server/contract.ts';
import { isLink } from '../../storage/link-mark.ts';
import { blankWorkflow } from '../../workflow/edits/flow.ts';
import { backend } from '../backend/backend.ts';
import { openCreated, showFileDialog } from '../files/actions.ts';
import { discardDraft, saveDraftAsCopy } from '../files/choices.ts';
import type { StoredDraft } from '../files/drafts.ts';
import { Notice, NoticeButton } from '../files/Notice.tsx';
import { navigate } from '../files/navigation.ts';
import { StorageNotice } from '../files/StorageNotice.tsx';
import { importWorkflows } from '../files/start-import.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Callout } from '../ui/Feedback.tsx';
import { timeAgo } from '../ui/format.ts';
import { toggleTheme, useTheme } from '../ui/theme.ts';
import { useOneAtATime } from '../ui/use-one-at-a-time.ts';
import styles from './Home.module.css';
import { Skills } from './Skills.tsx';
import { Templates } from './Templates.tsx';
import { Trash } from './Trash.tsx';
import { useOverview } from './use-overview.ts';
import { Workflows } from './Workflows.tsx';

/** It matches JSON, a Nexus file or markdown, so that an accidental paste of other text imports nothing. */
const LOOKS_LIKE_WORKFLOW = /\{|^(?:phases:|description:|#{1,3} |1\. )/m;

function importPasted({ clipboardData, target }: ClipboardEvent): void {
  const isInFieldOrDialog = target instanceof Element && target.closest('input, textarea, [role="dialog"]');
  if (!clipboardData || isInFieldOrDialog) return;
  const text = clipboardData.getData('text/plain');
  if (clipboardData.files.length > 0) void importWorkflows([...clipboardData.files]);
  else if (isLink(text) || LOOKS_LIKE_WORKFLOW.test(text)) void importWorkflows([new Blob([text])]);
}

const createBlank = (): Promise<void> =>
  openCreated(backend.workflows.create({ workflow: blankWorkflow('untitled', new Date().toISOString()) }));

export default function Home(): ReactNode {
  const { overview, failure } = useOverview();
  const isDark = useTheme() === 'dark';
  const startBlank = useOneAtATime(createBlank);

  useEffect(() => {
    document.addEventListener('paste', importPasted);
    return () => document.removeEventListener('paste', importPasted);
  }, []);

  return (
    <div className={styles.page}>
      <header className={styles.top}>
        <img src="icon.svg" alt="" />
        <strong>Runsheet</strong>
        {overview && backend.local && (
          <span className={styles.project} title={overview.project.root}>
            <FolderOpen />
            <span>{overview.project.name}</span>
          </span>
        )}
        <IconButton icon={isDark ? Sun : Moon} label={isDark ? 'Light theme' : 'Dark theme'} onClick={toggleTheme} />
      </header>
      <main className={styles.main}>
        <div className={styles.hero}>
          <div>
            <h1>Draw the steps. Your agent follows them.</h1>
            <p>Workflows call your real MCP servers, live in git, and export as markdown for Claude Code.</p>
          </div>
          <div className={styles.actions}>
            <Button icon={Upload} onClick={() => showFileDialog({ name: 'import' })}>
              Import
            </Button>
            <Button icon={Plus} variant="primary" onClick={startBlank}>
              Blank workflow
            </Button>
          </div>
        </div>
        {backend.browser && (
          <section className={styles.drafts} aria-label="Storage">
            <StorageNotice />
          </section>
        )}
        {failure && <Callout tone="danger">{failure}</Callout>}
        {overview && (
          <>
            <Drafts drafts={overview.drafts} workflows={overview.workflows} />
            <Workflows workflows={overview.workflows} />
            <Trash trash={overview.trash} />
            <Skills />
            <Templates templates={overview.templates} />
          </>
        )}
      </main>
    </div>
  );
}

function opensItsOwnFile({ outline, copy }: WorkflowSummary): boolean {
  const isReadable = outline !== undefined;
  // Once a file in CC Workflow Studio's folder has been copied, opening it opens the copy.
  return isReadable && !copy;
}

interface DraftsProps {
  drafts: StoredDraft[];
  workflows: WorkflowSummary[];
}

function Drafts({ drafts, workflows }: DraftsProps): ReactNode {
  if (drafts.length === 0) return null;
  return (
    <section className={styles.drafts} aria-label="Unsaved edits">
      {drafts.map((draft) => {
        const canOpen = workflows.some((workflow) => workflow.file === draft.file && opensItsOwnFile(workflow));
        return (
          <Notice
            key={draft.id}
            tone="warning"
            title={`This browser kept unsaved edits to "${draft.workflow.name}"`}
            text={`from ${timeAgo(draft.at)}.`}
          >
            {canOpen ? (
              <NoticeButton run={() => navigate(draft.file)}>Review</NoticeButton>
            ) : (
              <NoticeButton run={() => saveDraftAsCopy(draft)}>Save as a copy</NoticeButton>
            )}
            <NoticeButton run={() => discardDraft(draft)}>Discard</NoticeButton>
          </Notice>
        );
      })}
    </section>
  );
}
