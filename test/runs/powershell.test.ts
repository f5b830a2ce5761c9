import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { powerShellCall } from '../../src/runs/powershell.ts';

const PWSH = process.env.RUNSHEET_PWSH;

function run(command, values = {}) {
  const { program, args, env } = powerShellCall(PWSH, command, Object.keys(values), true);
  const { status, stdout } = spawnSync(program, args, { env: { ...process.env, ...env, ...values }, encoding: 'utf8' });
  return [status, stdout.trim()];
}

const exit = (code) => `node -e 'process.exit(${code})'`;

describe.skipIf(!PWSH)('in a real PowerShell', { timeout: 60_000 }, () => {
  test.each([
    [exit(3), 3, ''],
    ['echo first; exit 3', 3, 'first'],
    [`${exit(3)} # a comment\necho done`, 3, ''],
    [`${exit(4)} | ${exit(0)}`, 4, ''],
    [`${exit(4)} | Select-Object -Last 5`, 4, ''],
    [`foreach ($n in 1, 2) { $said = ${exit(5)} }\necho done`, 5, ''],
    ['no-such-program\necho done', 1, ''],
    ['echo "unclosed', 1, ''],
    [`${exit(3)} || echo handled`, 0, 'handled'],
    ['echo "a $(1 + 1)" | Select-Object -First 1\n$text = @"\nb\n"@\necho $text', 0, 'a 2\nb'],
  ])('%j exits with %i', (command, code, output) => {
    expect(run(command)).toEqual([code, output]);
  });

  test('a variable keeps its value, even if PowerShell has one of that name', () => {
    const values = { HOST: 'db', PID: '7', ERROR: '"; exit 9; $(exit 9)' };
    expect(run(`echo "$HOST $PID" $ERROR '$HOST'`, values)).toEqual([0, `db 7\n${values.ERROR}\n$HOST`]);
  });
});
