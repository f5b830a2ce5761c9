import { hintOf } from '../../secrets/hint.ts';
import { error } from './definition.ts';

type Found = { value: string; kind: string };

export const SECRET_PROBLEMS = {
  SECRET_FOUND: error<Found & { field: string; path: (string | number)[]; variable: string }>(
    ({ value, kind, field }) =>
      `"${hintOf(value)}" in ${field} looks like ${kind}. Take it out, or mark it as not secret in the editor.`,
  ),
  SECRET_IN_ATTACHMENT: error<Found & { name: string; line: number }>(
    ({ value, kind, name, line }) =>
      `"${hintOf(value)}" in line ${line} of the attached file "${name}" looks like ${kind}. Take it out, detach the file, or mark it as not secret in the editor.`,
  ),
  SECRET_WITHHELD: error<{ field: string; mark: string }>(
    ({ field, mark }) =>
      `${mark} in ${field} stands for a secret that was kept out of the file. Replace it with an environment variable or an input. The editor shows the value on the computer where it was entered.`,
  ),
};
