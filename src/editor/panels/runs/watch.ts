import { create } from 'zustand';
import type { RunRecord, RunSummary } from '../../../server/contract.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { messageOf } from '../../../workflow/errors.ts';
import { isLive } from '../../../workflow/run-status.ts';
import { isSameJson } from '../../../workflow/values.ts';
import { backend, type LocalApp } from '../../backend/backend.ts';
import { useDocument, wasOpened } from '../../store/document.ts';
import { drawRun, type Overlay } from '../../store/overlay.ts';
import { showPanel, useView } from '../../store/view.ts';
import { announce, dismissToast, toast } from '../../ui/notices.ts';
import { STATUSES } from './statuses.ts';

/** A killed session changes no file, so live runs are also polled. */
const POLL_INTERVAL_MS = 3000;

interface RunsState {
  /** The runs of the open workflow, newest first. Undefined until they are loaded. */
  runs?: RunSummary[];
  chosenId?: string;
  /** The chosen run, once it has arrived. */
  shown?: RunRecord;
  /** The workflow as it was in that run, if that is known. */
  asItWas?: Workflow;
  canResume?: boolean;
  failure?: string;
}

export const useRuns = create<RunsState>(() => ({}));

let latestRequest = 0;

interface Drawing {
  asItWas?: Workflow;
  overlay?: Overlay['run'];
}

/** Puts a run on the canvas. Without arguments, it takes the shown run off. */
function draw(shown?: RunRecord, { asItWas, overlay }: Drawing = {}): void {
  const nodeId = shown?.current[0];
  const { panel, flowId } = useView.getState();
  // The canvas follows a run only for somebody who is watching it.
  const hasMoved = nodeId !== undefined && nodeId !== useRuns.getState().shown?.current[0];
  if (hasMoved && panel === 'runs' && flowId === undefined) useView.setState({ reveal: { nodeId } });
  useRuns.setState({ shown, asItWas });
  drawRun('real', overlay);
}

/** Shows a run on the canvas, or none. */
export function chooseRun(chosenId: string | undefined): void {
  useRuns.setState({ chosenId });
  if (chosenId === undefined) draw();
  void refresh();
}

let noticeId: number | undefined;

function dismissNotice(): void {
  if (noticeId !== undefined) dismissToast(noticeId);
}

function notify(message: string, { status }: RunSummary): void {
  dismissNotice();
  const action = { label: 'Show the run', run: () => showPanel('runs') };
  if (useView.getState().panel === 'runs') announce(message);
  else noticeId = toast(message, { tone: STATUSES[status].tone, action });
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

/**
 * Loads the list of runs, and the chosen run with its marks for the canvas. The code for those marks is imported on
 * demand, because most workflows are opened with no run to show.
 */
async function loadRuns(local: LocalApp) {
  const { path: file, workflow } = useDocument.getState();
  const reply = await local.runs({
    file,
    id: workflow.id,
    name: workflow.name,
    run: useRuns.getState().chosenId ?? '',
  });
  if (!reply.run) return { ...reply, drawing: undefined };
  const { drawingOf } = await import('./drawing.ts');
  return { ...reply, drawing: await drawingOf(reply.run) };
}

/** Reloads the runs, draws the chosen one again if it has changed, and tells the user when a run ends or begins. */
async function refresh(): Promise<void> {
  if (!backend.local) return;
  const request = ++latestRequest;
  const reply = await loadRuns(backend.local).catch(messageOf);
  const isOutdated = request !== latestRequest;
  if (isOutdated) return;
  if (typeof reply === 'string') return useRuns.setState({ failure: reply });

  const { runs, run, canResume, drawing } = reply;
  const { runs: known, shown } = useRuns.getState();
  useRuns.setState({ runs, canResume, failure: undefined });
  if (!isSameJson(run, shown)) draw(run, drawing);
  const wasLive = shown !== undefined && shown.id === run?.id && isLive(shown);
  const isLiveNow = run !== undefined && isLive(run);
  if (run && wasLive && !isLiveNow) notify(STATUSES[run.status].message, run);

  // Show a new or resumed run on the canvas, unless another live run is shown.
  const newRun = runs.find((one) => hasJustBegun(one, known));
  if (!newRun || isLiveNow) return;
  notify(STATUSES[newRun.status].message, newRun);
  chooseRun(newRun.id);
}

/** Hides a run that has ended, unless the Run panel is open. */
function hideEndedRun(): void {
  const { shown } = useRuns.getState();
  if (shown && !isLive(shown) && useView.getState().panel !== 'runs') chooseRun(undefined);
}

function reset(): void {
  // This makes `refresh` ignore a reply that is still on its way.
  latestRequest++;
  useRuns.setState({}, true);
  draw();
}

/** Shows live runs of the open workflow, until the returned function is called. */
export function watchRuns(): () => void {
  const timer = setInterval(() => {
    if (!document.hidden && useRuns.getState().runs?.some(isLive)) void refresh();
  }, POLL_INTERVAL_MS);
  const stops = [
    backend.onChange('runs', refresh),
    useView.subscribe(({ panel }, before) => {
      if (panel === before.panel) return;
      if (before.panel === 'runs') hideEndedRun();
      if (panel === 'runs') dismissNotice();
    }),
    useDocument.subscribe((state, before) => {
      if (wasOpened(state, before)) {
        reset();
        void refresh();
      } else if (state.path !== before.path) void refresh();
      else if (state.workflow !== before.workflow) hideEndedRun();
    }),
  ];
  void refresh();
  return () => {
    clearInterval(timer);
    for (const stop of stops) stop();
    reset();
  };
}
