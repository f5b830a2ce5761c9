import type { HookAnswer } from '../agent.ts';
import { FROM_RUNSHEET } from '../reading.ts';

function permissionFor({ refusal, approves }: HookAnswer): object | undefined {
  if (refusal) return { permissionDecision: 'deny', permissionDecisionReason: refusal };
  return approves ? { permissionDecision: 'allow' } : undefined;
}

/** The JSON that Claude Code reads from a hook's output. Returns undefined if there is nothing to say. */
export function writeAnswer(hookEventName: string, answer: HookAnswer): object | undefined {
  const { notice, context: additionalContext, refusal, halt } = answer;
  const isBeforeCall = hookEventName === 'PreToolUse';
  // Before a tool call, a refusal is written as a denied permission. At any other event, it is a `block` decision.
  const permission = isBeforeCall ? permissionFor(answer) : undefined;

  const output: Record<string, unknown> = {};
  if (notice) output.systemMessage = FROM_RUNSHEET + notice;
  if (additionalContext || permission) output.hookSpecificOutput = { hookEventName, additionalContext, ...permission };
  if (refusal && !isBeforeCall) Object.assign(output, { decision: 'block', reason: refusal });
  if (halt) Object.assign(output, { continue: false, stopReason: FROM_RUNSHEET + halt });
  return Object.keys(output).length > 0 ? output : undefined;
}
