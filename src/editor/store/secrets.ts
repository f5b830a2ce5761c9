import { backend } from '../backend/backend.ts';
import { nowAndOnFocus } from '../backend/timing.ts';
import { toast } from '../ui/notices.ts';
import { useCalled } from './called.ts';
import { reportProblems, useProblems } from './problems.ts';
import { useSettled } from './settled.ts';

/**
 * Reports the secrets that only the Node side can find: values from the user's configs, and those in attached files.
 * It does so until the returned function is called.
 */
export function watchSecrets(): () => void {
  let latest: object | undefined;

  async function check(): Promise<void> {
    const request = { workflow: useSettled.getState().workflow };
    latest = request;
    // If the server is down, keep the earlier findings. The editor already reports the lost connection.
    const problems = await backend.local?.findSecrets(request).catch(() => undefined);
    if (problems && latest === request) reportProblems('secrets', problems);
  }

  const stops = [useSettled.subscribe(check), useCalled.subscribe(check), nowAndOnFocus(check)];
  return () => {
    for (const stop of stops) stop();
    latest = undefined;
    reportProblems('secrets', []);
  };
}

/** Calls `share`, which makes something for other people, unless the workflow holds a secret. */
export function shareUnlessSecret(share: () => unknown): void {
  const secret = useProblems.getState().all.find(({ code }) => code === 'SECRET_FOUND');
  if (secret) toast(`Nothing was downloaded. ${secret.message}`, { tone: 'danger' });
  else share();
}
