import * as Type from '@sinclair/typebox';
import { finding } from '../problem.ts';
import { OptionalFlag, OptionalText } from '../schema-parts.ts';
import { isBlank, mapFields, staysInside } from '../values.ts';
import { defineKind, FAILURE, OUTPUT_PORT } from './kind.ts';

export const DEFAULT_COMMAND_TIMEOUT_SECONDS = 600;

const schema = Type.Object({
  label: OptionalText,
  /** Run as it is written. It holds no variables, so no value can become shell syntax. */
  command: Type.String(),
  /** The values may hold variables. */
  env: Type.Optional(Type.Unsafe<Record<string, string>>({ type: 'object', additionalProperties: { type: 'string' } })),
  /** Relative to the agent's folder. */
  cwd: OptionalText,
  timeoutSeconds: Type.Optional(Type.Number({ exclusiveMinimum: 0 })),
  /** A run cannot complete on a path through this step unless it has since passed. */
  required: OptionalFlag,
});

export const isEnvName = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name);

export const shell = defineKind(schema, {
  title: 'Command',
  summary: 'Runs a shell command and goes by its exit code',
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
  mapText: (data, change) => mapFields(data, ['env'], change),
  *check({ command, env = {}, cwd = '' }) {
    if (isBlank(command)) yield finding('COMMAND_EMPTY');
    if (!staysInside(cwd)) yield finding('COMMAND_FOLDER_OUTSIDE', { cwd });
    for (const name of Object.keys(env)) if (!isEnvName(name)) yield finding('ENV_NAME_INVALID', { name });
  },
});
