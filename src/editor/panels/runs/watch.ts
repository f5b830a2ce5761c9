import { create } from 'zustand';
import type { RunRecord, RunSummary } from '../../../server/contract.ts';
import { messageOf } from '../../../workflow/errors.ts';
import { isLive } from '../../../workflow/run-status.ts';
import { backend } from '../../backend/backend.ts';
import { currentWorkflow, useDocument, wasOpened } from '../../store/document.ts';
import { drawRun } from '../../store/overlay.ts';
import { showPanel, useView } from '../../store/view.ts';
import { announce, toast } from '../../ui/notices.ts';
import { overlayOf } from './overlay-of.ts';
import { STATUSES } from './statuses.ts';

/** A killed session changes no file, so live runs are also asked after now and then. */
const LIVENESS_MS = 3000;

interface RunsState {
  /** Of the open workflow, the newest first. Absent until they are first read. */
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

function tell(message: string, { status }: RunSummary): void {
  if (useView.getState().panel === 'runs') announce(message);
  else toast(message, { tone: STATUSES[status].tone, action: { label: 'Open Runs', run: () => showPanel('runs') } });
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
  if (JSON.stringify(run) !== JSON.stringify(shown)) draw(run);
  if (run && shown?.id === run.id && isLive(shown) && !isLive(run)) tell(STATUSES[run.status].news, run);

  // A new run takes the canvas, unless another is being watched.
  const fresh = runs.find((one) => (known ? !known.some(({ id }) => id === one.id) : isLive(one)));
  if (!fresh || (run && isLive(run))) return;
  tell(STATUSES[fresh.status].news, fresh);
  chooseRun(fresh.id);
}

/** A run that is over leaves the canvas when the user turns to something else. */
function leaveEndedRun(): void {
  const { shown } = useRuns.getState();
  if (shown && !isLive(shown) && useView.getState().panel !== 'runs') chooseRun(undefined);
}

function reset(): void {
  latestRequest++;
  useRuns.setState({}, true);
  draw(undefined);
}

/** Shows a run of the open workflow while it goes, until the returned function is called. */
export function watchRuns(): () => void {
  const timer = setInterval(() => !document.hidden && useRuns.getState().runs?.some(isLive) && refresh(), LIVENESS_MS);
  const stops = [
    backend.onChange('runs', refresh),
    useView.subscribe(({ panel }, before) => before.panel === 'runs' && panel !== 'runs' && leaveEndedRun()),
    useDocument.subscribe((state, before) => {
      if (wasOpened(state, before)) {
        reset();
        void refresh();
      } else if (state.path !== before.path) void refresh();
      else if (state.workflow !== before.workflow) leaveEndedRun();
    }),
  ];
  void refresh();
  return () => {
    clearInterval(timer);
    for (const stop of stops) stop();
    reset();
  };
}
