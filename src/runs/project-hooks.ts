// The hooks that `runsheet setup` adds fire in every session, so they must find out by themselves which tracked skills
// a session uses. An idle `runsheet hook` loads this file, so keep its imports small.
import { slugOf } from '../export/slug.ts';
import type { Agent, AgentEvent, NotedRun } from './agents/agent.ts';
import { notedRuns, readNote } from './notes.ts';
import { reportedName } from './recognise.ts';

/**
 * Returns the session's runs, which are found by their notes. If the event loads a skill or reports to one, the note
 * for that run is written first, unless this agent's hooks have already written it.
 */
export async function runsOfSession(agent: Agent, event: AgentEvent): Promise<NotedRun[]> {
  const loadedSkill = 'skill' in event ? event.skill : undefined;
  const name = loadedSkill === undefined ? reportedName(event) : slugOf(loadedSkill);
  const key = name ? { name, session: event.session } : undefined;
  if (key && readNote(key)?.agent !== agent.id) {
    const { noteSkill } = await import('./agent-skills.ts');
    noteSkill(agent, event.folder ?? agent.startFolder(), key, { isLoading: loadedSkill !== undefined });
  }
  const runs = notedRuns(event.session).map((noted) => ({ key: noted, note: readNote(noted) }));
  // A note that is damaged or cannot be read counts as missing.
  return runs.filter(({ note }) => note !== undefined);
}
