import type { Problem } from '../../workflow/problem.ts';
import { backend } from '../backend/backend.ts';
import { nowAndOnFocus } from '../backend/timing.ts';
import { toast } from '../ui/notices.ts';
import { useCalled } from './called.ts';
import { createReporter, useProblems } from './problems.ts';
import { useSettled } from './settled.ts';

/** Returns undefined if the server is down, so that the earlier findings stay. The editor already reports that. */
async function findSecrets(): Promise<Problem[] | undefined> {
  const { workflow } = useSettled.getState();
  return backend.local?.findSecrets({ workflow }).catch(() => undefined);
}

/**
 * Reports the secrets that only the Node side can find: values from the user's configs, and those in attached files.
 * It does so until the returned function is called.
 */
export function watchSecrets(): () => void {
  const reporter = createReporter('secrets');
  const check = (): Promise<void> => reporter.report(findSecrets());
  const stops = [useSettled.subscribe(check), useCalled.subscribe(check), nowAndOnFocus(check)];
  return () => {
    for (const stop of stops) stop();
    reporter.clear();
  };
}

/** Calls `share`, which makes something for other people, unless the workflow holds a secret. */
export function shareUnlessSecret(share: () => unknown): void {
  const secret = useProblems.getState().all.find(({ code }) => code === 'SECRET_FOUND');
  if (secret) toast(`Nothing was downloaded. ${secret.message}`, { tone: 'danger' });
  else share();
}
