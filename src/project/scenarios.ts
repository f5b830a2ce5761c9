import { mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { decodeText } from '../import/decode.ts';
import { renamesBetween } from '../rehearsal/renames.ts';
import { stemOf } from '../storage/names.ts';
import type { SaveRequest } from '../storage/workflows.ts';
import { messageOf, UserError } from '../workflow/errors.ts';
import { shortDigest } from './digest.ts';
import { resolveInside, statsOf } from './paths.ts';
import { loadWorkflowFile, readYamlBytes } from './read.ts';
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
function scenarioPathOf(root: string, workflowFile: string): string {
  const stem = `${TESTS_FOLDER}/${stemOf(workflowFile)}`;
  const exists = (path: string): boolean => statsOf(resolveInside(root, path)) !== undefined;
  return [`${stem}.yml`, `${stem}.yaml`].find(exists) ?? `${stem}.yml`;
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
  const bytes = statsOf(real) ? readYamlBytes(real, path) : Buffer.alloc(0);
  try {
    return { path, text: decodeText(bytes), revision: shortDigest(bytes) };
  } catch (error) {
    throw new UserError('invalid', `${path}: ${messageOf(error)}`);
  }
}

/** The caller must hold the workflows' lock. Empty text deletes the file. Throws if the file has changed since `baseRevision`. */
export async function writeScenarioFile(
  root: string,
  workflowFile: string,
  text: string,
  baseRevision: string,
): Promise<ScenarioFile> {
  const path = scenarioPathOf(root, workflowFile);
  function assertUnchanged(): void {
    if (readScenarioFile(root, workflowFile).revision === baseRevision) return;
    throw new UserError('conflict', `${path} has changed since it was read, so nothing was written. Read it again.`);
  }
  if (text === '') {
    assertUnchanged();
    rmSync(resolveInside(root, path), { force: true });
  } else {
    await writeInside(root, path, text, assertUnchanged);
  }
  return { path, text, revision: shortDigest(text) };
}

/** The real path of a workflow's scenario file, if it has one. */
export function scenariosAt(root: string, workflowFile: string): string | undefined {
  const path = resolveInside(root, scenarioPathOf(root, workflowFile));
  return statsOf(path) ? path : undefined;
}

/**
 * Makes room for a workflow's scenarios, and returns their real path. A file that an earlier workflow left there is
 * renamed to `.old`. `incomingFile` is the file that the caller is about to move there, if any.
 */
function clearScenarioPath(root: string, workflowFile: string, incomingFile?: string): string {
  const existing = scenariosAt(root, workflowFile);
  // On a file system that ignores case, the file that is found may be the one that is about to move here.
  const isIncomingFile = existing && incomingFile && statsOf(existing)?.ino === statsOf(incomingFile)?.ino;
  if (existing && !isIncomingFile) renameSync(existing, `${existing}.${Date.now()}.old`);
  const path = resolveInside(root, `${TESTS_FOLDER}/${stemOf(workflowFile)}.yml`);
  mkdirSync(dirname(path), { recursive: true });
  return path;
}

/** Moves the scenario file at the real path `from`, if there is one, so that it belongs to this workflow. */
export function moveScenarios(root: string, from: string | undefined, workflowFile: string): void {
  if (from && statsOf(from)) renameSync(from, clearScenarioPath(root, workflowFile, from));
}

/** Gives a new workflow its scenarios. */
export async function addScenarios(root: string, workflowFile: string, content: string | Uint8Array): Promise<void> {
  await writeInside(root, clearScenarioPath(root, workflowFile), content);
}

export async function copyScenarios(root: string, from: string, to: string): Promise<void> {
  const path = scenariosAt(root, from);
  if (path && stemOf(from) !== stemOf(to))
    await addScenarios(root, to, readYamlBytes(path, scenarioPathOf(root, from)));
}

/**
 * Calls `save`, then updates the scenarios for what was renamed in `after`. A scenario file that is broken or cannot be
 * written does not fail the save, because the next test run reports the line.
 */
export async function saveAndRenameInScenarios<Saved>(
  root: string,
  { file: workflowFile, workflow: after, renamedVariables }: SaveRequest,
  save: () => Promise<Saved>,
): Promise<Saved> {
  const before = await ignoringUserErrors(async () =>
    scenariosAt(root, workflowFile) ? loadWorkflowFile(resolveInside(root, workflowFile)).workflow : undefined,
  );
  const saved = await save();
  const renames = before && renamesBetween(before, after, renamedVariables);
  if (!renames) return saved;
  await ignoringUserErrors(async () => {
    const { withRenames } = await import('../rehearsal/edit-scenarios.ts');
    const { text, revision } = readScenarioFile(root, workflowFile);
    const renamed = withRenames(text, renames);
    if (renamed !== text) await writeScenarioFile(root, workflowFile, renamed, revision);
  });
  return saved;
}

function ignoringUserErrors<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
  return work().catch((error) => {
    if (!(error instanceof UserError)) throw error;
    return undefined;
  });
}
