// Answers the events that an agent's hooks send. An idle `runsheet hook` ends in this file, so keep its imports small.
import { printable } from '../workflow/printable.ts';
import type { Agent, AgentEvent, HookAnswer, HookInput, NotedRun } from './agents/agent.ts';
import { AGENTS, agentWithId, DEFAULT_AGENT, hooksComeWithExport, processIdOf } from './agents/index.ts';
import { isIdle, readRunHeader } from './idle.ts';
import { forgetSignThatHooksRun, readNote, type SessionNote, writeNote, writeSignThatHooksRun } from './notes.ts';
import { runsOfSession } from './project-hooks.ts';
import { containsReport, isReport, shellCallIn } from './recognise.ts';
import { hasMessages, relayPaths } from './relay.ts';
import { type RunKey, runKeyOf } from './run-paths.ts';

/** The options on a hook's command line. */
interface HookCaller {
  eventName: string;
  agentId?: string;
  /** The export whose own hook this is. Any other hook serves all of the session's runs. */
  workflow?: string;
  /** The hook is also called after each report, so it can pass on a relayed one. */
  runsAfterReports: boolean;
}

/** Returns the JSON for the agent, for all of the session's runs at once. Undefined if there is nothing to say. */
export async function answerHook(caller: HookCaller, input: HookInput): Promise<object | undefined> {
  const { eventName, agentId = DEFAULT_AGENT.id, workflow, runsAfterReports } = caller;
  const agent = agentWithId(agentId);
  if (!agent) throw new Error(`There is no agent "${agentId}". Update Runsheet.`);
  if (isRunByOtherAgent(agent)) return undefined;
  const event = agent.readEvent(eventName, input);
  if (!event) return undefined;
  // The event's id is checked, and not `input.session_id`, because a sub-agent's event may name its parent's session.
  if (!isValidSessionId(event.session)) throw new Error("The session's id is not valid.");

  const answers: HookAnswer[] = [];
  const runs = await (agent.runsFor?.(event, workflow) ?? runsOfSession(agent, event));
  for (const run of runs) {
    try {
      noteThatHooksWork(agent, event, run, runsAfterReports);
      answers.push(await answerFor(agent, event, run));
    } catch (error) {
      const servesOneRun = Boolean(workflow);
      if (servesOneRun) throw error;
      // An error in one run must not switch off the guard of another.
      answers.push({ notice: (error as Error).message });
    }
  }
  return agent.writeAnswer(eventName, mergeAnswers(answers), input);
}

/**
 * Copilot CLI also runs the hooks that an export brings for Claude Code. Those stay silent there, because Copilot CLI's
 * own hooks get the same event, and it would count twice.
 */
function isRunByOtherAgent(agent: Agent): boolean {
  return hooksComeWithExport(agent) && AGENTS.some((other) => other.hasStartedThisHook?.());
}

/** A session's id becomes part of file paths, so it must be valid in a run's name, which is `WORKFLOW.SESSION`. */
function isValidSessionId(session: string): boolean {
  return runKeyOf(`any-workflow.${session}`) !== undefined;
}

function mergeAnswers(answers: HookAnswer[]): HookAnswer {
  const answer: HookAnswer = { approves: answers.some(({ approves }) => approves) };
  for (const part of ['notice', 'context', 'refusal', 'halt'] as const) {
    const texts = answers.map((one) => one[part]).filter(Boolean);
    if (texts.length > 0) answer[part] = printable(texts.join('\n'));
  }
  return answer;
}

/** A quick check may throw on a damaged file. The full hook then reads that file, and says what is wrong. */
function falseOnError(test: () => boolean | undefined): boolean {
  try {
    return test() ?? false;
  } catch {
    return false;
  }
}

/**
 * Notes that a hook saw a report, until the turn ends. From that, `runsheet step` knows that the agent's hooks are
 * working. `runsAfterReports` says that a hook also runs after the report, and so can submit a relayed one.
 */
function noteThatHooksWork(agent: Agent, event: AgentEvent, { key, note }: NotedRun, runsAfterReports: boolean): void {
  if (note && event.type === 'beforeTool' && containsReport(event, key.name)) {
    writeSignThatHooksRun(key, { processId: processIdOf(agent), runsAfterReports });
  }
  const endsTurn = event.type === 'stop' || event.type === 'sessionEnd';
  if (endsTurn) forgetSignThatHooksRun(key);
}

/**
 * Some agents end the turn anyway after `maxRefusals` refused stops. This counts those stops in the session's note, and
 * marks the stop at the limit as final, so that the engine does not try to refuse it.
 */
function withRefusalsCounted({ maxRefusals }: Agent, event: AgentEvent, key: RunKey): AgentEvent {
  if (!maxRefusals || event.type !== 'stop') return event;
  const note = readNote(key);
  if (!note) return event;
  // `isRepeated` means that the previous stop was refused. A stop without it is the turn's first.
  const refusedStops = event.stop.isRepeated ? (note.refusedStops ?? 0) + 1 : 0;
  writeNote(key, { ...note, refusedStops });
  return { ...event, stop: { ...event.stop, isFinal: refusedStops >= maxRefusals } };
}

/** Whether the export's `allowed-tools` cover the tool call. They count only while the run is live. */
function isAllowedInLiveRun(event: AgentEvent, note: SessionNote | undefined): boolean {
  if (!note || event.type !== 'beforeTool') return false;
  return falseOnError(() => event.isPreApproved?.(note.allowed) && readRunHeader(note.file)?.isLive);
}

/** The files in which a relayed report may wait for this event. */
function relayPathsFor(agent: Agent, event: AgentEvent, { key, note }: NotedRun): string[] {
  if (!note || event.type === 'beforeTool' || event.type === 'sessionEnd') return [];
  return relayPaths(key, note.file, event.folder ?? agent.startFolder());
}

/** `runsheet step` handles a report itself, so the hook only approves the command, if the user need not. */
function answerToReportCommand(event: AgentEvent): HookAnswer {
  const needsUserApproval = shellCallIn(event)?.leavesSandbox;
  return { approves: event.type === 'beforeTool' && !needsUserApproval };
}

/** Answers the event for one run. */
async function answerFor(agent: Agent, event: AgentEvent, run: NotedRun): Promise<HookAnswer> {
  const { key, note } = run;
  // `runsheet step` may have left a report in a file for a hook to submit, as it does in a sandbox.
  const relayFiles = relayPathsFor(agent, event, run);
  const hasRelayedReport = hasMessages(relayFiles);
  if (!hasRelayedReport && isReport(event, key)) return answerToReportCommand(event);

  const approves = isAllowedInLiveRun(event, note);
  const hasNoWork = !hasRelayedReport && falseOnError(() => note && isIdle(agent, event, key, note));
  if (hasNoWork) return { approves };

  // This is loaded late, so that the common events above are answered quickly.
  const { answerEvent } = await import('./event-answers.ts');
  const answer = await answerEvent(agent, withRefusalsCounted(agent, event, key), key, relayFiles);
  return { ...answer, approves };
}
