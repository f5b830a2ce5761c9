// Finds the session of a report that names only its workflow, as the first report of an Agent Skill does.
import { randomBytes } from 'node:crypto';
import { findProject } from '../project/root.ts';
import { UserError } from '../workflow/errors.ts';
import { isLive } from '../workflow/run-status.ts';
import { AGENTS } from './agents/index.ts';
import { recordForDisplay } from './history.ts';
import { readSignThatHooksRun } from './notes.ts';
import { hasMadeUpSessionId, MADE_UP_SESSION_PREFIX, type RunKey, runKeyOf, runKeyOfFile } from './run-paths.ts';
import { storedRuns } from './runs-folder.ts';
import { readRun } from './store.ts';

/** The session id of the agent that runs this command, if it gives one. */
export function sessionOfAgent(name: string): string | undefined {
  // If one agent has started another, the command has the environment variables of both.
  const agents = AGENTS.filter((agent) => agent.hasStartedThisProcess() || agent.sessionId());
  const sessions = agents.map((agent) => agent.sessionId());
  // Only the agent that runs this command calls its hook for it, and that hook leaves a sign in its session.
  const sessionWithSign = sessions.findLast((session) => session && readSignThatHooksRun({ name, session }));
  // Without hooks nothing tells the agents apart, so the last one is a guess. `agentOf` makes the same guess.
  return sessionWithSign ?? sessions.at(-1);
}

/** The runs of that name for which Runsheet has made up a session id, the most recently changed first. */
export function runsWithMadeUpSessionId(root: string, name: string): { key: RunKey; path: string }[] {
  return storedRuns(root).flatMap(({ path }) => {
    const key = runKeyOfFile(path);
    return key?.name === name && hasMadeUpSessionId(key) ? [{ key, path }] : [];
  });
}

/** Finds the run for a report that has no session id. Throws unless exactly one such run of that name is live. */
function soleLiveRun(folder: string, name: string): RunKey {
  const [run, ...others] = runsWithMadeUpSessionId(findProject(folder), name).filter(({ path }) => {
    const stored = readRun(path);
    return stored && isLive(recordForDisplay(stored));
  });
  if (run && others.length === 0) return run.key;
  const remedy = `Name the run as Runsheet's last reply does, or begin one with runsheet step ${name} start.`;
  throw new UserError('invalid', `Runsheet cannot tell which run of ${name} this report is for. ${remedy}`);
}

/** `typed` is `NAME.SESSION` or `NAME`. If the agent gives no session id, the start of a run makes one up. */
export function runKeyFor(folder: string, typed: string, { isStart }: { isStart: boolean }): RunKey {
  const whole = runKeyOf(typed);
  if (whole) return whole;
  // An agent that does not fill in the export's variable for the session id leaves the dot before it.
  const name = typed.replace(/\.$/, '');
  const session = sessionOfAgent(name);
  const sessionId = session ?? MADE_UP_SESSION_PREFIX + randomBytes(4).toString('hex');
  const key = runKeyOf(`${name}.${sessionId}`);
  if (!key) throw new UserError('invalid', `"${typed}" is not a run. Copy it from the workflow's first report.`);
  if (session || isStart) return key;
  return soleLiveRun(folder, name);
}
