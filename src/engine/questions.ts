// Runsheet sees the agent's calls that ask the user, so the answer to a step's question needs no report.

import { singleSpaced } from '../workflow/values.ts';
import { fillVariables } from '../workflow/variables.ts';
import type { AgentReport, InternalEvent, ToolCall } from './events.ts';
import { NO_EVENTS } from './events.ts';
import { needsBranch, type RunStep } from './plan.ts';
import { type PlannedRun, waitingHooks } from './run.ts';
import { reportableSteps } from './straight-runs.ts';
import { fitsWithGaps, GAP } from './wildcards.ts';

/** Whether the agent asked the step's question word for word. Any text may stand in place of a variable. */
export function isSameQuestion(written: string, asked: string): boolean {
  const pattern = singleSpaced(fillVariables(written, () => GAP));
  // A question of nothing but variables would match every other question too.
  const hasLetterOrDigit = /[\p{L}\p{N}]/u.test(pattern);
  if (pattern.includes(GAP) && !hasLetterOrDigit) return false;
  return fitsWithGaps(pattern, singleSpaced(asked));
}

/**
 * Turns the user's answer into a report, marked as `seen` because the agent did not type it. Returns undefined if the
 * answer names no branch, or several. The agent must then decide what it means.
 */
function reportOfAnswer(step: RunStep, answer: string): AgentReport | undefined {
  if (!needsBranch(step)) return { step, output: answer, seen: true };
  const [exit, ...others] = step.exits.filter(({ label = '' }) => singleSpaced(label) === singleSpaced(answer));
  if (!exit || others.length > 0) return undefined;
  return { step, exit, output: step.needsOutput ? answer : undefined, seen: true };
}

/**
 * Finds the steps whose question was answered, among those that the agent may report now. The keys of `answers` are the
 * questions that were asked.
 */
function answeredSteps(run: PlannedRun, answers: Record<string, unknown>): { step: RunStep; answer: unknown }[] {
  const matches = [];
  for (const step of reportableSteps(run)) {
    if (step.question === undefined) continue;
    for (const [asked, answer] of Object.entries(answers)) {
      if (isSameQuestion(step.question, asked)) matches.push({ step, answer });
    }
  }
  return matches;
}

/**
 * Takes an answered call as the report of the one step whose question it asked. Where the step is in doubt, or the
 * answer holds no text, the report is left to the agent.
 */
export function reportFromUserAnswer(run: PlannedRun, call: ToolCall): readonly InternalEvent[] {
  if (!call.answers) return NO_EVENTS;
  // A waiting hook must be done before the next step is reported.
  if (waitingHooks(run).length > 0) return NO_EVENTS;
  const [match, ...others] = answeredSteps(run, call.answers);
  if (!match || others.length > 0) return NO_EVENTS;
  const { step, answer } = match;
  if (typeof answer !== 'string' || answer === '') return NO_EVENTS;
  const report = reportOfAnswer(step, answer);
  return report ? [{ type: 'checkStep', report }] : NO_EVENTS;
}
