// The editor and the command line both show runs, so this is in the layer that both may import.

export const isLive = ({ status }: { status: string }): boolean => status === 'running' || status === 'waiting';

export function durationInWords(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  // From 59.95 s on, one decimal would show as "60.0 s".
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** A short run costs less than a cent, so small amounts keep more digits. */
export const costInWords = (usd: number): string => `$${usd.toFixed(usd < 1 ? 4 : 2)}`;

export const lengthOf = ({ startedAt, updatedAt }: { startedAt: string; updatedAt: string }): string =>
  durationInWords(Date.parse(updatedAt) - Date.parse(startedAt));

interface StepVisit {
  item?: string;
  attempt?: number;
  by?: string;
  recheck?: boolean;
  notRepeated?: boolean;
  seen?: boolean;
  reportedWith?: string;
  /** How many earlier steps were reported together with this one. */
  covers?: number;
}

/** Short labels that distinguish one visit of a step from another, and say whether Runsheet did the step itself. */
export function stepFacts(step: StepVisit): string[] {
  const facts: string[] = [];
  if (step.item) facts.push(`item ${step.item}`);
  if (step.attempt) facts.push(`attempt ${step.attempt}`);
  if (step.notRepeated) facts.push('not repeated');
  else if (step.recheck) facts.push('recheck');
  // `by` is absent if the agent reported the step, and can name nobody but Runsheet.
  if (step.by) facts.push('by Runsheet');
  if (step.seen) facts.push('seen by Runsheet');
  if (step.reportedWith) facts.push(`reported with "${step.reportedWith}"`);
  if (step.covers) {
    const countWithThisStep = step.covers + 1;
    facts.push(`${countWithThisStep} steps together`);
  }
  return facts;
}

/** How a visit to a step ended. */
export function endingOf({ failed, skipped }: { failed?: boolean; skipped?: boolean }): string {
  if (failed) return 'failed';
  return skipped ? 'skipped' : 'done';
}
