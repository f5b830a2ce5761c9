// Puts a stand-in for `claude` on a sandbox's PATH. It follows a script, and needs no model.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

const PROGRAM = join(import.meta.dirname, 'fixtures/claude.mjs');

export const say = (text) => ({ say: text });
/** Really runs `runsheet step` with these words, as a shell reads them. */
export const report = (words) => ({ report: words });
/** Waits for the answer, and passes it to Runsheet's hook. */
export const ask = (question, labels, multiSelect = false) => ({ ask: question, labels, multiSelect });
/** Asks for permission, and runs the command if it is allowed. */
export const bash = (command) => ({ bash: command });
/** A rule in the settings refuses the command. */
export const refusedByRule = (command) => ({ refused: command });
/** Ends the turn and waits for a reply, unless the guard refuses that. */
export const endTurn = (text) => ({ endTurn: text });
/** Ends the turn while a task runs, and begins another when that is done. */
export const awaitTask = () => ({ awaitTask: true });
/** The API refuses the key, which ends the turn. */
export const apiError = () => ({ apiError: true });
/** Starts a child and an orphan, writes all three ids to the file `pids`, says "Working.", and never ends. */
export const hang = () => ({ hang: true });
export const crash = (text) => ({ crash: text });

/** The stand-in writes its arguments, and the messages that it gets, to `claude.log` in the home folder. */
export function installFakeClaude({ env, home }, script, { signedIn = true } = {}) {
  writeFileSync(join(home, 'claude-script.json'), JSON.stringify({ script, signedIn }));
  writeFileSync(join(env.PATH, 'claude'), `#!/bin/sh\nexec node '${PROGRAM}' "$@"\n`, { mode: 0o755 });
}

export function isAlive(pid) {
  // A process that has ended is still listed until its parent collects it.
  const state = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim();
  return state !== '' && !state.startsWith('Z');
}
