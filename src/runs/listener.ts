// Two sets of Claude hooks call us. An export's own fire once it is loaded, but not in sub-agents or after a resume. The
// plugin's always fire, but only in a trusted folder. So the plugin serves sub-agents, and takes over the rest at the next
// prompt, which is the one event that both may handle without harm.
// An idle `runsheet hook` ends here, so this imports next to no code.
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
  /** It will also be called after each report. */
  relays: boolean;
}

const startFolder = (): string => process.env.CLAUDE_PROJECT_DIR ?? process.cwd();

/** One answer for each run that the event concerns. */
export async function answerEvent(
  eventName: string,
  event: ClaudeEvent,
  { name, relays }: Caller,
): Promise<HookAnswer[]> {
  const session = event.session_id;
  if (name) {
    const key = { name, session };
    let note = readNote(key);
    if (note?.loadedIn !== claudeProcess() || invokesWorkflow(eventName, event, key)) {
      note = (await import('./watching.ts')).noteLoading(startFolder(), key);
    }
    return note?.keptIn === claudeProcess() ? [] : [await answerFor(eventName, event, key, note, relays)];
  }
  const keys = notedRuns(session);
  if ((keys.length === 0 && !containsReport(event)) || !claimForPlugin(session)) return [];
  const answers: HookAnswer[] = [];
  for (const key of keys) {
    let note = readNote(key);
    if (note && eventName === 'UserPromptSubmit' && note.keptIn !== claudeProcess()) {
      note = { ...note, keptIn: claudeProcess() };
      writeNote(key, note);
    }
    if (!note || (note.keptIn !== claudeProcess() && !event.agent_id)) continue;
    // One run's fault must not cost another its guard.
    const fault = ({ message }: Error): HookAnswer => ({ notice: message });
    answers.push(await answerFor(eventName, event, key, note, true).catch(fault));
  }
  return answers;
}

/** The full reader says what is wrong with a damaged file. */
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
  const isCall = eventName === 'PreToolUse';
  if (note && isCall && containsReport(event, key.name))
    writeNote(key, { ...note, heard: { in: claudeProcess(), relays } });
  if (note?.heard && eventName === 'Stop') writeNote(key, { ...note, heard: undefined });

  const paths = note && !isCall ? relayPaths(key, note.file, event.cwd ?? startFolder()) : [];
  const isOwnReport = isReport(event, key);
  if (isOwnReport && !hasMessages(paths)) return { approves: isCall && !leavesSandbox(event) };
  const approves =
    isCall && falseOnError(() => note && isPreApproved(event, note.allowed) && readRunHeader(note.file)?.isLive);
  if (!hasMessages(paths) && falseOnError(() => note && isIdle(eventName, event, key, note))) return { approves };
  const { answerClaudeHook } = await import('./claude-hooks.ts');
  return { ...(await answerClaudeHook(startFolder(), key, eventName, event, paths)), approves };
}
