import { useEffect, useMemo, useState } from 'react';
import type { Environment } from '../../../engine/run.ts';
import type { PreparedWorkflow } from '../../../rehearsal/prepare.ts';
import { type Rehearsal, rehearse } from '../../../rehearsal/rehearse.ts';
import { type Inputs, SIMULATED_ENVIRONMENT } from '../../../rehearsal/simulation.ts';
import { backend } from '../../backend/backend.ts';
import { currentSession } from '../../files/session.ts';
import { useRehearsal } from './session.ts';

/** Returns the names of the inputs without which the run cannot start. */
export function missingInputs({ plan }: PreparedWorkflow, inputs: Inputs): string[] {
  return plan.inputs.filter(({ name, needed }) => needed && !Object.hasOwn(inputs, name)).map(({ name }) => name);
}

/** Uses the project's real folder, branch and user, so that "Run for real" sends what a run would. */
function useEnvironment(): Environment {
  const [gitFacts, setGitFacts] = useState<{ user?: string; branch?: string }>();
  useEffect(() => {
    // If git cannot be asked, the simulated values are good enough.
    backend.local?.git({}).then(setGitFacts, () => undefined);
  }, []);
  return useMemo(
    () => ({
      ...SIMULATED_ENVIRONMENT,
      now: new Date().toISOString(),
      root: backend.local && currentSession()?.root,
      git: (fact) => gitFacts?.[fact] ?? SIMULATED_ENVIRONMENT.git(fact),
    }),
    [gitFacts],
  );
}

/** Replays the user's moves on the current workflow. Returns undefined while the inputs are still to be given. */
export function useCurrentRehearsal(prepared: PreparedWorkflow | undefined): Rehearsal | undefined {
  const environment = useEnvironment();
  const inputs = useRehearsal((session) => session.inputs);
  const moves = useRehearsal((session) => session.moves);
  const hasBegun = useRehearsal((session) => session.hasBegun);
  return useMemo(() => {
    if (!prepared) return undefined;
    const inputNames = prepared.plan.inputs.map(({ name }) => name);
    const areInputsReady = hasBegun && missingInputs(prepared, inputs).length === 0;
    if (inputNames.length > 0 && !areInputsReady) return undefined;
    // The session may still have a value for an input that an edit has removed.
    const declaredInputs = Object.entries(inputs).filter(([name]) => inputNames.includes(name));
    return rehearse(prepared, Object.fromEntries(declaredInputs), moves, environment);
  }, [prepared, hasBegun, inputs, moves, environment]);
}
