import { useEffect, useMemo, useRef, useState } from 'react';
import type { AttachedFiles } from '../../../export/attachments.ts';
import { needsOf } from '../../../export/servers.ts';
import { type ExportTarget, TARGETS } from '../../../export/targets.ts';
import type { Input, Reply } from '../../../server/contract.ts';
import { type CalledWorkflows, unreadNames } from '../../../workflow/calls/called.ts';
import type { Attachment, Workflow } from '../../../workflow/document.ts';
import { isLibraryProblem } from '../../../workflow/library.ts';
import { secretsReportedBy } from '../../../workflow/secrets.ts';
import { backend, localApp } from '../../backend/backend.ts';
import { loadNowAndOnFocus } from '../../backend/timing.ts';
import { withLiveStatus } from '../../servers/live-status.ts';
import { useServers } from '../../servers/store.ts';
import { driftProblems } from '../../servers/watch.ts';
import { useCalled } from '../../store/called.ts';
import { useCommandTrust } from '../../store/command-trust.ts';
import { useDocument } from '../../store/document.ts';
import { useExpanded } from '../../store/expanded.ts';
import { useTrustedOnPage } from '../../store/page-trust.ts';
import { useProblems } from '../../store/problems.ts';
import { useSettledWorkflow } from '../../store/settled.ts';
import type { Preview, PreviewRequest } from './preview.ts';

export type PreviewState = Preview | 'loading' | 'failed';

export const isReady = (state: PreviewState): state is Preview => typeof state === 'object';

type Readiness = Reply<'POST exports/readiness'>;

const DEFAULT_READINESS: Readiness = { trustShellHooks: false, problems: [] };
const TRUSTED_ON_PAGE: Readiness = { trustShellHooks: true, problems: [] };

/**
 * Fetches data that only the server has. It fetches again when the window gets the focus, since trust and files change
 * elsewhere. `query` is the JSON of only what the answer depends on, so that other edits cause no request.
 */
function useServerQuery<Answer>(
  query: string,
  fetchAnswer: (query: string) => Promise<Answer> | undefined,
): Answer | undefined {
  const [last, setLast] = useState<{ query: string; answer: Answer }>();
  // This count rises whenever trust is granted, which makes the effect fetch again.
  const grants = useCommandTrust((state) => state.grants);
  useEffect(() => {
    // A failed request is ignored, because the preview, Copy and Download work without the server.
    const load = async (): Promise<Answer | undefined> => fetchAnswer(query)?.catch(() => undefined);
    return loadNowAndOnFocus(load, (answer) => {
      if (answer !== undefined) setLast({ query, answer });
    });
  }, [query, fetchAnswer, grants]);
  return last?.query === query ? last.answer : undefined;
}

const fetchReadiness = (query: string): Promise<Readiness> | undefined =>
  backend.local?.exports.readiness(JSON.parse(query));

/** Whether the workflow's shell hooks are trusted, and what on this machine would keep the export from working. */
function useReadiness(workflow: Workflow, target: ExportTarget): Readiness {
  const file = useDocument(({ path }) => path);
  const needs = useMemo(() => needsOf(workflow), [workflow]);
  const query = useMemo(
    () =>
      JSON.stringify({
        ...needs,
        target,
        file,
        name: workflow.name,
      } satisfies Input<'POST exports/readiness'>),
    [needs, workflow.name, target, file],
  );
  // Without an answer from a server, as in the static build, only the trust given on this page counts.
  const isTrustedOnPage = useTrustedOnPage(needs);
  const fallback = isTrustedOnPage ? TRUSTED_ON_PAGE : DEFAULT_READINESS;
  return useServerQuery(query, fetchReadiness) ?? fallback;
}

const fromBase64 = (base64: string): Uint8Array => Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));

async function fetchFromProject(attachments: Attachment[]): Promise<AttachedFiles> {
  const files = await localApp().exports.attachments({ attachments });
  // A file that could not be read has a cause in place of its bytes.
  const decoded = files.map((file) => ('cause' in file ? file : { ...file, bytes: fromBase64(file.bytes) }));
  return Object.fromEntries(decoded.map((file) => [file.name, file]));
}

/** Reads the attached files. Returns undefined, without a request, if there are none. */
function fetchAttachments(query: string): Promise<AttachedFiles> | undefined {
  const attachments: Attachment[] = JSON.parse(query);
  if (attachments.length === 0) return undefined;
  return backend.browser ? backend.browser.attachedFiles(attachments) : fetchFromProject(attachments);
}

/**
 * Starts the worker that makes previews. It handles one request at a time. Of the requests that arrive while it is
 * busy, only the latest is kept.
 */
function startWorker(onPreview: (preview: Preview) => void, onFailure: () => void): Compiler {
  const worker = new Worker(new URL('./preview.worker.ts', import.meta.url), { type: 'module' });
  let busy = false;
  let waiting: PreviewRequest | undefined;
  function sendNext(): void {
    busy = waiting !== undefined;
    if (waiting) worker.postMessage(waiting);
    waiting = undefined;
  }
  worker.onmessage = ({ data }: MessageEvent<Preview>): void => {
    onPreview(data);
    sendNext();
  };
  worker.onerror = (): void => {
    onFailure();
    sendNext();
  };
  return {
    compile(request) {
      waiting = request;
      if (!busy) sendNext();
    },
    stop: () => worker.terminate(),
  };
}

interface Compiler {
  compile(request: PreviewRequest): void;
  stop(): void;
}

/** Makes a preview in a worker whenever the request changes. It waits until the called workflows have been read. */
function useWorkerPreview(request: PreviewRequest & { called: CalledWorkflows }): PreviewState {
  const [preview, setPreview] = useState<PreviewState>('loading');
  const compiler = useRef<Compiler>(undefined);
  useEffect(() => {
    compiler.current = startWorker(setPreview, () => setPreview('failed'));
    return compiler.current.stop;
  }, []);
  useEffect(() => {
    const hasReadAllCalled = unreadNames(request.workflow, request.called).length === 0;
    if (hasReadAllCalled) compiler.current?.compile(request);
  }, [request]);
  return preview;
}

/** Exports the open workflow after each edit, and adds the warnings that only the editor knows. */
export function usePreview(target: ExportTarget, pluginName?: string): PreviewState {
  const settled = useSettledWorkflow();
  const servers = useServers();
  const workflow = useMemo(() => withLiveStatus(servers, settled), [servers, settled]);
  const expanded = useExpanded(workflow);
  const editorProblems = useProblems(({ all }) => all);

  const { trustShellHooks, problems: readinessProblems } = useReadiness(expanded, target);
  const attached = useServerQuery(JSON.stringify(expanded.attachments ?? []), fetchAttachments);
  const called = useCalled();
  // The export names the workflow's file. The static build has no project, and so no such file.
  const source = useDocument(({ path }) => (backend.local ? path : undefined));
  const knownSecrets = useMemo(() => secretsReportedBy(editorProblems), [editorProblems]);
  const request = useMemo(
    () => ({ workflow, target, pluginName, trustShellHooks, attached, called, source, knownSecrets }),
    [workflow, target, pluginName, trustShellHooks, attached, called, source, knownSecrets],
  );
  const preview = useWorkerPreview(request);

  const serverDrift = useMemo(() => driftProblems(servers, settled), [servers, settled]);
  // These problems name skills and agents that Claude Code would not run here, so they matter only to a target that
  // finds them by Claude Code's rules.
  const libraryProblems = TARGETS[target].readsClaudeConfig ? editorProblems.filter(isLibraryProblem) : [];
  if (!isReady(preview)) return preview;
  return { ...preview, warnings: [...serverDrift, ...readinessProblems, ...libraryProblems, ...preview.warnings] };
}
