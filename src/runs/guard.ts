import { isLive } from '../workflow/run-status.ts';
import { drain, skipOptional } from './lanes.ts';
import { lastWord, nextLines, reportCommand, stepsInHand } from './replies.ts';
import { endRun, type Run, waitingHooks } from './run.ts';
import type { ClaudeEvent } from './triage.ts';

const MAX_REFUSALS = 3;

const endsInQuestion = (event: ClaudeEvent): boolean =>
  /[?？][\s*_"')]*$/.test(event.last_assistant_message?.slice(-200) ?? '');

function mayPause(run: Run, event: ClaudeEvent): boolean {
  const awaitsAgent = event.background_tasks?.some(({ type, status }) => type === 'subagent' && status === 'running');
  // Agents often close with a question, so one counts only where the step asks, or when it is put again.
  const expectsQuestion = event.stop_hook_active || stepsInHand(run).some(({ asksUser }) => asksUser);
  return Boolean(run.progress.mayWait || awaitsAgent || (expectsQuestion && endsInQuestion(event)));
}

/** Judges the agent's wish to end its turn. Gives the refusal, if there is one. */
export async function guardStop(run: Run, event: ClaudeEvent): Promise<string | undefined> {
  const { record, progress, plan } = run;
  if (!(await drain(run))) return undefined;
  const isPausing = mayPause(run, event);
  const isGuarded = plan.hooks.some(({ required }) => required);
  // Where nothing is refused, any question may be the one that an optional hook needs answered.
  if (!isPausing && (isGuarded || !endsInQuestion(event))) await skipOptional(run);
  if (!isLive(record)) return undefined;
  if (isPausing || !isGuarded) {
    record.status = 'waiting';
    return undefined;
  }
  const hooks = waitingHooks(run).map(({ hook }) => `the required hook "${hook.name}" has not passed`);
  const missing = [...hooks, ...stepsInHand(run).map(({ title }) => `"${title}" is not reported`)].join('; ');
  if (progress.refusals >= MAX_REFUSALS) {
    endRun(run, 'failed', `The agent stopped early, after ${MAX_REFUSALS} refusals in a row: ${missing}.`);
    return undefined;
  }
  progress.refusals++;
  return [
    `The workflow "${plan.workflow.name}" has required hooks and is not finished: ${missing}.`,
    ...nextLines(run),
    `If you need the user's answer first, run this and then ask: ${reportCommand(run, `${lastWord(run)} --wait`)}`,
  ].join('\n');
}
