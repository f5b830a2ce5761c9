import { hasCondition, hasOutsideOutcome, isAutomatic, needsBranch, type RunStep } from '../engine/plan.ts';
import type { RunRecord, StepReport } from '../engine/record.ts';
import { stepOf } from '../engine/run.ts';
import { parseIfJson } from '../engine/variables.ts';
import { UserError } from '../workflow/errors.ts';
import { isRecord, patched } from '../workflow/values.ts';
import { type Answer, isSingleChoice } from './answers.ts';
import { hookName } from './names.ts';
import type { PreparedWorkflow } from './prepare.ts';
import { runScenario } from './run-scenario.ts';
import { groupVisits, type NamedVisit, type Scenario } from './scenario.ts';

/** History puts a command's error output after its standard output. This finds the JSON value at the beginning. */
function leadingJson(text: string, isWanted: (value: unknown) => boolean): unknown {
  const lines = text.split('\n');
  const beginnings = lines.map((_, index) => parseIfJson(lines.slice(0, index + 1).join('\n')));
  return beginnings.findLast(isWanted);
}

/** The `output` of a step's answer. History has it as text, from which a list or result fields are parsed again. */
function outputOf(step: RunStep, { output, failed }: StepReport): unknown {
  if (!output) return undefined;
  // The branch is the whole answer to such a question.
  if (isSingleChoice(step)) return undefined;
  // A failed step has no list and no result fields, so its output stays text.
  if (failed) return output;
  if (step.forEach) return leadingJson(output, Array.isArray);
  if (step.outputs) return leadingJson(output, isRecord);
  return output;
}

/** The answer that gives a step the outcome that history shows. A field is left out if a scenario assumes it anyway. */
function answerOf(step: RunStep, report: StepReport): Answer {
  const { failed, exitCode, branch, reason } = report;
  // The command exited with 0, and failed only because its output did not fit the fields.
  if (failed && exitCode === 0) return { output: report.output ?? '' };
  return patched<Answer>(
    {},
    {
      failed: failed || undefined,
      // Success implies the exit code 0, and `failed` implies 1.
      exitCode: exitCode !== undefined && exitCode > 1 ? exitCode : undefined,
      // A command needs no reason, because the engine words one from the exit code.
      reason: failed && !step.command ? reason : undefined,
      branch: needsBranch(step) ? branch : undefined,
      output: outputOf(step, report),
    },
  );
}

function unusableRun(cause: string): UserError {
  return new UserError('invalid', `${cause} Choose another run, or rehearse it.`);
}

/** The names of the steps that a run took after its start, and the answers that a scenario must give for them. */
function stepsTaken({ plan }: PreparedWorkflow, record: RunRecord): { path: string[]; stepVisits: NamedVisit[] } {
  const path: string[] = [];
  const stepVisits: NamedVisit[] = [];
  for (const report of record.steps.slice(1)) {
    const step = stepOf(plan, report.nodeId);
    if (!step) throw unusableRun(`The run took "${report.title}", which the workflow no longer runs.`);
    if (report.recheck && report.failed) {
      throw unusableRun(
        `"${report.title}" failed when it ran again, and history does not say which step changed files.`,
      );
    }
    // A repeated check that passes has no effect on the path.
    if (report.recheck) continue;
    if (!report.skipped) path.push(step.name);
    const visit = visitOf(step, report);
    if (visit) stepVisits.push([step.name, visit]);
  }
  return { path, stepVisits };
}

/**
 * The answer that a scenario needs for this visit to a step. Returns undefined if Runsheet decides the outcome from the
 * run's values, as when a rule skips the step.
 */
function visitOf(step: RunStep, report: StepReport): Answer | undefined {
  const agentDecidesSkip = hasCondition(step);
  if (report.skipped) return agentDecidesSkip ? { skipped: true } : undefined;
  const isDoneByAgent = !isAutomatic(step);
  if (isDoneByAgent || hasOutsideOutcome(step)) return answerOf(step, report);
  // Runsheet enters a called workflow by itself, so the empty answer only says that the agent did not skip the call.
  if (step.call && agentDecidesSkip) return {};
  return undefined;
}

/** Whether each execution of a hook passed or failed. A hook that the workflow no longer runs is left out. */
function hookVisitsOf({ workflow, plan }: PreparedWorkflow, record: RunRecord): NamedVisit[] {
  const visits: NamedVisit[] = [];
  for (const execution of record.hooks) {
    const hook = plan.hooks.find(({ id }) => id === execution.hookId);
    const answer = execution.status === 'failed' ? { failed: true } : {};
    if (hook) visits.push([hookName(workflow.mcpHooks, hook), answer]);
  }
  return visits;
}

/** Turns a real run into a scenario that expects the same status and path. It uses only history, where secrets are masked. */
export function scenarioOfRun(prepared: PreparedWorkflow, record: RunRecord, name: string): Scenario {
  const { plan } = prepared;
  const { status } = record;
  if (status !== 'completed' && status !== 'failed') {
    throw unusableRun(`The run is ${status}, so it has no end to expect.`);
  }
  if (record.dropped > 0) throw unusableRun('The run was too long for history to keep all of it.');

  const { path, stepVisits } = stepsTaken(prepared, record);
  // The run may have been given an input that the workflow no longer has.
  const inputNames = plan.inputs.map((input) => input.name);
  const inputs = Object.entries(record.inputs ?? {}).filter(([input]) => inputNames.includes(input));
  const scenario = patched<Scenario>(
    { name },
    {
      inputs: inputs.length > 0 ? Object.fromEntries(inputs) : undefined,
      steps: groupVisits(stepVisits),
      hooks: groupVisits(hookVisitsOf(prepared, record)),
      expect: { status, path },
    },
  );
  // A resumed run is refused only if its scenario does not play through to the same path and status.
  if (record.resumed?.length && !runScenario(prepared, scenario).passed) {
    throw unusableRun('The run was resumed after a failure, and a scenario ends at its first failure.');
  }
  return scenario;
}
