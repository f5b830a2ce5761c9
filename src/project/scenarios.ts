import { readdirSync } from 'node:fs';
import { decodeText } from '../import/decode.ts';
import { messageOf, UserError } from '../workflow/errors.ts';
import { shortDigest } from './digest.ts';
import { resolveInside, statsOf } from './paths.ts';
import { readBytes } from './read.ts';
import { stemOf } from './workflows/folder.ts';
import { writeInside } from './write.ts';

export const TESTS_FOLDER = '.runsheet/tests';

/** A workflow's scenario file. One that does not exist has no text. */
export interface ScenarioFile {
  /** Relative to the project. */
  path: string;
  text: string;
  revision: string;
}

/** We write `.yml`, and people also write `.yaml`. */
export function scenarioPathOf(root: string, workflowFile: string): string {
  const stem = `${TESTS_FOLDER}/${stemOf(workflowFile)}`;
  const exists = (path: string): boolean => statsOf(resolveInside(root, path)) !== undefined;
  return !exists(`${stem}.yml`) && exists(`${stem}.yaml`) ? `${stem}.yaml` : `${stem}.yml`;
}

export function scenarioPaths(root: string): string[] {
  const folder = resolveInside(root, TESTS_FOLDER);
  const names = statsOf(folder)?.isDirectory() ? readdirSync(folder) : [];
  return names
    .filter((name) => /^[^.].*\.ya?ml$/.test(name))
    .sort()
    .map((name) => `${TESTS_FOLDER}/${name}`);
}

export function readScenarioFile(root: string, workflowFile: string): ScenarioFile {
  const path = scenarioPathOf(root, workflowFile);
  const real = resolveInside(root, path);
  const bytes = statsOf(real) ? readBytes(real) : Buffer.alloc(0);
  try {
    return { path, text: decodeText(bytes), revision: shortDigest(bytes) };
  } catch (error) {
    throw new UserError('invalid', `${path}: ${messageOf(error)}`);
  }
}

/** For a caller that holds the workflows' lock. A file that is no longer `baseRevision` is a conflict. */
export async function writeScenarioFile(
  root: string,
  workflowFile: string,
  text: string,
  baseRevision: string,
): Promise<ScenarioFile> {
  const path = scenarioPathOf(root, workflowFile);
  await writeInside(root, path, text, () => {
    if (readScenarioFile(root, workflowFile).revision === baseRevision) return;
    throw new UserError('conflict', `${path} has changed since it was read, so nothing was written. Read it again.`);
  });
  return { path, text, revision: shortDigest(text) };
}
