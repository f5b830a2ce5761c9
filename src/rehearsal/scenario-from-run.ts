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

function outputOf(step: RunStep, { output, failed }: StepReport): unknown {
  if (!output) return undefined;
  // The branch is the whole answer to such a question.
  if (isSingleChoice(step)) return undefined;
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

/** Returns undefined if Runsheet decides the outcome from the run's values, so that a scenario gives no answer. */
function visitOf(step: RunStep, report: StepReport): Answer | undefined {
  if (report.skipped) return hasCondition(step) ? { skipped: true } : undefined;
  if (hasOutsideOutcome(step) || !isAutomatic(step)) return answerOf(step, report);
  // An empty answer says that the call's condition holds.
  if (step.call && hasCondition(step)) return {};
  return undefined;
}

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
  if (record.resumed?.length && !runScenario(prepared, scenario).passed) {
    throw unusableRun('The run was resumed after a failure, and a scenario ends at its first failure.');
  }
  return scenario;
}
