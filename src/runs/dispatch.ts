import type { RunEvent } from '../engine/events.ts';
import type { CallEffect, Environment } from '../engine/run.ts';
import { type TransitionResult, transition } from '../engine/transition.ts';
import { gitFact } from '../project/git.ts';
import { messageOf } from '../workflow/errors.ts';
import { fillArguments } from '../workflow/mcp/arguments/fill.ts';
import { mayBacktrack, type NameMatcher } from '../workflow/tool-patterns.ts';
import { digestOfFiles, trackedSkill } from './observed.ts';
import { trustRefusal } from './start.ts';
import { type OpenRun, saveRun } from './store.ts';

/** Gives the engine an event and performs its effects, until it asks for no further call. */
export async function dispatch(run: OpenRun, event: RunEvent): Promise<void> {
  const { state, effects } = await transitionWithFiles(run, event);
  Object.assign(run, state);
  for (const effect of effects) {
    if (effect.type === 'announce') run.finished.push(effect.execution);
    else if (effect.type === 'handOver') run.handedOver.push(effect);
    else if (effect.type === 'refuse') run.refusal = effect.reason;
    else await dispatch(run, await makeCall(run, effect));
  }
}

/**
 * Reading the working tree is slow and asynchronous, and most transitions do not need it. A transition changes nothing
 * by itself, so one that asks for the files is made again once they are read.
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

/** Few workflows have a tool pattern that needs RE2, so it loads only for those. */
async function linearMatcherFor({ plan }: OpenRun): Promise<NameMatcher | undefined> {
  if (!plan.hooks.some(({ when }) => mayBacktrack(when.tool ?? ''))) return undefined;
  const { RE2JS } = await import('re2js');
  return (expression, name) => RE2JS.matches(RE2JS.translateRegExp(expression), name);
}

function environmentOf(run: OpenRun): Environment {
  return {
    now: new Date().toISOString(),
    redact: run.redact,
    root: run.skill ?? run.root,
    git: (fact) => gitFact(run.folder, fact),
    trackedSkill: (name) => trackedSkill(run, name),
    trustRefusal: (hook) => trustRefusal(run, run.key.name, hook),
  };
}

async function makeCall(run: OpenRun, { hook, execution, variables }: CallEffect): Promise<RunEvent> {
  const { server, tool = '', arguments: written = {} } = hook.call;
  let sent: Record<string, unknown> | undefined;
  const argumentsFor = (schema?: Record<string, unknown>): Record<string, unknown> => {
    sent = fillArguments(written, ({ path }) => variables[path], schema);
    return sent;
  };
  const failure = (error: string): RunEvent => ({
    type: 'callEnded',
    execution,
    sent,
    outcome: { status: 'failed', error },
  });
  // If this process is killed, history still shows the call. A failed save is not the hook's failure.
  saveRun(run);
  try {
    const [{ callOnce }, { resultText }] = await Promise.all([
      import('../mcp/call-once.ts'),
      import('../mcp/result.ts'),
    ]);
    const reply = await callOnce(run.root, {
      server,
      tool,
      arguments: argumentsFor,
      timeoutSeconds: hook.timeoutSeconds,
      exact: true,
    });
    const result = resultText(reply);
    const outcome = { status: 'passed', result, data: reply.structuredContent } as const;
    if (!reply.isError) return { type: 'callEnded', execution, sent, outcome };
    const quoted = JSON.stringify(run.redact.text(result).slice(0, 1500));
    return failure(`"${tool}" reported an error: ${quoted}. Fix its cause, or the hook's arguments.`);
  } catch (error) {
    return failure(messageOf(error));
  }
}
