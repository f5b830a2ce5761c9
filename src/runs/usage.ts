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

interface StepTime {
  entry: StepReport;
  from: number;
  to: number;
}

/** When each step was under way. A step that was reported together with a later one is left out. */
function stepTimesOf({ steps, dropped }: RunRecord): StepTime[] {
  const stepTimes: StepTime[] = [];
  // The first step counts from the very start, unless earlier entries have been dropped.
  let previousEnd = dropped > 0 ? undefined : 0;
  for (const entry of steps) {
    if (entry.reportedWith !== undefined) continue;
    const to = Date.parse(entry.at);
    const began = to - (entry.durationMs ?? 0);
    // The hooks and resumes between two steps count for the later one, so its time goes back to the previous end. If
    // the two ran at the same time, it began before that end, and their times overlap.
    const from = previousEnd === undefined ? began : Math.min(began, previousEnd);
    stepTimes.push({ entry, from, to });
    previousEnd = to;
  }
  return stepTimes;
}

/**
 * The model's answers that belong to the run in one session. They go from the prompt that started the run to the first
 * prompt after its last activity there, so they include the agent's closing words.
 */
function answersOf({ startedAt }: RunRecord, { transcript, leftAt, isCalled }: RunInSession): ModelAnswer[] {
  const { prompts, answers } = transcript;
  const end = Date.parse(leftAt);
  const from = prompts.findLast((at) => at <= Date.parse(startedAt)) ?? 0;
  // If another run called this one, the agent returns to that run with no prompt. So later answers are the caller's.
  const until = isCalled ? end : (prompts.find((at) => at > end) ?? Infinity);
  return answers.filter(({ at }) => at >= from && at < until);
}

/**
 * The history entries that were under way at the time `at`. If some are the agent's, only those are returned, because a
 * command that Runsheet runs at the same time uses no tokens.
 */
function historyEntriesAt(stepTimes: StepTime[], at: number): StepReport[] {
  const underWay = stepTimes.filter(({ from, to }) => from < at && at <= to).map(({ entry }) => entry);
  const doneByAgent = underWay.filter(({ by }) => by !== 'runsheet');
  return doneByAgent.length > 0 ? doneByAgent : underWay;
}

interface AnswerInRun {
  tokens: Tokens;
  /** The entries that were under way when the model answered. */
  entries: StepReport[];
}

interface Overlaps {
  /** The ids of the steps that ran at the same time as another step. They get no tokens of their own. */
  parallelStepIds: Set<string>;
  /** The numbers of the entries that ran at the same time as other items of the same step. */
  parallelItemEntryNumbers: Set<number>;
}

/** Finds the entries whose own tokens are not known, because the model answered while several were under way. */
function findOverlaps(answers: AnswerInRun[]): Overlaps {
  const overlaps: Overlaps = { parallelStepIds: new Set(), parallelItemEntryNumbers: new Set() };
  for (const { entries } of answers) {
    if (entries.length < 2) continue;
    const areItemsOfOneStep = new Set(entries.map(({ nodeId }) => nodeId)).size === 1;
    // The stored format lets an entry lack a number. Numbers start at 1, so 0 matches no entry.
    for (const { nodeId, number = 0 } of entries) {
      if (areItemsOfOneStep) overlaps.parallelItemEntryNumbers.add(number);
      else overlaps.parallelStepIds.add(nodeId);
    }
  }
  return overlaps;
}

const tokensOf = (answers: AnswerInRun[]): Tokens => sumOfTokens(answers.map(({ tokens }) => tokens));

/**
 * Gives each answer's tokens to the first history entry that was under way. They go to `other` if there was none, or if
 * its step ran at the same time as another, since nothing says which of them the model worked on.
 */
function shareOutTokens(answers: AnswerInRun[], parallelStepIds: Set<string>): Pick<RunUsage, 'steps' | 'other'> {
  const steps: RunUsage['steps'] = {};
  const unassigned: AnswerInRun[] = [];
  for (const [entry, answersOfEntry] of groupBy(answers, ({ entries }) => entries[0])) {
    // The stored format lets an entry lack a number.
    if (entry?.number === undefined || parallelStepIds.has(entry.nodeId)) {
      unassigned.push(...answersOfEntry);
    } else {
      steps[entry.number] = tokensOf(answersOfEntry);
    }
  }
  return { steps, other: tokensOf(unassigned) };
}

/** Shares the tokens of the model's turns among a run's steps. Undefined if the transcripts miss the run's start. */
export function usageOf(record: RunRecord, sessions: RunInSession[]): RunUsage | undefined {
  const modelAnswers = sessions.flatMap((session) => answersOf(record, session));
  const firstReportAt = Date.parse(record.steps[0]?.at ?? record.updatedAt);
  // The model must answer in order to make the first report, so a whole transcript has an answer by then.
  const coversStart = modelAnswers.some(({ at }) => at <= firstReportAt);
  if (!coversStart) return undefined;

  const stepTimes = stepTimesOf(record);
  const answers = modelAnswers.map(({ tokens, at }) => ({ tokens, entries: historyEntriesAt(stepTimes, at) }));
  const { parallelStepIds, parallelItemEntryNumbers } = findOverlaps(answers);
  const { steps, other } = shareOutTokens(answers, parallelStepIds);
  return { total: tokensOf(answers), steps, pooled: [...parallelItemEntryNumbers], other };
}
