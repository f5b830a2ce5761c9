import { BookText, Copy, Download, FileWarning } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { RunCost } from '../../../export/cost.ts';
import { commandName, fileName } from '../../../export/file-names.ts';
import { bangCommandsOf } from '../../../workflow/opened-text.ts';
import type { Problem } from '../../../workflow/problem.ts';
import { BackendError, backend, localApp } from '../../backend/backend.ts';
import { TrustRequest } from '../../files/TrustRequest.tsx';
import { currentWorkflow, useDocument } from '../../store/document.ts';
import { useExpanded, useIsTracked } from '../../store/expanded.ts';
import { useSettledWorkflow } from '../../store/settled.ts';
import { revealNode, showPanel } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { Callout, EmptyState, Spinner, ToneIcon } from '../../ui/Feedback.tsx';
import { counted } from '../../ui/format.ts';
import { confirm, toast, toastError } from '../../ui/notices.ts';
import { Panel } from '../../ui/Panel.tsx';
import { toneOf } from '../../ui/severity.ts';
import { Tooltip } from '../../ui/Tooltip.tsx';
import { copyText, download, downloadArchive } from '../../ui/transfer.ts';
import { AgentSetup } from './AgentSetup.tsx';
import styles from './ExportPanel.module.css';
import { FileTabs } from './FileTabs.tsx';
import { HandEdits } from './HandEdits.tsx';
import type { PreviewFile } from './preview.ts';
import { TargetFields, useDestination } from './TargetFields.tsx';
import { isReady, type PreviewState, usePreview } from './use-preview.ts';
import { WriteButton } from './WriteButton.tsx';

/** Updates the MCP section of CONTEXT.md. With `force`, it replaces hand edits in that section. */
async function writeContext({ force = false } = {}): Promise<void> {
  const { workflow, path: file } = useDocument.getState();
  const { path, action, backup, skipped } = await localApp().exports.writeContext({ workflow, file, force });
  const kept = backup ? ` Its earlier text is kept in ${backup}.` : '';
  const outcome = action === 'unchanged' ? `${path} is up to date.` : `${path} was ${action}.${kept}`;
  // `skipped` has an error message for each workflow file that could not be read. A second notice would replace the
  // first, so one says both.
  if (skipped.length > 0) toast([outcome, `Left out of ${path}:`, ...skipped].join('\n'), { tone: 'warning' });
  else toast(outcome, { tone: 'success' });
}

async function offerToReplaceHandEdits(error: unknown): Promise<void> {
  if (!(error instanceof BackendError && error.kind === 'conflict')) throw error;
  const confirmed = await confirm({
    title: 'CONTEXT.md was edited by hand',
    message: 'Updating it replaces the edits inside its MCP section. A copy of the file is kept in .runsheet.',
    confirmLabel: 'Replace the section',
    danger: true,
  });
  if (confirmed) await writeContext({ force: true });
}

/** An attachment, and an opened skill that is not UTF-8, must be written from their bytes. */
const contentOf = ({ copy, bytes, text }: PreviewFile): Uint8Array | string => copy?.bytes ?? bytes ?? text;

/** Downloads a single file as it is, and several files as an archive to unpack in a project's folder. */
async function downloadExport(files: PreviewFile[]): Promise<void> {
  const [only] = files;
  if (only && files.length === 1) {
    const content = only.bytes ? new Uint8Array(only.bytes) : only.text;
    return download(fileName(only.path), new Blob([content], { type: 'text/markdown' }));
  }
  const archived = files.map((file) => ({
    path: file.path,
    content: contentOf(file),
    executable: file.copy?.executable,
  }));
  await downloadArchive(commandName(currentWorkflow().name), archived);
}

/** Says why there are no files to show. */
function NoPreview({ preview }: { preview: PreviewState }): ReactNode {
  const workflow = useExpanded(useSettledWorkflow());
  if (!isReady(preview)) {
    return (
      <div className={styles.blocked}>
        {preview === 'loading' && <Spinner label="Preparing the preview" />}
        {preview === 'failed' && <Callout tone="danger">The preview could not be made. Reload the page.</Callout>}
      </div>
    );
  }
  const needsOnlyTrust = preview.errors.every(({ code }) => code === 'EXPORT_HOOKS_UNTRUSTED');
  if (needsOnlyTrust) {
    return (
      <div className={styles.trust}>
        <TrustRequest slashCommandOptions={workflow.slashCommandOptions} bangCommands={bangCommandsOf(workflow)} />
      </div>
    );
  }
  return (
    <div className={styles.blocked}>
      <EmptyState icon={FileWarning} title={`Fix ${counted(preview.errors.length, 'error')} to export`}>
        The preview appears as soon as the workflow has none.
      </EmptyState>
      <ProblemLinks problems={preview.errors} />
    </div>
  );
}

function CostLine({ cost: { tokens, reports } }: { cost: RunCost }): ReactNode {
  return (
    <p className={styles.cost}>
      The shortest run loads about {tokens.toLocaleString('en')} tokens, and makes{' '}
      {reports === 0 ? 'no reports' : counted(reports, 'report')}.
    </p>
  );
}

function UpdateContextButton(): ReactNode {
  return (
    <Tooltip text="Describe the MCP servers of all your workflows in CONTEXT.md">
      <Button
        variant="ghost"
        size="small"
        icon={BookText}
        onClick={() => writeContext().catch(offerToReplaceHandEdits).catch(toastError)}
      >
        Update CONTEXT.md
      </Button>
    </Tooltip>
  );
}

function CopyButton({ file }: { file?: PreviewFile }): ReactNode {
  const canCopy = file !== undefined && !file.copy?.binary;
  return (
    <Button icon={Copy} disabled={!canCopy} onClick={() => canCopy && copyText(file.text)}>
      Copy
    </Button>
  );
}

function TargetWarnings({ warnings }: { warnings: Problem[] }): ReactNode {
  if (warnings.length === 0) return null;
  return (
    <details className={styles.warnings} open>
      <summary>{counted(warnings.length, 'warning')} for this target</summary>
      <ProblemLinks problems={warnings} />
    </details>
  );
}

export default function ExportPanel(): ReactNode {
  const destination = useDestination();
  const { target, plugin, nameError } = destination;
  const [shownPath, setShownPath] = useState<string>();
  // This count is the key of `HandEdits`, which therefore checks the files again after each request to write.
  const [writeRequests, setWriteRequests] = useState(0);
  const isTrackedWorkflow = useIsTracked();
  const preview = usePreview(target, plugin?.name);
  const { files, warnings } = isReady(preview) ? preview : { files: [], warnings: [] };
  const shown = files.find(({ path }) => path === shownPath) ?? files[0];
  const canExport = shown !== undefined && !nameError;
  // Other agents enforce a tracked Agent Skill only after Runsheet's hooks have been added to their settings.
  const needsAgentHooks = target === 'agent-skill' && isTrackedWorkflow;

  const footer = (
    <div className={styles.actions}>
      <CopyButton file={shown} />
      <Button icon={Download} disabled={!canExport} onClick={() => downloadExport(files).catch(toastError)}>
        Download
      </Button>
      {backend.local && (
        <WriteButton
          onReply={() => setWriteRequests(writeRequests + 1)}
          target={target}
          plugin={plugin}
          disabled={!canExport}
        />
      )}
    </div>
  );
  return (
    <Panel
      title="Export"
      flush
      actions={backend.local && <UpdateContextButton />}
      footer={footer}
      onClose={() => showPanel(undefined)}
    >
      <div className={styles.target}>
        <TargetFields destination={destination} />
        {isReady(preview) && preview.cost && <CostLine cost={preview.cost} />}
        {backend.local && needsAgentHooks && <AgentSetup />}
        {backend.local && <HandEdits key={writeRequests} target={target} plugin={plugin} />}
      </div>
      {shown && <TargetWarnings warnings={warnings} />}
      {shown ? <FileTabs files={files} shown={shown} onShow={setShownPath} /> : <NoPreview preview={preview} />}
    </Panel>
  );
}

const MAX_SHOWN = 30;

/** Lists problems, with a link for each that is on a step. The same message on the same step is listed once. */
function ProblemLinks({ problems }: { problems: Problem[] }): ReactNode {
  const distinct = new Map(
    problems.map((problem) => [`${problem.flowId} ${problem.nodeId} ${problem.message}`, problem]),
  );
  return (
    <ul className={styles.problems}>
      {[...distinct].slice(0, MAX_SHOWN).map(([key, { severity, message, nodeId, flowId }]) => (
        <li key={key}>
          <ToneIcon tone={toneOf(severity)} />
          {nodeId === undefined ? (
            <span>{message}</span>
          ) : (
            <button type="button" onClick={() => revealNode(nodeId, flowId)}>
              {message}
            </button>
          )}
        </li>
      ))}
      {distinct.size > MAX_SHOWN && <li>And {distinct.size - MAX_SHOWN} more.</li>}
    </ul>
  );
}
