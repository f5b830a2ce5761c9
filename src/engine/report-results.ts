// Reads a step's result from the agent's report.

import { messageOf, UserError } from '../workflow/errors.ts';
import type { AgentReport } from './events.ts';
import { isAnsweredByBranch, needsBranch, type RunStep } from './plan.ts';
import { parseItems, parseResult } from './results.ts';
import type { StepResult } from './steps.ts';

const invalidReport = ({ title }: RunStep, problem: string): UserError =>
  new UserError('invalid', `The report of "${title}" ${problem}`);

/** Returns the step's result. Throws if the report lacks something that the step needs, or has an invalid output. */
export function resultOfReport(report: AgentReport): StepResult {
  const { step, exit, output, failed, skip, reason, decisions = [] } = report;
  if (skip) return { reason };
  if (failed) return { output, reason, value: output ?? reason ?? '' };
  if (needsBranch(step) && !exit) throw invalidReport(step, 'needs --branch.');
  return {
    output,
    value: valueOfReport(report),
    branch: needsBranch(step) ? exit?.label : undefined,
    // With several branches in one report, the reason is for the last.
    reason: decisions.length === 0 ? reason : undefined,
  };
}

/** The value that later steps read as `{{steps.NAME}}`. */
function valueOfReport({ step, exit, output }: AgentReport): unknown {
  const isUsed = step.needsOutput || step.wantsOutput;
  // A question with fixed answers needs no `--output`, because the label of the chosen branch is the answer.
  const label = isAnsweredByBranch(step) && isUsed ? exit?.label : undefined;
  const text = output ?? label;
  if (step.needsOutput && text === undefined) {
    throw invalidReport(step, `needs --output, ${step.forEach ? 'with the list' : 'which the run uses'}.`);
  }
  try {
    if (step.forEach) return parseItems(output);
    if (step.outputs && output !== undefined) return parseResult(step.outputs, output);
    return text;
  } catch (error) {
    throw invalidReport(step, `has an --output that is not valid. ${messageOf(error)}`);
  }
}
