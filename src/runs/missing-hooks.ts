// An agent may skip its hooks silently. This detects that, so that a run never claims more than was checked.
import { isGuarded } from '../engine/guard.ts';
import type { RunMcpHook, RunPlan } from '../engine/plan.ts';
import type { Agent } from './agents/agent.ts';
import { agentOf, hooksComeWithExport, processIdOf } from './agents/index.ts';
import { readSignThatHooksRun } from './notes.ts';
import { hasMadeUpSessionId, type RunKey } from './run-paths.ts';

interface MissingHooks {
  /** What is not enforced, and the remedy. */
  text: string;
  /** No hook runs although one could, so every reply says it. */
  isRepeated?: boolean;
  /** Why the run cannot continue like this. */
  refusal?: string;
}

const NOT_ENFORCED = 'so the guard is off and no tool call is seen.';

/** Whether an MCP hook can work only if Runsheet sees the agent's tool calls from the start of the run. */
function dependsOnToolCalls(mcpHook: RunMcpHook, agent: Agent | undefined): boolean {
  const isTriggeredByToolCall = Boolean(mcpHook.when.tool);
  if (isTriggeredByToolCall) return true;
  const isCalledByAgent = mcpHook.agent !== undefined;
  if (!isCalledByAgent) return false;
  // The run waits until Runsheet sees the agent's call, so it is enough if Runsheet can begin to see calls by then.
  const canBeginToSeeCallsMidRun = agent !== undefined && hooksComeWithExport(agent);
  return !canBeginToSeeCallsMidRun;
}

/** Returns why the plan cannot run without the agent's hooks, if it cannot. */
function whyPlanNeedsHooks({ hooks, steps }: RunPlan, agent?: Agent): string | undefined {
  const required = hooks.filter((hook) => hook.required);
  const blocked = required.find((hook) => dependsOnToolCalls(hook, agent));
  if (blocked) return `The required hook "${blocked.name}" cannot be checked unless Runsheet sees the tool calls.`;
  const callsServer = required.length > 0 || steps.some(({ direct }) => direct);
  if (callsServer && agent?.blocksSockets?.()) return 'Runsheet cannot call an MCP server from inside the sandbox.';
  return undefined;
}

/** Whether a hook of the agent's present process has seen a report in this turn, which shows that its hooks run. */
function hasHookSeenReport(key: RunKey, agent: Agent): boolean {
  const signThatHooksRun = readSignThatHooksRun(key);
  return signThatHooksRun?.processId === processIdOf(agent);
}

function isInsideAgent(agent: Agent, areHooksRunning: boolean): boolean {
  // A relayed report is submitted by a hook from the agent's settings. Such a hook lacks the environment variables that
  // `hasStartedThisProcess` looks for, but it does run inside the agent.
  const mayBeRelayed = areHooksRunning && !hooksComeWithExport(agent);
  return agent.hasStartedThisProcess() || mayBeRelayed;
}

/**
 * A session id that Runsheet has made up means an agent that it does not know. With any other id, the report is taken
 * to come from outside an agent.
 */
function missingInUnknownAgent(key: RunKey, refusal: string | undefined): MissingHooks | undefined {
  if (!hasMadeUpSessionId(key)) return undefined;
  return { text: `Runsheet has no hooks for this agent, ${NOT_ENFORCED}`, refusal };
}

/**
 * Says what is not enforced because the agent's hooks are not running. Returns undefined if they are running, if the
 * plan needs none, or if the report does not come from an agent.
 */
export function findMissingHooks(key: RunKey, plan: RunPlan): MissingHooks | undefined {
  const agent = agentOf(key);
  const needsToolCalls = plan.hooks.some((hook) => hook.agent || hook.when.tool);
  const refusal = whyPlanNeedsHooks(plan, agent);
  const needsHooks = needsToolCalls || isGuarded(plan) || refusal !== undefined;
  if (!needsHooks) return undefined;
  if (!agent) return missingInUnknownAgent(key, refusal);

  const areHooksRunning = hasHookSeenReport(key, agent);
  if (!isInsideAgent(agent, areHooksRunning)) return undefined;
  if (!areHooksRunning) {
    const text = `${agent.title}'s hooks are not reaching Runsheet, ${NOT_ENFORCED} ${agent.hooksRemedy(key.name)}`;
    return { text, isRepeated: true, refusal };
  }
  const gapWarning = agent.gapInHooks?.(key.session, needsToolCalls);
  return gapWarning ? { text: gapWarning } : undefined;
}

/** Returns why the run would skip a required check because the agent's hooks are not running, and the remedy. */
export function refusalForMissingHooks(key: RunKey, plan: RunPlan): string | undefined {
  const missing = findMissingHooks(key, plan);
  if (!missing?.refusal) return undefined;
  return `${missing.refusal} ${missing.text}`;
}
