// Like the fast path that it calls, this imports nothing more until there is work to do.
import { type ClaudeEvent, isIdle, isReport, projectOf, type RunKey, runKeyOf } from '../runs/fast-path.ts';

const { readSync, writeSync } = process.getBuiltinModule('node:fs');

const APPROVAL = { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow' } };
const USAGE = 'It is called as: runsheet hook EVENT --protocol 1 --workflow NAME, with the event as JSON on stdin.';

/** `process.stdin` would load streams, and `readFileSync` gives up on a pipe that is not ready yet. */
function readStdin(): string {
  const chunks: Buffer[] = [];
  for (;;) {
    const chunk = Buffer.allocUnsafe(65_536);
    try {
      const size = readSync(0, chunk);
      if (size === 0) return Buffer.concat(chunks).toString();
      chunks.push(chunk.subarray(0, size));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return Buffer.concat(chunks).toString();
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

function readEvent(): ClaudeEvent | undefined {
  try {
    return JSON.parse(readStdin()) ?? undefined;
  } catch {
    return undefined;
  }
}

function canPass(eventName: string, event: ClaudeEvent, key: RunKey, root: string): boolean {
  try {
    return isIdle(eventName, event, key, root);
  } catch {
    // The full reader says what is wrong with the file.
    return false;
  }
}

async function handle([eventName = '', ...flags]: string[]): Promise<void> {
  const words = flags.flatMap((flag) => flag.split('='));
  const option = (name: string): string | undefined =>
    words.includes(name) ? words[words.indexOf(name) + 1] : undefined;
  const [protocol, name] = [option('--protocol'), option('--workflow')];
  if (!protocol || !name) throw new Error(`An option is missing. ${USAGE}`);
  if (protocol !== '1') throw new Error(`This export needs protocol ${protocol}. Update Runsheet, or export it again.`);
  const event = readEvent();
  if (typeof event?.session_id !== 'string') throw new Error(`Its input is not a Claude Code event. ${USAGE}`);
  const key = runKeyOf(`${name}.${event.session_id}`);
  if (!key) throw new Error(`The workflow's name or the session's id is not valid. ${USAGE}`);

  if (isReport(event, key)) {
    if (eventName === 'PreToolUse') writeSync(1, `${JSON.stringify(APPROVAL)}\n`);
    return;
  }
  const folder = process.env.CLAUDE_PROJECT_DIR ?? process.cwd();
  const root = projectOf(folder, key);
  if (root && canPass(eventName, event, key, root)) return;
  const { answerClaude } = await import('./commands/hook.ts');
  await answerClaude(root, key, eventName, event);
}

/** Exit 2 tells Claude Code to refuse, so every fault of our own, bad usage included, is exit 1. */
export async function runClaudeHook(args: string[]): Promise<void> {
  try {
    await handle(args);
  } catch (error) {
    console.error(`runsheet hook: ${(error as Error).message}`);
    process.exitCode = 1;
  }
}
