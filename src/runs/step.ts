// `runsheet step`: hands a report to the run, and runs the commands that are then due.
import type { RunPlan } from '../engine/plan.ts';
import { readDueCommands, runOnce } from './due-commands.ts';
import { readOutputFile } from './output-file.ts';
import { workingCopy } from './places.ts';
import { readPlan } from './plans.ts';
import { mustRelay, relayReport } from './relayed-reports.ts';
import { locateRun, submitCommandOutcome, submitReport } from './report.ts';
import { isPlainReport, type StepArguments } from './report-arguments.ts';
import { runName } from './run-paths.ts';
import type { RunLocation } from './session.ts';
import { runKeyFor } from './session-id.ts';
import type { StepReply } from './step-reply.ts';

/** The file is read here, with the agent's own rights, and never by a hook. */
function withOutputRead({ root, folder, key }: RunLocation, { outputFile, ...report }: StepArguments): StepArguments {
  if (outputFile === undefined) return report;
  return { ...report, output: readOutputFile(outputFile, folder, workingCopy(root, folder, key)) };
}

/** Runs commands for as long as one is due. The last reply gets the outcomes of those before it. */
async function runDueCommands(place: RunLocation, firstPlan: RunPlan, firstReply: StepReply): Promise<StepReply> {
  let plan = firstPlan;
  let reply = firstReply;
  const earlierOutcomes: string[] = [];
  while (!reply.refusal) {
    const [command] = readDueCommands(place, plan);
    if (!command) break;
    earlierOutcomes.push(...reply.outcomes);
    reply = await runOnce(place, plan, command, {
      deliver: (outcome) => submitCommandOutcome(place, command.runId, command.number, outcome),
    });
    // The workflow may have been exported again while the command ran.
    plan = readPlan(place, place.key.name);
  }
  return { ...reply, lines: [...earlierOutcomes, ...reply.lines] };
}

/**
 * Submits the agent's report and runs the commands that are then due, or leaves the report in a file for the agent's
 * next hook to submit. `typedName` is the run's name as the agent typed it, which may lack the session id.
 */
export async function reportStep(folder: string, typedName: string, args: StepArguments): Promise<StepReply> {
  const isStart = args.node === 'start' && isPlainReport(args);
  const fullName = runName(runKeyFor(folder, typedName, { isStart }));
  const place = locateRun(folder, fullName, args.skill);
  const report = withOutputRead(place, args);
  const plan = readPlan(place, place.key.name);

  if (mustRelay(place.key, plan)) {
    const relayed = await relayReport(place, plan, report);
    // There is no reply if the file could not be written. The report is then submitted here after all.
    if (relayed) return relayed;
  }
  const reply = await submitReport(folder, fullName, report);
  const willAskUser = report.wait;
  return willAskUser ? reply : runDueCommands(place, plan, reply);
}
