import { answerEvent } from '../runs/events.ts';
import { type ClaudeEvent, planPath, type RunKey } from '../runs/triage.ts';
import { UserError } from '../workflow/errors.ts';
import { printable } from './output.ts';

const REFUSE = 2;

/** Does the work of an event, and answers in Claude Code's hook protocol. */
export async function answerClaude(
  root: string | undefined,
  key: RunKey,
  eventName: string,
  event: ClaudeEvent,
): Promise<void> {
  if (!root) {
    throw new UserError('notFound', `${planPath(key.name)} is not in this project. Export the workflow into it again.`);
  }
  const { notice, context, refusal, halt } = await answerEvent(root, key, eventName, event);
  const output = JSON.stringify({
    systemMessage: notice && printable(`Runsheet: ${notice}`),
    hookSpecificOutput: context && { hookEventName: eventName, additionalContext: context },
    ...(halt && { continue: false, stopReason: printable(`Runsheet: ${halt}`) }),
  });
  if (output !== '{}') console.log(output);
  if (!refusal) return;
  console.error(printable(refusal));
  process.exitCode = REFUSE;
}
