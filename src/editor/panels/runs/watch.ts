import { create } from 'zustand';
import type { Reply, RunRecord, RunSummary } from '../../../server/contract.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { messageOf } from '../../../workflow/errors.ts';
import { isLive } from '../../../workflow/run-status.ts';
import { isSameJson } from '../../../workflow/values.ts';
import { backend, type LocalApp } from '../../backend/backend.ts';
import { useDocument, wasOpened } from '../../store/document.ts';
import { drawRun, type Overlay } from '../../store/overlay.ts';
import { showPanel, useView, type ViewState } from '../../store/view.ts';
import { announce, dismissToast, toast } from '../../ui/notices.ts';
import { STATUSES } from './statuses.ts';

/** A killed session changes no file, so live runs are also polled. */
const POLL_INTERVAL_MS = 3000;
/** The request for runs must always name one. With this id, the reply has only the list. */
const NO_RUN_ID = '';

interface RunsState {
  /** The runs of the open workflow, newest first. Undefined until they are loaded. */
  runs?: RunSummary[];
  chosenId?: string;
  /** The chosen run, once it has arrived. */
  shown?: RunRecord;
  /** The workflow as it was in that run, if that is known. */
  workflowAtRun?: Workflow;
  /** Whether the chosen run has stopped in a state from which it can continue. */
  canResume?: boolean;
  /** Why the latest load has failed. */
  failure?: string;
}

export const useRuns = create<RunsState>(() => ({}));

let latestRequest = 0;

interface Drawing {
  workflowAtRun?: Workflow;
  overlay?: Overlay['run'];
}

/**
 * Scrolls to a run's current step when that changes, but only while the Run panel and the main flow are open. Of steps
 * that run in parallel, it follows the first.
 */
function followCurrentStep(run: RunRecord, before: RunRecord | undefined): void {
  const [nodeId] = run.current;
  const hasMoved = nodeId !== undefined && nodeId !== before?.current[0];
  const { panel, flowId } = useView.getState();
  const isInMainFlow = flowId === undefined;
  if (hasMoved && panel === 'runs' && isInMainFlow) useView.setState({ reveal: { nodeId } });
}

function showOnCanvas(run: RunRecord, { workflowAtRun, overlay }: Drawing): void {
  followCurrentStep(run, useRuns.getState().shown);
  useRuns.setState({ shown: run, workflowAtRun });
  drawRun('real', overlay);
}

function clearShownRun(): void {
  useRuns.setState({ shown: undefined, workflowAtRun: undefined });
  drawRun('real', undefined);
}

/** Shows a run on the canvas once it has loaded. With undefined, it removes the shown run at once. */
export function chooseRun(chosenId: string | undefined): void {
  useRuns.setState({ chosenId });
  if (chosenId === undefined) clearShownRun();
  void refresh();
}

let noticeId: number | undefined;

function dismissNotice(): void {
  if (noticeId !== undefined) dismissToast(noticeId);
}

function notifyOfStatus({ status }: RunSummary): void {
  dismissNotice();
  const { message, tone } = STATUSES[status];
  const action = { label: 'Show the run', run: () => showPanel('runs') };
  if (useView.getState().panel === 'runs') announce(message);
  else noticeId = toast(message, { tone, action });
}

/** Whether a run has started or resumed since the list `known` was read. On the first read, every live run counts. */
function hasJustBegun(run: RunSummary, known: RunSummary[] | undefined): boolean {
  if (!known) return isLive(run);
  const before = known.find(({ id }) => id === run.id);
  if (!before) return true;
  // A stopped run has resumed if it is live again. A quick retry may have ended already, and then only its `updatedAt`
  // has changed.
  return !isLive(before) && (isLive(run) || run.updatedAt !== before.updatedAt);
}

function hasJustEnded(run: RunRecord, before: RunRecord | undefined): boolean {
  return before?.id === run.id && isLive(before) && !isLive(run);
}

/** `run` is the chosen run, if there is one, and `drawing` belongs to it. */
type LoadedRuns = Reply<'GET runs'> & { drawing: Drawing };

/**
 * Loads the list of runs, and the chosen run with its marks for the canvas. The code for those marks is imported on
 * demand, because most workflows are opened with no run to show.
 */
async function loadRuns(local: LocalApp): Promise<LoadedRuns> {
  const { path: file, workflow } = useDocument.getState();
  const { chosenId = NO_RUN_ID } = useRuns.getState();
  const reply = await local.runs({ file, id: workflow.id, name: workflow.name, run: chosenId });
  if (!reply.run) return { ...reply, drawing: {} };
  const { drawingOf } = await import('./drawing.ts');
  return { ...reply, drawing: await drawingOf(reply.run) };
}

/** Stores the runs, draws the chosen one again if it has changed, and tells the user when a run ends or begins. */
function applyRuns({ runs, run: chosen, canResume, drawing }: LoadedRuns): void {
  const before = useRuns.getState();
  useRuns.setState({ runs, canResume, failure: undefined });
  if (!isSameJson(chosen, before.shown)) {
    if (chosen) showOnCanvas(chosen, drawing);
    else clearShownRun();
  }
  if (chosen && hasJustEnded(chosen, before.shown)) notifyOfStatus(chosen);

  // Show a new or resumed run on the canvas, unless a live run is shown already.
  if (chosen && isLive(chosen)) return;
  const newRun = runs.find((run) => hasJustBegun(run, before.runs));
  if (!newRun) return;
  notifyOfStatus(newRun);
  chooseRun(newRun.id);
}

/** Loads the runs again. If several requests overlap, only the latest one counts. */
async function refresh(): Promise<void> {
  if (!backend.local) return;
  const request = ++latestRequest;
  const result = await loadRuns(backend.local).catch((error: unknown) => ({ failure: messageOf(error) }));
  if (request !== latestRequest) return;
  if ('failure' in result) useRuns.setState({ failure: result.failure });
  else applyRuns(result);
}

/** Hides a run that has ended, unless the Run panel is open. */
function hideEndedRun(): void {
  const { shown } = useRuns.getState();
  if (shown && !isLive(shown) && useView.getState().panel !== 'runs') chooseRun(undefined);
}

function reset(): void {
  // This makes `refresh` ignore a reply that is still on its way.
  latestRequest++;
  useRuns.setState(useRuns.getInitialState(), true);
  drawRun('real', undefined);
}

function pollWhileLive(): void {
  if (!document.hidden && useRuns.getState().runs?.some(isLive)) void refresh();
}

function onViewChange({ panel }: ViewState, before: ViewState): void {
  if (panel === before.panel) return;
  if (before.panel === 'runs') hideEndedRun();
  if (panel === 'runs') dismissNotice();
}

/** Shows live runs of the open workflow, until the returned function is called. */
export function watchRuns(): () => void {
  const timer = setInterval(pollWhileLive, POLL_INTERVAL_MS);
  const stops = [
    backend.onChange('runs', refresh),
    useView.subscribe(onViewChange),
    useDocument.subscribe((state, before) => {
      const isOpened = wasOpened(state, before);
      const hasOtherFile = isOpened || state.path !== before.path;
      const isEdited = state.workflow !== before.workflow;
      if (isOpened) reset();
      // Runs are looked up by the workflow's file, so a new path needs a new list too.
      if (hasOtherFile) void refresh();
      else if (isEdited) hideEndedRun();
    }),
  ];
  void refresh();
  return () => {
    clearInterval(timer);
    for (const stop of stops) stop();
    reset();
  };
}
