// Finds the tokens of stored runs, in the transcripts of their agents.
import type { RunRecord } from '../engine/record.ts';
import { isLive } from '../workflow/run-status.ts';
import { AGENTS } from './agents/index.ts';
import type { StoredRun } from './store.ts';
import { type RunInSession, type RunUsage, type Transcript, usageOf } from './usage.ts';

export async function transcriptOf(session: string): Promise<Transcript | undefined> {
  for (const agent of AGENTS) {
    const transcript = await agent.readTranscript?.(session);
    if (transcript) return transcript;
  }
  return undefined;
}

/** Whether another run of the session began before `own`, and was still under way at the time `at`. */
function isInsideOtherRun(all: StoredRun[], own: RunRecord, session: string, at: string): boolean {
  return all.some(({ record, progress }) => {
    const sharesSession = record.id !== own.id && progress.sessions?.some(({ id }) => id === session);
    return sharesSession && record.startedAt < own.startedAt && (isLive(record) || record.updatedAt > at);
  });
}

/**
 * Returns a function that gives a run's tokens, or undefined if one of its transcripts cannot be read. `all` are all
 * the stored runs, which show whether a run was called by another.
 */
export function usageReader(all: StoredRun[]): (run: StoredRun) => Promise<RunUsage | undefined> {
  // One session may hold many runs, so its transcript is read only once.
  const transcripts = new Map<string, Transcript | undefined>();
  return async ({ record, progress }) => {
    const sessions: RunInSession[] = [];
    for (const { id, leftAt = record.updatedAt } of progress.sessions ?? []) {
      if (!transcripts.has(id)) transcripts.set(id, await transcriptOf(id));
      const transcript = transcripts.get(id);
      if (!transcript) return undefined;
      sessions.push({ transcript, leftAt, isCalled: isInsideOtherRun(all, record, id, leftAt) });
    }
    return usageOf(record, sessions);
  };
}
