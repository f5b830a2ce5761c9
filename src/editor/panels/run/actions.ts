import type { PromptAnswer } from '../../../server/contract.ts';
import { localApp } from '../../backend/backend.ts';
import { useDocument } from '../../store/document.ts';
import { toastError } from '../../ui/notices.ts';
import { refreshLaunch, useLaunch } from './store.ts';

const currentFile = (): string => useDocument.getState().path;

/** Shows the error if the request fails, as when another tab has answered the prompt. It refreshes either way. */
async function sendAndRefresh(request: () => Promise<unknown>): Promise<void> {
  await request().catch(toastError);
  await refreshLaunch();
}

/** Empty inputs are left out, so that their defaults apply. */
function typedInputs(): Record<string, string> {
  const names = new Set(useDocument.getState().workflow.inputs?.map(({ name }) => name));
  const typed = [...useLaunch.getState().inputs];
  return Object.fromEntries(typed.filter(([name, text]) => names.has(name) && text.trim() !== ''));
}

/** Starts a new run, or resumes the one with the id `resumeId`. */
async function start(resumeId?: string): Promise<void> {
  if (useLaunch.getState().isStarting) return;
  const { workflow, path: file } = useDocument.getState();
  useLaunch.setState({ isStarting: true, tab: 'run' });
  await sendAndRefresh(async () => {
    const check = await localApp().launches.start({ workflow, file, inputs: typedInputs(), resume: resumeId });
    // Load the new launch before the form closes, or the panel would briefly show the previous one.
    await refreshLaunch();
    // The user may have opened another workflow meanwhile.
    if (file !== currentFile()) return;
    // The form opens to show what blocks the run. It keeps the id, so that a retry does not start a new run.
    const isBlocked = check.blockers.length > 0;
    useLaunch.setState({ check, form: isBlocked ? { resumeId } : undefined });
  });
  useLaunch.setState({ isStarting: false });
}

export const startRun = (): Promise<void> => start();

/** Retries a failed run, or resumes an interrupted one. */
export const resumeRun = (runId: string): Promise<void> => start(runId);

export const stopRun = (): Promise<void> => sendAndRefresh(() => localApp().launches.stop({ file: currentFile() }));

export const answerPrompt = (promptId: string, answer: PromptAnswer): Promise<void> =>
  sendAndRefresh(() => localApp().launches.answer({ file: currentFile(), promptId, answer }));

/**
 * Sends the typed reply to the agent. The field is cleared only if sending succeeds and the user has not typed more.
 */
export function sendReply(): Promise<void> {
  const text = useLaunch.getState().reply;
  return sendAndRefresh(async () => {
    await localApp().launches.reply({ file: currentFile(), text });
    if (useLaunch.getState().reply === text) useLaunch.setState({ reply: '' });
  });
}
