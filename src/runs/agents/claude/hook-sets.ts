// Two sets of Claude Code's hooks call `runsheet hook`. An export's own hooks fire once the export is loaded, but not
// in sub-agents or after a resume. The plugin's hooks always fire, but only in a trusted folder. So the plugin handles
// sub-agents from the start, and takes over everything else at the next prompt, the only event that is safe to handle
// twice.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { dataPath } from '../../../project/data-path.ts';
import { notedRuns, readNote, type SessionNote, writeNote } from '../../notes.ts';
import { containsAnyReport, invokesWorkflow } from '../../recognise.ts';
import type { RunKey } from '../../run-paths.ts';
import type { AgentEvent, NotedRun } from '../agent.ts';
import { claudeProcess, startFolder } from './environment.ts';

const hasPluginTakenOver = (note: SessionNote | undefined): boolean => note?.pluginProcess === claudeProcess();

/** The file that names the copy of the plugin which serves the session. */
const registrationPath = (session: string): string => dataPath('sessions', session, `plugin-${claudeProcess()}`);

/**
 * The runs for which this call of `runsheet hook` must handle the event. A call from an export's frontmatter names its
 * `workflow`. A call from the runsheet-hooks plugin names none.
 */
export async function runsFor(event: AgentEvent, workflow?: string): Promise<NotedRun[]> {
  if (!workflow) return runsForPlugin(event);
  const key = { name: workflow, session: event.session };
  const note = await upToDateNote(event, key);
  // From the user's next prompt on, the runsheet-hooks plugin handles the run's events, which must not count twice.
  return hasPluginTakenOver(note) ? [] : [{ key, note }];
}

/** The session's note copies the export's `allowed-tools`. It is renewed whenever Claude Code loads the export. */
async function upToDateNote(event: AgentEvent, key: RunKey): Promise<SessionNote | undefined> {
  const note = readNote(key);
  const isFromThisProcess = note?.loadedIn === claudeProcess();
  if (isFromThisProcess && !invokesWorkflow(event, key)) return note;
  const { noteLoading } = await import('./loading.ts');
  return noteLoading(startFolder(), key);
}

/**
 * The runs for which the runsheet-hooks plugin handles the event. It takes a run over at the user's next prompt. Until
 * then it handles only the events of sub-agents, where an export's own hooks do not fire.
 */
function runsForPlugin(event: AgentEvent): NotedRun[] {
  const keys = notedRuns(event.session);
  // A report may come before any run is noted. The plugin must register for it too, or `runsheet step` would warn
  // that the plugin is missing.
  if (keys.length === 0 && !containsAnyReport(event)) return [];
  // Several copies of the plugin may be loaded, and only the first handles the session's events.
  const isFirstCopy = registerPluginCopy(event.session);
  if (!isFirstCopy) return [];

  return keys.flatMap((key) => {
    const note = event.type === 'prompt' ? takeOverRun(key) : readNote(key);
    if (!note) return [];
    return hasPluginTakenOver(note) || event.isInSubAgent ? [{ key, note }] : [];
  });
}

/** Records in the run's note that the plugin serves it from now on, and returns that note. */
function takeOverRun(key: RunKey): SessionNote | undefined {
  const note = readNote(key);
  if (!note || hasPluginTakenOver(note)) return note;
  const updated = { ...note, pluginProcess: claudeProcess() };
  writeNote(key, updated);
  return updated;
}

/**
 * Each installed copy of the plugin has its own folder, and the first that calls here serves the session. Returns
 * whether that is the copy which started this process.
 */
function registerPluginCopy(session: string): boolean {
  const { CLAUDE_PLUGIN_ROOT: ownFolder = '' } = process.env;
  const path = registrationPath(session);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    // `wx` fails if the file exists.
    writeFileSync(path, ownFolder, { flag: 'wx' });
  } catch {
    const registeredFolder = readFileSync(path, 'utf8');
    return registeredFolder === ownFolder;
  }
  enableHooksAfterToolCalls();
  return true;
}

/** The plugin's hooks that follow a tool call exit without starting Node, until they find the file that this writes. */
function enableHooksAfterToolCalls(): void {
  const { CLAUDE_PLUGIN_DATA: pluginData } = process.env;
  if (!pluginData) return;
  mkdirSync(pluginData, { recursive: true });
  writeFileSync(join(pluginData, claudeProcess()), '');
}

/** Returns a warning unless the plugin's hooks are running too. */
export function gapInHooks(session: string, needsToolCalls: boolean): string | undefined {
  if (existsSync(registrationPath(session))) return undefined;
  const subject = needsToolCalls ? 'Tool calls inside sub-agents are not seen, and the guard' : 'The guard';
  return `${subject} would be off after a resume, since Claude Code has not loaded the runsheet-hooks plugin. It does that when it starts at the top of a project that you have trusted.`;
}
