// Two sets of Claude hooks call `runsheet hook`. An export's own hooks fire once the export is loaded, but not in
// sub-agents or after a resume. The plugin's hooks always fire, but only in a trusted folder. So the plugin handles
// sub-agents from the start, and takes over everything else at the next prompt, the only event that is safe to handle
// twice. An idle `runsheet hook` ends in this file, so keep its imports small.
import { containsReport, isPreApproved, isReport, leavesSandbox } from './approvals.ts';
import { type ClaudeEvent, invokesWorkflow } from './claude-event.ts';
import { isIdle, readRunHeader } from './idle.ts';
import { claimForPlugin, claudeProcess, notedRuns, readNote, type SessionNote, writeNote } from './notes.ts';
import { hasMessages, relayPaths } from './relay.ts';
import type { RunKey } from './run-paths.ts';

/** What to tell Claude Code. */
export interface HookAnswer {
  /** For the user. */
  notice?: string;
  /** For the agent. */
  context?: string;
  /** Why the tool call or the stop is refused. */
  refusal?: string;
  /** Ends the agent's turn, for this reason. */
  halt?: string;
  /** The tool call needs no prompt. */
  approves?: boolean;
}

interface Caller {
  /** The export whose own hook this is. The plugin has none. */
  name?: string;
  /** The hook is also called after each report, so it can pass on a relayed one. */
  relays: boolean;
}

const startFolder = (): string => process.env.CLAUDE_PROJECT_DIR ?? process.cwd();

/** Returns one answer for each run that the event concerns. */
export async function answerEvent(
  eventName: string,
  event: ClaudeEvent,
  { name, relays }: Caller,
): Promise<HookAnswer[]> {
  if (!name) return answerAsPlugin(eventName, event);

  const key = { name, session: event.session_id };
  let note = readNote(key);
  if (note?.loadedIn !== claudeProcess() || invokesWorkflow(eventName, event, key)) {
    const { noteLoading } = await import('./watching.ts');
    note = noteLoading(startFolder(), key);
  }
  if (hasPluginTakenOver(note)) return [];
  return [await answerFor(eventName, event, key, note, relays)];
}

const hasPluginTakenOver = (note: SessionNote | undefined): boolean => note?.keptIn === claudeProcess();

async function answerAsPlugin(eventName: string, event: ClaudeEvent): Promise<HookAnswer[]> {
  const keys = notedRuns(event.session_id);
  if (keys.length === 0 && !containsReport(event)) return [];
  if (!claimForPlugin(event.session_id)) return [];

  const answers: HookAnswer[] = [];
  for (const key of keys) {
    let note = readNote(key);
    if (!note) continue;
    if (eventName === 'UserPromptSubmit' && !hasPluginTakenOver(note)) {
      note = { ...note, keptIn: claudeProcess() };
      writeNote(key, note);
    }
    const isInSubAgent = Boolean(event.agent_id);
    if (!hasPluginTakenOver(note) && !isInSubAgent) continue;
    // An error in one run must not switch off the guard of another.
    const asNotice = ({ message }: Error): HookAnswer => ({ notice: message });
    answers.push(await answerFor(eventName, event, key, note, true).catch(asNotice));
  }
  return answers;
}

/** A quick check may throw on a damaged file. The full hook then reads that file, and says what is wrong. */
function falseOnError(test: () => boolean | undefined): boolean {
  try {
    return test() ?? false;
  } catch {
    return false;
  }
}

async function answerFor(
  eventName: string,
  event: ClaudeEvent,
  key: RunKey,
  note: SessionNote | undefined,
  relays: boolean,
): Promise<HookAnswer> {
  const isBeforeCall = eventName === 'PreToolUse';
  // This tells `runsheet step` that Claude Code's hooks are working in this turn.
  if (note && isBeforeCall && containsReport(event, key.name)) {
    writeNote(key, { ...note, heard: { in: claudeProcess(), relays } });
  }
  if (note?.heard && eventName === 'Stop') writeNote(key, { ...note, heard: undefined });

  const paths = note && !isBeforeCall ? relayPaths(key, note.file, event.cwd ?? startFolder()) : [];
  const isOwnReport = isReport(event, key);
  if (isOwnReport && !hasMessages(paths)) return { approves: isBeforeCall && !leavesSandbox(event) };
  const isAllowedInLiveRun = (): boolean | undefined =>
    note && isPreApproved(event, note.allowed) && readRunHeader(note.file)?.isLive;
  const approves = isBeforeCall && falseOnError(isAllowedInLiveRun);
  const hasNothingToDo = !hasMessages(paths) && falseOnError(() => note && isIdle(eventName, event, key, note));
  if (hasNothingToDo) return { approves };
  // This is loaded late, so that the common events above are answered quickly.
  const { answerClaudeHook } = await import('./claude-hooks.ts');
  return { ...(await answerClaudeHook(startFolder(), key, eventName, event, paths)), approves };
}
