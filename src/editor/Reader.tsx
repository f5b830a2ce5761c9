import { FileOutput, Link2Off, Save } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { FileVersion } from '../server/contract.ts';
import { asNew } from '../storage/names.ts';
import { messageOf } from '../workflow/errors.ts';
import app from './App.module.css';
import { backend } from './backend/backend.ts';
import Canvas from './canvas/Canvas.tsx';
import { listenForKeys } from './commands/keys.ts';
import { COMMANDS } from './commands/registry.ts';
import { openCreated, showFileDialog } from './files/actions.ts';
import { downloadWorkflow } from './files/choices.ts';
import { HomeLink } from './files/DocumentBar.tsx';
import { type LinkContent, readLink, saveCalled } from './files/linked.ts';
import { navigateHome } from './files/navigation.ts';
import { reportOf } from './files/session.ts';
import { StepDetails } from './inspector/StepDetails.tsx';
import ExportPanel from './panels/export/ExportPanel.tsx';
import { isPhone, useSelectionInView } from './phone.ts';
import styles from './Reader.module.css';
import { widestLegibleFlow } from './scene/camera.ts';
import { limitSceneWidth } from './scene/scene.ts';
import { useCalled } from './store/called.ts';
import { openDocument } from './store/document.ts';
import { keepValidating, useFirstValidatorError } from './store/problems.ts';
import { showPanel, useView } from './store/view.ts';
import { Button } from './ui/Button.tsx';
import { Badge, EmptyState } from './ui/Feedback.tsx';
import { useOneAtATime } from './ui/use-one-at-a-time.ts';

async function saveCopyOf(content: LinkContent): Promise<FileVersion> {
  const workflow = await saveCalled(content);
  return backend.workflows.create({ workflow: asNew(workflow) });
}

/** Makes the link's workflow the open document, with no file behind it. */
function openReadOnly({ workflow, called }: LinkContent): void {
  const replacesWholeState = true;
  useCalled.setState(called, replacesWholeState);
  openDocument(workflow, '', { isReadOnly: true });
  showPanel(isPhone() ? undefined : 'export');
}

/** Shows the workflow that a link holds. Nothing is stored until the user saves a copy. */
export default function Reader({ link }: { link: string }): ReactNode {
  const [{ content, failure }, setOutcome] = useState<{ content?: LinkContent; failure?: string }>({});
  useEffect(() => {
    // On a phone, a wide flow is wrapped into rows for as long as this page is shown.
    if (isPhone()) return limitSceneWidth(widestLegibleFlow(innerWidth));
  }, []);
  useEffect(() => {
    let isMounted = true;
    readLink(link).then(
      (content) => {
        if (!isMounted) return;
        openReadOnly(content);
        setOutcome({ content });
      },
      (error: unknown) => setOutcome({ failure: messageOf(error) }),
    );
    return () => {
      isMounted = false;
    };
  }, [link]);
  if (failure) return <BrokenLink failure={failure} />;
  return content && <SharedWorkflow content={content} />;
}

function BrokenLink({ failure }: { failure: string }): ReactNode {
  return (
    <main className={app.centred}>
      <h1 className="visually-hidden">Runsheet</h1>
      <EmptyState
        icon={Link2Off}
        title="This link cannot be opened"
        action={<Button onClick={navigateHome}>All workflows</Button>}
      >
        {failure}
      </EmptyState>
    </main>
  );
}

/** There is room beside the canvas for either the export or the selected step's details. This chooses between them. */
function useSideContent(): { showsExport: boolean; shownStepId?: string } {
  const isExportOpen = useView(({ panel }) => panel === 'export');
  const [selectedId] = useView(({ selectedNodes }) => selectedNodes);
  const wasSelectedAfterOpening = useView(({ front }) => front === 'inspector');
  const hasErrors = useFirstValidatorError() !== undefined;
  if (selectedId === undefined) return { showsExport: isExportOpen };
  // An open export normally stays, and shows where the selected step is in it. But a workflow with errors has no
  // export text, so selecting a step replaces the export.
  const stepReplacesExport = hasErrors && wasSelectedAfterOpening;
  if (isExportOpen && !stepReplacesExport) return { showsExport: true };
  return { showsExport: false, shownStepId: selectedId };
}

function SharedWorkflow({ content }: { content: LinkContent }): ReactNode {
  useEffect(keepValidating, []);
  useEffect(listenForKeys, []);
  useSelectionInView();
  const { workflow, repairs, shellHooks } = content;
  const { showsExport, shownStepId } = useSideContent();
  const hasReport = repairs.length > 0 || shellHooks.length > 0;
  const saveCopy = useOneAtATime(() => openCreated(saveCopyOf(content)));
  const showReport = (): void =>
    showFileDialog({ name: 'report', reports: [{ report: reportOf(content), source: 'The link' }] });
  return (
    <div className={styles.reader}>
      <title>{`${workflow.name} – Runsheet`}</title>
      <header className={styles.bar}>
        <HomeLink />
        <h1>{workflow.name}</h1>
        <Badge>Read only</Badge>
        <p title={workflow.description}>{workflow.description}</p>
        {hasReport && (
          <Button variant="ghost" onClick={showReport}>
            Import report
          </Button>
        )}
        <Button variant="ghost" onClick={downloadWorkflow}>
          Download as JSON
        </Button>
        <Button variant="ghost" icon={FileOutput} aria-pressed={showsExport} onClick={() => COMMANDS.export.run()}>
          Export
        </Button>
        <Button variant="primary" icon={Save} onClick={saveCopy}>
          Save a copy
        </Button>
      </header>
      <main className={styles.canvas}>
        <Canvas />
      </main>
      {showsExport && (
        <div className={styles.side} tabIndex={-1} data-side-panel="export">
          <ExportPanel />
        </div>
      )}
      {shownStepId !== undefined && (
        <div className={styles.side}>
          <StepDetails key={shownStepId} nodeId={shownStepId} />
        </div>
      )}
    </div>
  );
}
