// `runsheet step`: hands a report to the run, and runs the commands that are then due. Commands run only here, with the
// agent's own rights, and never while the run is locked.
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type CommandOrder, dueCommands } from '../engine/commands.ts';
import type { CommandOutcome } from '../engine/events.ts';
import type { RunPlan } from '../engine/plan.ts';
import { withLock } from '../project/lock.ts';
import { messageOf } from '../workflow/errors.ts';
import { agentOf, processIdOf } from './agents/index.ts';
import { readNote } from './notes.ts';
import { readOutputFile } from './output-file.ts';
import { runFile, workingCopy } from './places.ts';
import { hasMessages, leaveMessage, readMessages, relayPaths } from './relay.ts';
import { locateRun, type StepReply, submitCommandOutcome, submitReport } from './report.ts';
import { parseReport, type StepArguments } from './report-arguments.ts';
import { runName } from './run-paths.ts';
import type { RunLocation } from './session.ts';
import { runKeyFor } from './session-id.ts';
import { readPlan, readRun } from './store.ts';
import { readValues } from './values.ts';

/** An agent moves a slow command to the background. */
const SLOW_CALL_SECONDS = 60;

/** Codex shows a hook's text before the command's output. */
const RELAYED = "Runsheet's answer follows this output, or comes just before it. Do as it says.";

interface Order extends CommandOrder {
  runId: string;
}

type Message = { report: StepArguments } | { runId: string; number: number; outcome: CommandOutcome };

function ordersOf({ root, key }: RunLocation, plan: RunPlan): Order[] {
  const run = readRun(runFile(root, key));
  // The values can be large, and most reports leave no command due.
  if (!run || dueCommands({ ...run, values: {}, plan }).length === 0) return [];
  const values = readValues(run);
  return values ? dueCommands({ ...run, values, plan }).map((one) => ({ ...one, runId: run.record.id })) : [];
}

/** Runs a command once. A second process with the same order waits for the first, and then finds it done. */
function runOrder<Result>(
  place: RunLocation,
  plan: RunPlan,
  order: Order,
  deliver: (outcome?: CommandOutcome) => Promise<Result> | Result,
  hasRun = (): boolean => false,
): Promise<Result> {
  const { root, key, folder } = place;
  return withLock(join(tmpdir(), `runsheet-${runName(key)}-${order.number}`), async () => {
    const isDue = ordersOf(place, plan).some(({ runId, number }) => runId === order.runId && number === order.number);
    if (!isDue || hasRun()) return deliver();
    const { runCommand } = await import('./shell.ts');
    return deliver(await runCommand(order, { root, folder: workingCopy(root, folder, key) }));
  });
}

/** Relays only when necessary, because the agent reads a reply best as the command's own output. */
function mustRelay({ key }: RunLocation, { hooks, steps }: RunPlan): boolean {
  const heard = readNote(key)?.heard;
  const calls = [
    ...hooks.filter(({ agent, when }) => !agent && !when.tool),
    ...steps.flatMap(({ direct }) => direct ?? []),
  ];
  const isSlow = calls.some(({ timeoutSeconds }) => timeoutSeconds > SLOW_CALL_SECONDS);
  const agent = agentOf(key);
  return heard?.in === processIdOf(agent) && heard.relays && (isSlow || agent?.isSandboxed() === true);
}

/**
 * Leaves the report, or the outcome of the command that it names, for the agent's next hook. Returns false if it cannot
 * be written.
 */
async function relay(place: RunLocation, plan: RunPlan, report: StepArguments): Promise<boolean> {
  const paths = relayPaths(place.key, runFile(place.root, place.key), place.folder);
  const leave = (message: Message): boolean => leaveMessage(paths, message);
  const { step, verdicts, wait } = parseReport(plan, report);
  const onlyNamesStep = !wait && !report.cancel && !report.retry && !verdicts?.length;
  const order = onlyNamesStep && ordersOf(place, plan).find((one) => one.step.id === step.id);
  if (!order) return leave({ report });
  const { runId, number } = order;
  const deliver = (outcome?: CommandOutcome): boolean => leave(outcome ? { runId, number, outcome } : { report });
  // An agent that has stopped waiting for a slow command may ask for it again before a hook has taken its outcome.
  const isWaiting = (): boolean =>
    readMessages(paths).some((text) => text.startsWith(`{"runId":"${runId}","number":${number},`));
  return runOrder(place, plan, order, deliver, isWaiting);
}

/** An earlier report that still waits may mean that only some of the agent's hooks run. */
function unansweredLines({ root, key, folder }: RunLocation): string[] {
  const agent = agentOf(key);
  if (!agent || !hasMessages(relayPaths(key, runFile(root, key), folder))) return [];
  return [`If none comes, tell the user that a hook is not reaching Runsheet. ${agent.hooksRemedy(key.name)}`];
}

/** The file is read here, with the agent's own rights, and never by a hook. */
function withOutputRead({ root, folder, key }: RunLocation, { outputFile, ...report }: StepArguments): StepArguments {
  if (outputFile === undefined) return report;
  return { ...report, output: readOutputFile(outputFile, folder, workingCopy(root, folder, key)) };
}

function isStart({ node, wait, cancel, retry, pass, fail }: StepArguments): boolean {
  return node === 'start' && !wait && !cancel && !retry && pass.length + fail.length === 0;
}

export async function reportStep(folder: string, typedRun: string, typed: StepArguments): Promise<StepReply> {
  const name = runName(runKeyFor(folder, typedRun, isStart(typed)));
  const place = locateRun(folder, name, typed.skill);
  const report = withOutputRead(place, typed);
  const plan = readPlan(place, place.key.name);
  if (mustRelay(place, plan)) {
    const lines = [RELAYED, ...unansweredLines(place)];
    if (await relay(place, plan, report)) return { outcomes: [], lines, hasFailed: false };
  }
  let reply = await submitReport(folder, name, report);
  const earlier: string[] = [];
  while (!reply.refusal && !report.wait) {
    const [order] = ordersOf(place, plan);
    if (!order) break;
    earlier.push(...reply.outcomes);
    reply = await runOrder(place, plan, order, (outcome) =>
      submitCommandOutcome(place, order.runId, order.number, outcome),
    );
  }
  return { ...reply, lines: [...earlier, ...reply.lines] };
}

/**
 * Submits what `runsheet step` has relayed, and returns the reply for the agent. This runs in the agent's hook, so it
 * starts no command.
 */
export async function submitRelayed(place: RunLocation, messages: string[]): Promise<string | undefined> {
  const lines: string[] = [];
  for (const text of messages) {
    try {
      const message: Message = JSON.parse(text);
      const reply = await ('report' in message
        ? submitReport(place.folder, runName(place.key), message.report)
        : submitCommandOutcome(place, message.runId, message.number, message.outcome));
      lines.push(...(reply.refusal ? [reply.refusal] : []), ...reply.lines);
    } catch (error) {
      lines.push(`The report was not accepted. ${messageOf(error)}`);
    }
  }
  return lines.length > 0 ? ["Runsheet's answer:", ...lines].join('\n') : undefined;
}
