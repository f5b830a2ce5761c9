// Answers the events that an agent's hooks send. An idle `runsheet hook` ends in this file, so keep its imports small.
import { printable } from '../workflow/printable.ts';
import type { Agent, AgentEvent, HookAnswer, HookInput, NotedRun } from './agents/agent.ts';
import { agentWithId, DEFAULT_AGENT, processIdOf } from './agents/index.ts';
import { isIdle, readRunHeader } from './idle.ts';
import { type SessionNote, writeNote } from './notes.ts';
import { containsReport, isReport, shellCallIn } from './recognise.ts';
import { hasMessages, relayPaths } from './relay.ts';

/** What a hook's command line says of it. */
export interface HookCaller {
  eventName: string;
  agentId?: string;
  /** The export whose own hook this is. Any other hook serves all of the session's runs. */
  workflow?: string;
  /** The hook is also called after each report, so it can pass on a relayed one. */
  relays: boolean;
}

/** Returns the JSON for the agent, for all of the session's runs at once. Undefined if there is nothing to say. */
export async function answerHook(caller: HookCaller, input: HookInput): Promise<object | undefined> {
  const { eventName, agentId = DEFAULT_AGENT.id, workflow, relays } = caller;
  const agent = agentWithId(agentId);
  if (!agent) throw new Error(`There is no agent "${agentId}". Update Runsheet.`);
  const event = agent.readEvent(eventName, input);
  if (!event) return undefined;

  const answers: HookAnswer[] = [];
  for (const run of await agent.runsFor(event, workflow)) {
    try {
      answers.push(await answerFor(agent, event, run, relays));
    } catch (error) {
      if (workflow) throw error;
      // An error in one run must not switch off the guard of another.
      answers.push({ notice: (error as Error).message });
    }
  }
  return agent.writeAnswer(eventName, merged(answers), input);
}

function merged(answers: HookAnswer[]): HookAnswer {
  const answer: HookAnswer = { approves: answers.some(({ approves }) => approves) };
  for (const part of ['notice', 'context', 'refusal', 'halt'] as const) {
    const text = answers.flatMap((one) => one[part] || []).join('\n');
    if (text) answer[part] = printable(text);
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

/** Tells `runsheet step` whether the agent's hooks are working in this turn. */
function noteHeard(agent: Agent, event: AgentEvent, { key, note }: NotedRun, relays: boolean): void {
  if (note && event.type === 'beforeTool' && containsReport(event, key.name)) {
    writeNote(key, { ...note, heard: { in: processIdOf(agent), relays } });
  }
  if (note?.heard && event.type === 'stop') writeNote(key, { ...note, heard: undefined });
}

function isAllowedInLiveRun(event: AgentEvent, note: SessionNote | undefined): boolean {
  if (!note || event.type !== 'beforeTool') return false;
  return falseOnError(() => event.isPreApproved?.(note.allowed) && readRunHeader(note.file)?.isLive);
}

async function answerFor(agent: Agent, event: AgentEvent, run: NotedRun, relays: boolean): Promise<HookAnswer> {
  const { key, note } = run;
  noteHeard(agent, event, run, relays);

  const isBeforeCall = event.type === 'beforeTool';
  const paths = note && !isBeforeCall ? relayPaths(key, note.file, event.folder ?? agent.startFolder()) : [];
  const hasRelayed = hasMessages(paths);
  if (isReport(event, key) && !hasRelayed) return { approves: isBeforeCall && !shellCallIn(event)?.leavesSandbox };
  const approves = isAllowedInLiveRun(event, note);
  if (!hasRelayed && falseOnError(() => note && isIdle(event, key, note))) return { approves };
  // This is loaded late, so that the common events above are answered quickly.
  const { answerEvent } = await import('./event-answers.ts');
  return { ...(await answerEvent(agent, event, key, paths)), approves };
}
