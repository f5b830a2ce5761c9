// Both ends of a relay: `runsheet step` leaves a report, and the agent's next hook submits it. `relay.ts` says why.
import type { CommandOutcome } from '../engine/events.ts';
import type { RunPlan } from '../engine/plan.ts';
import { messageOf } from '../workflow/errors.ts';
import { agentOf, processIdOf } from './agents/index.ts';
import { readDueCommands, runOnce } from './due-commands.ts';
import { readSignThatHooksRun } from './notes.ts';
import { runFile } from './places.ts';
import { hasMessages, leaveMessage, readMessages, relayPaths } from './relay.ts';
import { submitCommandOutcome, submitReport } from './report.ts';
import { isPlainReport, parseReport, type StepArguments } from './report-arguments.ts';
import { type RunKey, runName } from './run-paths.ts';
import type { RunLocation } from './session.ts';
import type { StepReply } from './step-reply.ts';

/** An agent moves a slow command to the background, so a report whose call may take longer than this is relayed. */
const SLOW_CALL_SECONDS = 60;

/**
 * What `runsheet step` prints for a relayed report. Agents differ in whether a hook's text comes before or after it.
 */
const RELAYED = "Runsheet's answer follows this output, or comes just before it. Do as it says.";

type Message = { report: StepArguments } | { runId: string; number: number; outcome: CommandOutcome };

/** Whether a report may make Runsheet call a tool for longer than the agent waits. */
function hasSlowCall({ hooks, steps }: RunPlan): boolean {
  // The agent makes some hooks' calls itself, and a hook that waits for a tool call is not triggered by a report.
  const hooksOnReports = hooks.filter(({ agent, when }) => !agent && !when.tool);
  const directCalls = steps.flatMap(({ direct }) => direct ?? []);
  return [...hooksOnReports, ...directCalls].some(({ timeoutSeconds }) => timeoutSeconds > SLOW_CALL_SECONDS);
}

/**
 * Whether `runsheet step` must leave the report in a file for the agent's next hook to submit. It must if it is in a
 * sandbox or may make a slow call, provided that such a hook will run. Otherwise it submits the report itself, because
 * the agent reads a reply best as the command's own output.
 */
export function mustRelay(key: RunKey, plan: RunPlan): boolean {
  const agent = agentOf(key);
  const signThatHooksRun = readSignThatHooksRun(key);
  // A sign left by an earlier process of the agent shows nothing about the hooks of the present one.
  const hookWillFollow = signThatHooksRun?.processId === processIdOf(agent) && signThatHooksRun.runsAfterReports;
  if (!hookWillFollow) return false;
  return hasSlowCall(plan) || agent?.isSandboxed() === true;
}

/** Relays the report, and returns what to tell the agent meanwhile. Returns undefined if no file can be written. */
export async function relayReport(
  place: RunLocation,
  plan: RunPlan,
  report: StepArguments,
): Promise<StepReply | undefined> {
  const { root, key, folder } = place;
  const paths = relayPaths(key, runFile(root, key), folder);
  const lines = [RELAYED];
  const agent = agentOf(key);
  // An earlier report that still waits may mean that only some of the agent's hooks run.
  if (agent && hasMessages(paths)) {
    lines.push(`If none comes, tell the user that a hook is not reaching Runsheet. ${agent.hooksRemedy(key.name)}`);
  }
  const isLeft = await leaveReport(place, plan, report, paths);
  return isLeft ? { outcomes: [], lines, hasFailed: false } : undefined;
}

/** A message can be long or damaged, so only its start is read. `outcomeMessage` writes the keys in this order. */
const isOutcomeOf = (text: string, runId: string, number: number): boolean =>
  text.startsWith(`{"runId":"${runId}","number":${number},`);

const outcomeMessage = (runId: string, number: number, outcome: CommandOutcome): Message => ({
  runId,
  number,
  outcome,
});

/**
 * Leaves the report in a file for the agent's hook, and returns false if no file can be written. The hook starts no
 * command, so if the report names one that is due, this runs it and leaves its outcome in place of the report.
 */
async function leaveReport(
  place: RunLocation,
  plan: RunPlan,
  report: StepArguments,
  paths: string[],
): Promise<boolean> {
  const leave = (message: Message): boolean => leaveMessage(paths, message);
  const { step } = parseReport(plan, report);
  // A hook's verdict, or a request to wait, cancel or retry, does not ask for the step's command to run.
  const dueCommands = isPlainReport(report) ? readDueCommands(place, plan) : [];
  const command = dueCommands.find((due) => due.step.id === step.id);
  if (!command) return leave({ report });

  const { runId, number } = command;
  return runOnce(place, plan, command, {
    // With no outcome, another process has run the command. The report then gets the agent the run's next step.
    deliver: (outcome) => leave(outcome ? outcomeMessage(runId, number, outcome) : { report }),
    // An agent that has stopped waiting for a slow command may ask for it again before a hook has taken its outcome.
    hasUnreadOutcome: () => readMessages(paths).some((text) => isOutcomeOf(text, runId, number)),
  });
}

function submitMessage(place: RunLocation, message: Message): Promise<StepReply> {
  if ('report' in message) return submitReport(place.folder, runName(place.key), message.report);
  return submitCommandOutcome(place, message.runId, message.number, message.outcome);
}

/**
 * Submits what `runsheet step` has relayed, and returns the reply for the agent. This runs in the agent's hook, so it
 * starts no command.
 */
export async function submitRelayed(place: RunLocation, messages: string[]): Promise<string | undefined> {
  const lines: string[] = [];
  for (const text of messages) {
    try {
      const reply = await submitMessage(place, JSON.parse(text));
      if (reply.refusal) lines.push(reply.refusal);
      lines.push(...reply.lines);
    } catch (error) {
      lines.push(`The report was not accepted. ${messageOf(error)}`);
    }
  }
  return lines.length > 0 ? ["Runsheet's answer:", ...lines].join('\n') : undefined;
}
