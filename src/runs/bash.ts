// A program that feeds `head` is ended by SIGPIPE once `head` has read enough. Under `pipefail` that counts as a failure,
// so `git log | head -5` would fail in a long history. Traps let bash continue after such a pipe, and after no other.
import { checksPipes } from '../workflow/command-text.ts';
import type { Command } from '../workflow/kinds/kind.ts';

/**
 * Bash gives a program that SIGPIPE has ended the status 141. If no stage has failed in any other way, the ERR trap
 * switches `-e` off, and the DEBUG trap switches it on again before the next command. This is one line, so that the
 * line numbers in bash's messages stay right.
 */
const ALLOW_SIGPIPE = `
runsheet_on_error() {
  local status;
  for status; do
    if [ "$status" != 0 ] && [ "$status" != 141 ]; then
      [ -z "\${runsheet_paused:-}" ] || exit "$1";
      return 0;
    fi;
  done;
  [[ -o errexit ]] || return 0;
  set +e;
  runsheet_paused=yes;
  trap 'trap - DEBUG; [ "$BASH_COMMAND" != exit ] || exit 0; runsheet_paused=; set -e' DEBUG;
};
trap 'runsheet_on_error $? "\${PIPESTATUS[@]}"' ERR;`.replace(/\n\s*/g, ' ');

/**
 * Runs the script under `pipefail`, except that a pipe such as `git log | head -5` does not fail when `head` stops
 * reading. `ALLOW_SIGPIPE` sets traps that forgive such a pipe when the command after it begins.
 */
function argumentsAllowingSigpipe(script: string): string[] {
  // `exit` is that command for a pipe on the last line. `-E` and `-T` pass the traps on to functions and subshells.
  return ['-eETo', 'pipefail', '-c', `${ALLOW_SIGPIPE} ${script}\n\nexit`];
}

/** The arguments with which bash runs a command, and stops at its first failure. */
export function bashArguments(command: Command): string[] {
  // Bash would take the `\r` of a Windows line ending as part of the line's last word.
  const script = command.command.replaceAll('\r\n', '\n');
  if (!checksPipes(command, 'bash')) return ['-ec', script];
  // In `npm test | head -5`, SIGPIPE may end the tests before they give a verdict. So a required command fails then.
  if (command.required) return ['-eo', 'pipefail', '-c', script];
  return argumentsAllowingSigpipe(script);
}
