import type { Command } from 'commander';
import type { Answer } from '../../runs/listener.ts';
import { example, printable } from '../output.ts';

const REFUSE = 2;

/** Only its help: `main.ts` runs the command itself, without loading a parser. */
export function register(program: Command): void {
  program
    .command('hook')
    .description('Take a Claude Code event on stdin. A tracked export calls this; exit 2 refuses the call or the stop')
    .argument('<event>', 'PreToolUse, PostToolUse, PostToolUseFailure, UserPromptSubmit or Stop')
    .requiredOption('--protocol <number>', 'always 1')
    .option('--workflow <name>', 'the name of the exported skill or command')
    .option('--plugin', 'in place of --workflow: serve every run of the session')
    .option('--json', 'refuse and report faults in JSON, and always exit 0')
    .addHelpText('after', example(`echo '{"session_id": "demo"}' | runsheet hook Stop --protocol 1 --workflow review`));
}

/** Answers in Claude Code's hook protocol, for all of the session's runs at once. */
export function printAnswers(hookEventName: string, answers: Answer[], json: boolean): void {
  const all = (part: Exclude<keyof Answer, 'approves'>): string | undefined =>
    printable(answers.flatMap((answer) => answer[part] || []).join('\n')) || undefined;
  const [notice, additionalContext, refusal, halt] = [all('notice'), all('context'), all('refusal'), all('halt')];
  const isCall = hookEventName === 'PreToolUse';
  const denial = json && isCall && { permissionDecision: 'deny', permissionDecisionReason: refusal };
  const decision = refusal ? denial : answers.some(({ approves }) => approves) && { permissionDecision: 'allow' };
  const output = JSON.stringify({
    systemMessage: notice && `Runsheet: ${notice}`,
    hookSpecificOutput: additionalContext || decision ? { hookEventName, additionalContext, ...decision } : undefined,
    ...(json && refusal && !isCall && { decision: 'block', reason: refusal }),
    ...(halt && { continue: false, stopReason: `Runsheet: ${halt}` }),
  });
  if (output !== '{}') console.log(output);
  if (!refusal || json) return;
  console.error(refusal);
  process.exitCode = REFUSE;
}
