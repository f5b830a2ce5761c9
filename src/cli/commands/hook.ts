import type { Command } from 'commander';
import type { HookAnswer } from '../../runs/listener.ts';
import { example, printable } from '../output.ts';

/** This registers only the help. `main.ts` runs the command without loading the argument parser. */
export function register(program: Command): void {
  program
    .command('hook')
    .description('Take a Claude Code event on stdin, and answer in JSON. A tracked export calls this')
    .argument('<event>', 'PreToolUse, PostToolUse, PostToolUseFailure, UserPromptSubmit or Stop')
    .requiredOption('--protocol <number>', 'always 1')
    .option('--workflow <name>', 'the name of the exported skill or command')
    .option('--plugin', 'in place of --workflow: serve every run of the session')
    .option('--json', 'the caller also sends the event that follows each report; answers are JSON either way')
    .addHelpText('after', example(`echo '{"session_id": "demo"}' | runsheet hook Stop --protocol 1 --workflow review`));
}

function permissionFor(answers: HookAnswer[], refusal: string | undefined): object | undefined {
  if (refusal) return { permissionDecision: 'deny', permissionDecisionReason: refusal };
  return answers.some(({ approves }) => approves) ? { permissionDecision: 'allow' } : undefined;
}

/** Answers in Claude Code's hook protocol, for all of the session's runs at once. */
export function printAnswers(hookEventName: string, answers: HookAnswer[]): void {
  const joined = (part: Exclude<keyof HookAnswer, 'approves'>): string | undefined =>
    printable(answers.flatMap((answer) => answer[part] || []).join('\n')) || undefined;
  const notice = joined('notice');
  const additionalContext = joined('context');
  const refusal = joined('refusal');
  const halt = joined('halt');
  const isCall = hookEventName === 'PreToolUse';
  const permission = isCall ? permissionFor(answers, refusal) : undefined;

  const output: Record<string, unknown> = {};
  if (notice) output.systemMessage = `Runsheet: ${notice}`;
  if (additionalContext || permission) output.hookSpecificOutput = { hookEventName, additionalContext, ...permission };
  if (refusal && !isCall) Object.assign(output, { decision: 'block', reason: refusal });
  if (halt) Object.assign(output, { continue: false, stopReason: `Runsheet: ${halt}` });
  if (Object.keys(output).length > 0) console.log(JSON.stringify(output));
}
