import * as Type from '@sinclair/typebox';
import { earlyReaderIn } from '../command-text.ts';
import { finding } from '../problem.ts';
import { OptionalFlag, OptionalText, TextRecord } from '../schema-parts.ts';
import { isBlank, mapFields, staysInside } from '../values.ts';
import { type Command, defineKind, FAILURE, OUTPUT_PORT } from './kind.ts';

export const DEFAULT_COMMAND_TIMEOUT_SECONDS = 600;

const schema = Type.Object({
  label: OptionalText,
  /** Text for the agent, which the export puts before the command. */
  description: OptionalText,
  /** It runs as written. Variables are not allowed, so that no value can become shell syntax. */
  command: Type.String(),
  /** The values may contain variables. */
  env: Type.Optional(TextRecord),
  /** Relative to the agent's folder. */
  cwd: OptionalText,
  timeoutSeconds: Type.Optional(Type.Number({ exclusiveMinimum: 0 })),
  /** A run that passes through this step cannot complete unless the command has passed. */
  required: OptionalFlag,
  /** False for an action or a precondition, which never runs again because files have changed. */
  recheck: OptionalFlag,
  /** Set on a command from format 1.4.0 that may be a check or an action. It counts only while `recheck` is absent. */
  recheckUndecided: OptionalFlag,
});

/** True for a check, which runs again if files change after it passed. False for an action. Otherwise undefined. */
export function recheckOf({ required, recheck, recheckUndecided }: Command): boolean | undefined {
  // Any command can be marked as an action, but only a required one can be a check.
  if (recheck === false) return false;
  if (!required) return undefined;
  // An undecided command is not repeated, because repeating a deploy does more harm than not repeating a check.
  return recheck ?? !recheckUndecided;
}

export const isEnvName = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name);

export const shell = defineKind(schema, {
  title: 'Command',
  summary: 'Runs a shell command and checks its exit code',
  role: 'step',
  doesWork: true,
  defaults: () => ({ command: '' }),
  ports: () => [{ id: OUTPUT_PORT, role: 'next', label: 'Passed' }, FAILURE],
  resultFields: [
    { name: 'stderr', type: 'string', description: 'Its error output' },
    { name: 'exitCode', type: 'number', description: 'Its exit code' },
  ],
  command: (data) => data,
  subject: (data) => data.command.trim().split('\n', 1)[0],
  gist: (data) => data.command,
  mapText: (data, change) => mapFields(data, ['description', 'env'], change),
  *check({ command, env = {}, cwd = '', required, recheck, recheckUndecided }) {
    if (isBlank(command)) yield finding('COMMAND_EMPTY');
    if (!staysInside(cwd)) yield finding('COMMAND_FOLDER_OUTSIDE', { cwd });
    for (const name of Object.keys(env)) if (!isEnvName(name)) yield finding('ENV_NAME_INVALID', { name });
    if (!required) return;
    if (recheckUndecided && recheck === undefined) yield finding('COMMAND_RECHECK_UNDECIDED');
    // A pipe that `head` cuts short fails only a required command. Any other command is forgiven for it.
    const reader = earlyReaderIn(command);
    if (reader) yield finding('COMMAND_PIPE_CUT', { reader });
  },
});
