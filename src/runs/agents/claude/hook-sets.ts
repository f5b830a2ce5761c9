// Two sets of Claude Code's hooks call `runsheet hook`. An export's own hooks fire once the export is loaded, but not
// in sub-agents or after a resume. The plugin's hooks always fire, but only in a trusted folder. So the plugin handles
// sub-agents from the start, and takes over everything else at the next prompt, the only event that is safe to handle
// twice.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { dataPath } from '../../../project/data-path.ts';
import { notedRuns, readNote, type SessionNote, writeNote } from '../../notes.ts';
import { containsReport, invokesWorkflow } from '../../recognise.ts';
import type { RunKey } from '../../run-paths.ts';
import type { AgentEvent, NotedRun } from '../agent.ts';
import { claudeProcess, startFolder } from './environment.ts';

const hasPluginTakenOver = (note: SessionNote | undefined): boolean => note?.pluginProcess === claudeProcess();

/** The file that names the copy of the plugin which serves the session. */
const claimPath = (session: string): string => dataPath('sessions', session, `plugin-${claudeProcess()}`);

/** The runs that this hook serves. An export's own hook names its `workflow`, and the plugin's hook names none. */
export async function runsFor(event: AgentEvent, workflow?: string): Promise<NotedRun[]> {
  if (!workflow) return runsForPlugin(event);

  const key = { name: workflow, session: event.session };
  let note = readNote(key);
  const isLoadingNoted = note?.loadedIn === claudeProcess();
  // An invocation loads the export again, and its allowed tools may have changed since the note was written.
  if (!isLoadingNoted || invokesWorkflow(event, key)) {
    const { noteLoading } = await import('./loading.ts');
    note = noteLoading(startFolder(), key);
  }
  // Both sets of hooks get the event, and only one may handle it.
  return hasPluginTakenOver(note) ? [] : [{ key, note }];
}

/**
 * At a prompt, the plugin takes over the session's runs from the export's own hooks. Before that, it serves them only
 * inside a sub-agent, where the export's hooks do not fire.
 */
function runsForPlugin(event: AgentEvent): NotedRun[] {
  const keys = notedRuns(event.session);
  // A session with no run is ignored, unless the event is a report. That report must find the claim file, or
  // `gapInHooks` would warn that the plugin is not loaded.
  if (keys.length === 0 && !containsReport(event)) return [];
  // Several copies of the plugin may be loaded, and only the first to claim the session serves it.
  const isServingCopy = claimForPlugin(event.session);
  if (!isServingCopy) return [];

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
 * Whether this copy of the plugin serves the session. Several copies may be loaded. The first to ask writes its folder
 * into the claim file, and every later call compares its own folder with that.
 */
function claimForPlugin(session: string): boolean {
  const { CLAUDE_PLUGIN_ROOT: plugin = '', CLAUDE_PLUGIN_DATA: pluginData } = process.env;
  const path = claimPath(session);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(path, plugin, { flag: 'wx' });
  } catch {
    return readFileSync(path, 'utf8') === plugin;
  }
  // Until this file exists, the plugin's hooks that follow a tool call do not even start Node.
  if (pluginData) {
    mkdirSync(pluginData, { recursive: true });
    writeFileSync(join(pluginData, claudeProcess()), '');
  }
  return true;
}

/** Returns a warning unless the plugin's hooks are running too. */
export function gapInHooks(session: string, needsToolCalls: boolean): string | undefined {
  if (existsSync(claimPath(session))) return undefined;
  const subject = needsToolCalls ? 'Tool calls inside sub-agents are not seen, and the guard' : 'The guard';
  return `${subject} would be off after a resume, since Claude Code has not loaded the runsheet-hooks plugin. It does that when it starts at the top of a project that you have trusted.`;
}
