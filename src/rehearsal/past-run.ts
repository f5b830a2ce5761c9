import { isAutomatic, needsBranch, type RunStep } from '../engine/plan.ts';
import { stepOf } from '../engine/run.ts';
import type { HookExecution, RunRecord, StepReport } from '../engine/state.ts';
import { parsed } from '../engine/variables.ts';
import { UserError } from '../workflow/errors.ts';
import { isRecord, patched } from '../workflow/values.ts';
import type { Answer } from './answers.ts';
import { hookName } from './names.ts';
import { type Scenario, shortened } from './scenario.ts';
import type { Stage } from './stage.ts';

/** History joins a command's two streams, and cuts a long text. Of a result with fields, only a whole object is of use. */
function outputOf({ outputs, forEach }: RunStep, { output, failed }: StepReport): unknown {
  if (!output || failed || !(outputs || forEach)) return output || undefined;
  const lines = output.split('\n');
  const starts = lines.map((_, index) => parsed(lines.slice(0, index + 1).join('\n')));
  return starts.findLast(forEach ? Array.isArray : isRecord);
}

function stepAnswer(step: RunStep, report: StepReport): Answer {
  const { failed, exitCode, branch, reason } = report;
  const hasCode = failed && exitCode !== undefined && exitCode > 1;
  return patched<Answer>(
    {},
    {
      failed: failed || undefined,
      exitCode: hasCode ? exitCode : undefined,
      reason: failed && !step.command ? reason : undefined,
      branch: needsBranch(step) ? branch : undefined,
      output: outputOf(step, report),
    },
  );
}

const hookAnswer = ({ status }: HookExecution): Answer => (status === 'failed' ? { failed: true } : {});

/** A real run as a scenario that expects the same status and path. It holds only what history does, which is masked. */
export function scenarioOfRun({ workflow, plan }: Stage, record: RunRecord, name: string): Scenario {
  const { status, dropped, inputs = {} } = record;
  const refusal = (cause: string): UserError =>
    new UserError('invalid', `${cause} Choose another run, or rehearse it.`);
  if (status !== 'completed' && status !== 'failed') throw refusal(`The run is ${status}, so it has no end to expect.`);
  if (dropped > 0) throw refusal('The run was too long for history to keep all of it.');
  const visits = record.steps.slice(1).map((report) => {
    const step = stepOf(plan, report.nodeId);
    if (!step) throw refusal(`The run took "${report.title}", which the workflow no longer runs.`);
    return { step, report };
  });
  const answered = visits.filter(({ step }) => step.command || !isAutomatic(step));
  const hooks = record.hooks.flatMap((execution): [string, Answer][] => {
    const hook = plan.hooks.find(({ id }) => id === execution.hookId);
    return hook ? [[hookName(workflow, hook), hookAnswer(execution)]] : [];
  });
  const given = Object.entries(inputs).filter(([input]) => plan.inputs.some((known) => known.name === input));
  return patched<Scenario>(
    { name },
    {
      inputs: given.length > 0 ? Object.fromEntries(given) : undefined,
      steps: shortened(answered.map(({ step, report }) => [step.name, stepAnswer(step, report)])),
      hooks: shortened(hooks),
      expect: { status, path: visits.map(({ step }) => step.name) },
    },
  );
}
