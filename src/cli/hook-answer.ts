import { answerEvent } from '../runs/events.ts';
import { notExportedHere } from '../runs/files.ts';
import type { ClaudeEvent, RunKey } from '../runs/triage.ts';
import { printable } from './output.ts';

const REFUSE = 2;

/** Does the work of an event, and answers in Claude Code's hook protocol. */
export async function answerClaude(
  root: string | undefined,
  key: RunKey,
  eventName: string,
  event: ClaudeEvent,
): Promise<void> {
  if (!root) throw notExportedHere(key.name);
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
