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
  // The steps on the failure path read the value as `{{steps.NAME}}`, so it is a text even if the agent gave none.
  if (failed) return { output, reason, value: output ?? reason ?? '' };
  if (needsBranch(step) && !exit) throw invalidReport(step, 'needs --branch.');
  return {
    output,
    value: valueOfReport(report),
    branch: needsBranch(step) ? exit?.label : undefined,
    // A report may also carry the `decisions` that follow the step. Its reason then belongs to the last of those.
    reason: decisions.length === 0 ? reason : undefined,
  };
}

/** The value that later steps read as `{{steps.NAME}}`. */
function valueOfReport({ step, exit, output }: AgentReport): unknown {
  // Runsheet itself reads a result that the step "needs". Only the agent's later steps read one that it "wants".
  const isResultRead = step.needsOutput || step.wantsOutput;
  // A question with fixed answers needs no `--output`, because the label of the chosen branch is the answer.
  const label = isAnsweredByBranch(step) && isResultRead ? exit?.label : undefined;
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
