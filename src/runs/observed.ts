// What Runsheet sees for itself during a run, so that the engine need not take the agent's word for it.
import { dirname, join } from 'node:path';
import { canResume } from '../engine/recovery.ts';
import type { CalledSkill } from '../engine/run.ts';
import { workingTreeDigest } from '../project/file-state.ts';
import { planFile } from './agents/plan-paths.ts';
import { findPlanLocation, runFile } from './places.ts';
import { planAt } from './plans.ts';
import { hasMadeUpSessionId, type RunKey, runKeyOf, runKeyOfFile, runName } from './run-paths.ts';
import { storedRuns } from './runs-folder.ts';
import { runsWithMadeUpSessionId } from './session-id.ts';
import { type OpenRun, readRun } from './store.ts';
import { readValues } from './values.ts';

/** The digest of the files in `folder`, where the run's commands work. */
export function digestOfFiles({ root, key }: { root: string; key: RunKey }, folder: string): Promise<string> {
  const runsFolder = dirname(runFile(root, key));
  return workingTreeDigest(folder, join(runsFolder, 'file-hashes'));
}

/**
 * The session in which a called skill runs. That is the caller's, unless Runsheet makes up the session ids. Each run
 * then has its own, so the session of the skill's latest run is taken.
 */
function sessionOfCalled({ root, key }: OpenRun, name: string): string {
  const [latest] = hasMadeUpSessionId(key) ? runsWithMadeUpSessionId(root, name) : [];
  return (latest?.key ?? key).session;
}

/** The plan and latest run of a skill that a step calls. Undefined unless the skill is another tracked workflow. */
export function trackedSkill(caller: OpenRun, fullName: string): CalledSkill | undefined {
  // The name may be written as `/name` or `plugin:name`.
  const name = fullName.trim().replace(/^\/?(?:.*:)?/, '');
  const key = runKeyOf(runName({ name, session: sessionOfCalled(caller, name) }));
  // A skill with the caller's own name would lead to the caller's own run.
  if (!key || name === caller.key.name) return undefined;
  const planLocation = findPlanLocation(caller.folder, key);
  if (!planLocation) return undefined;
  const run = readRun(runFile(planLocation.root, key));
  // `plugin:name` means a plugin's skill, but what was found may be the project's own workflow of the same name. That
  // workflow counts as the called skill only if it has a run in this session.
  const isProjectsOwnWorkflow = !planLocation.skill;
  if (fullName.includes(':') && isProjectsOwnWorkflow && !run) return undefined;
  return { plan: planAt(planFile(planLocation, name)), latestRun: run && { ...run, values: readValues(run) } };
}

/** Whether the session has another run that can still continue. A Skill step of that run may have started this one. */
export function mayHaveCaller({ root, key, path: ownPath }: OpenRun): boolean {
  return storedRuns(root).some(({ path }) => {
    const otherKey = runKeyOfFile(path);
    if (!otherKey || path === ownPath) return false;
    // Where Runsheet makes up session ids, any two runs may be in the same session.
    const areBothMadeUp = hasMadeUpSessionId(key) && hasMadeUpSessionId(otherKey);
    if (otherKey.session !== key.session && !areBothMadeUp) return false;
    const other = readRun(path);
    return other !== undefined && canResume(other);
  });
}
