import type { RunEvent } from '../engine/events.ts';
import {
  type CallEffect,
  type DirectCallEffect,
  type Environment,
  hasStarted,
  isCallEffect,
  lastEntryNumber,
} from '../engine/run.ts';
import { type TransitionResult, transition } from '../engine/transition.ts';
import { gitFact } from '../project/git.ts';
import { mayBacktrack, type NameMatcher } from '../workflow/tool-patterns.ts';
import { maskEarlierRecords } from './mask-earlier.ts';
import { digestOfFiles, mayHaveCaller, trackedSkill } from './observed.ts';
import { type OpenRun, saveRun } from './store.ts';
import type { ToolCaller } from './tool-caller.ts';
import { transcriptOf } from './transcripts.ts';
import { trustRefusal } from './trust-checks.ts';
import { keepWholeOutput } from './whole-output.ts';

/**
 * Gives the engine an event, and makes the calls that it asks for. Those calls share a connection to each server.
 * `beforeCall` is called before each, so that progress can be shown. This also records what the engine cannot, since it
 * has no files: the run's session and revision, the agent's model, and the whole output of a command.
 */
export async function dispatch(run: OpenRun, event: RunEvent, beforeCall?: () => void): Promise<void> {
  if (startsOrResumes(run, event)) {
    const { recordOrigin } = await import('./origin.ts');
    await recordOrigin(run);
  }
  if (event.type === 'report') run.record.model ??= (await transcriptOf(run.key.session))?.model;
  // `keepWholeOutput` finds the command's history entry by this number: it is the first that the event adds.
  const lastEntryBefore = lastEntryNumber(run.record);
  let call = await applyEvent(run, event);
  if (event.type === 'commandEnded') keepWholeOutput(run, lastEntryBefore, event.outcome);
  if (!call) return;
  // Most events need no call, and the MCP client is slow to load.
  const { ToolCaller } = await import('./tool-caller.ts');
  const caller = new ToolCaller(run);
  try {
    while (call) {
      // If this process is killed, history still shows the call.
      saveRun(run);
      beforeCall?.();
      const ended = await makeCall(caller, call);
      // A call that was aborted has not failed. `runWithoutAgent` then marks the run as interrupted.
      if (run.signal?.aborted) return;
      call = await applyEvent(run, ended);
    }
  } finally {
    await caller.close();
  }
}

const startsOrResumes = (run: OpenRun, { type }: RunEvent): boolean =>
  type === 'resume' || (type === 'report' && !hasStarted(run));

/**
 * Lets the engine handle the event, and stores the new state and its effects on `run`. Returns the MCP call that the
 * engine now waits for, if any.
 */
async function applyEvent(run: OpenRun, event: RunEvent): Promise<CallEffect | DirectCallEffect | undefined> {
  const { state, effects } = await transitionWithFiles(run, event);
  Object.assign(run, state);
  // The event may have added a value that is a secret. It is then also masked in what the run has already recorded.
  run.redact.learn(run.values);
  const newMask = run.redact.takeNewMask();
  if (newMask) maskEarlierRecords(run, newMask);
  for (const effect of effects) {
    if (effect.type === 'announce') run.endedHooks.push(effect.execution);
    else if (effect.type === 'handOver') run.hooksToHandOver.push(effect);
    else if (effect.type === 'refuse') run.refusal = effect.reason;
  }
  return effects.find(isCallEffect);
}

/**
 * Runs the engine's transition, and reads the digest of the project's files only if the engine asks for it, since that
 * is slow and asynchronous. The first try gives the engine an empty digest. If the engine did ask, that result is
 * dropped, and the transition runs again with the real digest. This is safe because a transition changes nothing.
 */
async function transitionWithFiles(run: OpenRun, event: RunEvent): Promise<TransitionResult> {
  const environment = { ...environmentOf(run), linearMatcher: await linearMatcherFor(run) };
  let needsFiles = false;
  function askForFiles(): string {
    needsFiles = true;
    return '';
  }
  const result = transition(run.plan, run, event, { ...environment, files: askForFiles });
  if (!needsFiles) return result;
  const digest = await digestOfFiles(run, run.folder);
  return transition(run.plan, run, event, { ...environment, files: () => digest });
}

/**
 * Returns a matcher that takes linear time (RE2), if a hook has a tool pattern on which JavaScript's own could hang.
 * Few workflows have such a pattern, so RE2 is loaded only for those.
 */
async function linearMatcherFor({ plan }: OpenRun): Promise<NameMatcher | undefined> {
  if (!plan.hooks.some(({ when }) => mayBacktrack(when.tool ?? ''))) return undefined;
  const { RE2JS } = await import('re2js');
  return (expression, name) => RE2JS.matches(RE2JS.translateRegExp(expression), name);
}

function environmentOf(run: OpenRun): Environment {
  return {
    now: new Date().toISOString(),
    redact: run.redact,
    // Attached files are in the skill's folder, if the run's plan comes from one.
    root: run.skill ?? run.root,
    git: (fact) => gitFact(run.folder, fact),
    trackedSkill: (name) => trackedSkill(run, name),
    mayHaveCaller: () => mayHaveCaller(run),
    trustRefusal: (call, owner) => trustRefusal(run, run.key.name, call, owner),
  };
}

async function makeCall(caller: ToolCaller, effect: CallEffect | DirectCallEffect): Promise<RunEvent> {
  if (effect.type === 'directCall') {
    return { type: 'directCallEnded', ...(await caller.call(effect.direct, effect.variables, 'step')) };
  }
  const { hook, execution, variables } = effect;
  return { type: 'callEnded', execution, ...(await caller.call(hook, variables, 'hook')) };
}
