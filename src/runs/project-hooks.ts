// The hooks that `runsheet setup` adds fire in every session, so they must find out by themselves which tracked skills
// a session uses. An idle `runsheet hook` loads this file, so keep its imports small.
import { slugOf } from '../export/slug.ts';
import type { Agent, AgentEvent, NotedRun } from './agents/agent.ts';
import { notedRuns, readNote } from './notes.ts';
import { reportedName } from './recognise.ts';

/** Returns the session's runs, with the one that this event starts or reports to. */
export async function runsOfSession(agent: Agent, event: AgentEvent): Promise<NotedRun[]> {
  const skill = 'skill' in event ? event.skill : undefined;
  const name = skill === undefined ? reportedName(event) : slugOf(skill);
  const key = name ? { name, session: event.session } : undefined;
  if (key && readNote(key)?.agent !== agent.id) {
    const { noteSkill } = await import('./agent-skills.ts');
    noteSkill(agent, event.folder ?? agent.startFolder(), key, { isLoading: skill !== undefined });
  }
  const runs = notedRuns(event.session).map((noted) => ({ key: noted, note: readNote(noted) }));
  return runs.filter(({ note }) => note !== undefined);
}
