// Shares the tokens of an agent's session out among the steps of a run, by when each step was under way.
import type { RunRecord, StepReport } from '../engine/record.ts';
import { sumOfTokens, type Tokens } from '../workflow/tokens.ts';
import { groupBy } from '../workflow/values.ts';

export interface ModelAnswer {
  /** In milliseconds. For a sub-agent's answer, this is when that sub-agent began. */
  at: number;
  model: string;
  tokens: Tokens;
}

export interface Transcript {
  /** The model of the latest answer outside a sub-agent. */
  model: string;
  /** When the user sent each prompt, or a skill was loaded. */
  prompts: number[];
  answers: ModelAnswer[];
}

/** `steps` and `other` add up to `total`. */
export interface RunUsage {
  total: Tokens;
  /** By the `number` of a step's entry in the run. An entry has none if its share is not known. */
  steps: Record<number, Tokens>;
  /** The entries of items that ran at the same time. Their tokens are right only as a sum. */
  pooled: number[];
  /** The agent's closing words, and the work on steps that ran at the same time or were never reported. */
  other: Tokens;
}

/** The part of a run that took place in one session. */
export interface RunInSession {
  transcript: Transcript;
  /** When the run was last active there. */
  leftAt: string;
  /** Another run was under way in the session at that time. */
  isCalled: boolean;
}

interface Span {
  entry: StepReport;
  from: number;
  to: number;
}

/** When each step was under way. One that a later step's report covered has no time of its own. */
function spansOf({ steps, dropped }: RunRecord): Span[] {
  const spans: Span[] = [];
  let previousEnd = dropped > 0 ? undefined : 0;
  for (const entry of steps) {
    if (entry.reportedWith !== undefined) continue;
    const to = Date.parse(entry.at);
    const began = to - (entry.durationMs ?? 0);
    // The hooks and resumes between two steps count for the later one.
    spans.push({ entry, from: Math.min(began, previousEnd ?? began), to });
    previousEnd = to;
  }
  return spans;
}

/** From the prompt that started the run, to the first one after the run left the session. */
function answersOf({ startedAt }: RunRecord, { transcript, leftAt, isCalled }: RunInSession): ModelAnswer[] {
  const { prompts, answers } = transcript;
  const end = Date.parse(leftAt);
  const from = prompts.findLast((at) => at <= Date.parse(startedAt)) ?? 0;
  // After a called run, the agent continues with its caller and needs no prompt for that.
  const until = isCalled ? end : (prompts.find((at) => at > end) ?? Infinity);
  return answers.filter(({ at }) => at >= from && at < until);
}

/** A command that runs beside the agent's step takes none of its tokens. */
function spansAt(spans: Span[], at: number): Span[] {
  const open = spans.filter(({ from, to }) => from < at && at <= to);
  const ofAgent = open.filter(({ entry }) => entry.by === undefined);
  return ofAgent.length > 0 ? ofAgent : open;
}

const tokensOf = (answers: ModelAnswer[]): Tokens => sumOfTokens(answers.map(({ tokens }) => tokens));

/** Returns undefined if the transcripts do not go back to the run's start. */
export function usageOf(record: RunRecord, sessions: RunInSession[]): RunUsage | undefined {
  const answers = sessions.flatMap((session) => answersOf(record, session));
  const firstReport = Date.parse(record.steps[0]?.at ?? record.updatedAt);
  if (!answers.some(({ at }) => at <= firstReport)) return undefined;

  const spans = spansOf(record);
  // Each answer goes to the entry that was under way. If several were, they are different steps, which overlap and get
  // no figure, or items of one step, which are pooled.
  const overlapping = new Set<string>();
  const pooled = new Set<number>();
  const byEntry = groupBy(answers, ({ at }) => {
    const entries = spansAt(spans, at).map(({ entry }) => entry);
    const stepIds = new Set(entries.map(({ nodeId }) => nodeId));
    for (const { nodeId, number = 0 } of entries) {
      if (stepIds.size > 1) overlapping.add(nodeId);
      else if (entries.length > 1) pooled.add(number);
    }
    return entries[0];
  });

  const steps: RunUsage['steps'] = {};
  const other: ModelAnswer[] = [];
  for (const [entry, own] of byEntry) {
    if (entry?.number === undefined || overlapping.has(entry.nodeId)) other.push(...own);
    else steps[entry.number] = tokensOf(own);
  }
  return { total: tokensOf(answers), steps, pooled: [...pooled], other: tokensOf(other) };
}
