import { create } from 'zustand';
import type { LaunchCheck, LaunchView } from '../../../server/contract.ts';
import { messageOf } from '../../../workflow/errors.ts';
import { backend } from '../../backend/backend.ts';
import { createTaskQueue } from '../../backend/timing.ts';
import { useDocument, wasOpened } from '../../store/document.ts';
import { showPanel, useView } from '../../store/view.ts';

const MAX_ENTRIES = 2000;
const POLL_INTERVAL_MS = 3000;

export type RunTab = 'run' | 'history';

interface LaunchState {
  tab: RunTab;
  /** The latest press of Run on the open workflow, in any browser tab. */
  launch?: LaunchView;
  /** False until the server has said whether there is a launch. */
  isLoaded: boolean;
  /** Why the latest read has failed. `launch` may then be out of date. */
  failure?: string;
  /** Set while the start form is shown in place of the launch. With `resumeId`, it offers to resume that run. */
  form?: { resumeId?: string };
  /** The server's latest answer on whether a run can start. */
  check?: LaunchCheck;
  isStarting: boolean;
  /** What the user has typed. It outlasts the panel, so that the next run needs no typing. */
  inputs: ReadonlyMap<string, string>;
  reply: string;
}

const INITIAL_STATE: LaunchState = { tab: 'run', isLoaded: false, isStarting: false, inputs: new Map(), reply: '' };

export const useLaunch = create<LaunchState>(() => INITIAL_STATE);

export const showRunTab = (tab: RunTab): void => useLaunch.setState({ tab });

export const showStartForm = (): void => useLaunch.setState({ tab: 'run', form: {}, check: undefined });

export const isBusy = (launch: LaunchView | undefined): boolean =>
  launch?.phase === 'working' || launch?.phase === 'asking';

/**
 * Joins the entries that the editor has with the new ones, since the server sends only the new ones. If another launch
 * has begun, the server has sent all of its entries, and nothing is joined.
 */
function withKnownEntries(latest: LaunchView | undefined, known: LaunchView | undefined): LaunchView | undefined {
  if (!latest || latest.id !== known?.id) return latest;
  // Keeping the same array saves drawing the conversation again.
  if (latest.entries.length === 0) return { ...latest, entries: known.entries };
  return { ...latest, entries: [...known.entries, ...latest.entries].slice(-MAX_ENTRIES) };
}

/** Tells the server which entries the editor has already. Empty values ask for all of them. */
function queryAfter(known: LaunchView | undefined): { id: string; after: string } {
  const lastEntry = known?.entries.at(-1);
  return { id: known?.id ?? '', after: String(lastEntry?.number ?? '') };
}

async function readLaunch(): Promise<void> {
  const file = useDocument.getState().path;
  const known = useLaunch.getState().launch;
  const reply = await backend.local?.launches.read({ file, ...queryAfter(known) });
  const isOtherFileOpen = file !== useDocument.getState().path;
  if (!reply || isOtherFileOpen) return;

  const launch = withKnownEntries(reply.launch, known);
  const isBusyAtFirstRead = !useLaunch.getState().isLoaded && isBusy(launch);
  // While an agent works no other run can start, so the form is closed, also in a second tab.
  const form = isBusy(launch) ? undefined : useLaunch.getState().form;
  useLaunch.setState({ launch, form, isLoaded: true, failure: undefined });
  // If a run is under way when the workflow opens, as after a reload, show it unless another panel is open.
  if (isBusyAtFirstRead && !useView.getState().panel) showPanel('runs');
}

/** Each read asks for what follows the previous one, so they are queued. */
const enqueue = createTaskQueue();

export function refreshLaunch(): Promise<void> {
  return enqueue(readLaunch).catch((error: unknown) => useLaunch.setState({ failure: messageOf(error) }));
}

function pollUnlessEnded(): void {
  const { launch } = useLaunch.getState();
  if (!document.hidden && launch && launch.phase !== 'ended') void refreshLaunch();
}

/** Follows the open workflow's launch, until the returned function is called. */
export function watchLaunch(): () => void {
  const reset = (): void => useLaunch.setState(INITIAL_STATE, true);
  // A server that stops sends no event, so a launch that has not ended is also polled.
  const timer = setInterval(pollUnlessEnded, POLL_INTERVAL_MS);
  const stops = [
    backend.onChange('launches', refreshLaunch),
    useDocument.subscribe((state, before) => {
      const isOpened = wasOpened(state, before);
      if (isOpened) reset();
      if (isOpened || state.path !== before.path) void refreshLaunch();
    }),
  ];
  void refreshLaunch();
  return () => {
    clearInterval(timer);
    for (const stop of stops) stop();
    reset();
  };
}
