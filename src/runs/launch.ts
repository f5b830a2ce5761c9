import { once } from 'node:events';
import { constants } from 'node:os';
import { delimiter, join } from 'node:path';
import spawn from 'cross-spawn';
import { shellWord } from '../export/markdown/escape.ts';
import { writeData } from '../project/data-folder.ts';
import { dataPath } from '../project/data-path.ts';
import { digestOf } from '../project/digest.ts';
import { messageOf, UserError } from '../workflow/errors.ts';

/** Returns a folder for the PATH, with a `runsheet` script that starts this installation. */
function ownCommandFolder(script: string): string {
  const folder = dataPath('bin', digestOf(process.execPath, script).slice(0, 12));
  const words = [process.execPath, script];
  const inPowerShell = `& ${words.map((word) => `'${word.replace(/['‘’‚‛]/g, '$&$&')}'`).join(' ')} @args`;
  // Windows may have Git Bash or only PowerShell. PowerShell reads a script without a byte-order mark as ANSI.
  writeData(join(folder, 'runsheet'), `#!/bin/sh\nexec ${words.map(shellWord).join(' ')} "$@"\n`, 0o700);
  writeData(join(folder, 'runsheet.ps1'), `\ufeff${inPowerShell}\nexit $LASTEXITCODE\n`);
  return folder;
}

/**
 * Runs the user's `claude` in this terminal, and returns its exit code. With `script`, `runsheet` is put on its PATH.
 */
export async function launchClaude(root: string, prompt: string, script?: string, session?: string): Promise<number> {
  const extraFolders = script ? [ownCommandFolder(script)] : [];
  const PATH = [...extraFolders, process.env.PATH].join(delimiter);
  const sessionFlags = session ? ['--session-id', session] : [];
  const claude = spawn('claude', [...sessionFlags, prompt], {
    cwd: root,
    stdio: 'inherit',
    env: { ...process.env, PATH },
  });
  // The terminal sends Ctrl+C to both of us, and it is Claude Code's to handle.
  process.on('SIGINT', () => undefined);
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => claude.kill(signal));
  try {
    const [code, signal] = await once(claude, 'exit');
    // As in a shell, a process that a signal ended gives 128 plus the signal's number.
    return code ?? 128 + constants.signals[signal as NodeJS.Signals];
  } catch (error) {
    const cause = (error as NodeJS.ErrnoException).code === 'ENOENT' ? 'it is not on the PATH' : messageOf(error);
    throw new UserError(
      'failed',
      `claude could not be started: ${cause}. Install Claude Code, and run ${prompt} in it.`,
    );
  }
}
