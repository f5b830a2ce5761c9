// Puts together what `runsheet step` prints.
import { isLive } from '../workflow/run-status.ts';
import { findMissingHooks } from './missing-hooks.ts';
import { automaticLines, nextLines, outcomeLines } from './replies.ts';
import type { OpenRun } from './store.ts';

export interface StepReply {
  /** What happened, and what to do next. */
  lines: string[];
  /** Only the lines that say what happened. */
  outcomes: string[];
  /** Why the report was refused. */
  refusal?: string;
  hasFailed: boolean;
}

interface ReplyParts {
  /** These come first. */
  notes?: string[];
  /** What the command that has just failed printed. */
  log?: string[];
  /** These replace the usual lines on what to do next. */
  next?: string[];
}

/** Builds the reply to a report. It covers the history entries whose number is above `lastEntryBefore`. */
export function replyOf(run: OpenRun, lastEntryBefore: number, parts: ReplyParts = {}): StepReply {
  const { notes = [], log, next = nextLines(run) } = parts;
  const outcomes = [...notes, ...outcomeLines(run), ...automaticLines(run, lastEntryBefore, log)];
  const hasFailed = !isLive(run.record) && run.record.status !== 'completed';
  return { lines: [...outcomes, ...next], outcomes, refusal: run.refusal, hasFailed };
}

/**
 * Returns a warning about the agent's hooks, and stores it in the run's record. If only some hooks are missing, it does
 * so once, at the start, as it does for an unknown agent. If none of a known agent's hooks run, it does so every time.
 */
export function warnOfMissingHooks(run: OpenRun, { isStart }: { isStart: boolean }): string[] {
  if (!isLive(run.record)) return [];
  const missing = findMissingHooks(run.key, run.plan);
  if (!missing) return [];
  if (!isStart && !missing.isRepeated) return [];
  run.record = { ...run.record, unwatched: missing.text };
  return [`Tell the user: ${missing.text}`];
}
