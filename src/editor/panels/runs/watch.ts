import { create } from 'zustand';
import type { RunRecord, RunSummary } from '../../../server/contract.ts';
import { messageOf } from '../../../workflow/errors.ts';
import { isLive } from '../../../workflow/run-status.ts';
import { isSameJson } from '../../../workflow/values.ts';
import { backend } from '../../backend/backend.ts';
import { currentWorkflow, useDocument, wasOpened } from '../../store/document.ts';
import { drawRun } from '../../store/overlay.ts';
import { showPanel, useView } from '../../store/view.ts';
import { announce, toast } from '../../ui/notices.ts';
import { overlayOf } from './overlay-of.ts';
import { STATUSES } from './statuses.ts';

/** A killed session changes no file, so live runs are also polled. */
const POLL_INTERVAL_MS = 3000;

interface RunsState {
  /** The runs of the open workflow, newest first. Undefined until they are loaded. */
  runs?: RunSummary[];
  chosenId?: string;
  /** The chosen run, once it has arrived. */
  shown?: RunRecord;
  failure?: string;
}

export const useRuns = create<RunsState>(() => ({}));

let latestRequest = 0;

function draw(shown: RunRecord | undefined): void {
  const nodeId = shown?.current[0];
  const { panel, flowId } = useView.getState();
  // The canvas follows a run only for somebody who is watching it.
  const hasMoved = nodeId !== undefined && nodeId !== useRuns.getState().shown?.current[0];
  if (hasMoved && panel === 'runs' && flowId === undefined) useView.setState({ reveal: { nodeId } });
  useRuns.setState({ shown });
  drawRun('real', shown && overlayOf(shown, currentWorkflow()));
}

/** Shows a run on the canvas, or none. */
export function chooseRun(chosenId: string | undefined): void {
  useRuns.setState({ chosenId });
  if (chosenId === undefined) draw(undefined);
  void refresh();
}

function notify(message: string, { status }: RunSummary): void {
  if (useView.getState().panel === 'runs') announce(message);
  else toast(message, { tone: STATUSES[status].tone, action: { label: 'Show the run', run: () => showPanel('runs') } });
}

async function refresh(): Promise<void> {
  if (!backend.local) return;
  const request = ++latestRequest;
  const { path: file, workflow } = useDocument.getState();
  const query = { file, id: workflow.id, name: workflow.name, run: useRuns.getState().chosenId ?? '' };
  const reply = await backend.local.runs(query).catch(messageOf);
  if (request !== latestRequest) return;
  if (typeof reply === 'string') return useRuns.setState({ failure: reply });

  const { runs, run } = reply;
  const { runs: known, shown } = useRuns.getState();
  useRuns.setState({ runs, failure: undefined });
  if (!isSameJson(run, shown)) draw(run);
  if (run && shown?.id === run.id && isLive(shown) && !isLive(run)) notify(STATUSES[run.status].message, run);

  // Show a new run on the canvas, unless another live run is shown.
  const newRun = runs.find((one) => (known ? !known.some(({ id }) => id === one.id) : isLive(one)));
  if (!newRun || (run && isLive(run))) return;
  notify(STATUSES[newRun.status].message, newRun);
  chooseRun(newRun.id);
}

/** Hides a run that has ended, unless the Run panel is open. */
function hideEndedRun(): void {
  const { shown } = useRuns.getState();
  if (shown && !isLive(shown) && useView.getState().panel !== 'runs') chooseRun(undefined);
}

function reset(): void {
  latestRequest++;
  useRuns.setState({}, true);
  draw(undefined);
}

/** Shows live runs of the open workflow, until the returned function is called. */
export function watchRuns(): () => void {
  const timer = setInterval(() => {
    if (!document.hidden && useRuns.getState().runs?.some(isLive)) void refresh();
  }, POLL_INTERVAL_MS);
  const stops = [
    backend.onChange('runs', refresh),
    useView.subscribe(({ panel }, before) => before.panel === 'runs' && panel !== 'runs' && hideEndedRun()),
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
