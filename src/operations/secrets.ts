// The check for secrets, with the values that this computer knows.

import { textIn } from '../import/decode.ts';
import type { Repair } from '../import/index.ts';
import { configuredSecrets } from '../mcp/vault.ts';
import { readAttachments } from '../project/attachments.ts';
import { restoreWithheld, withheldInProject, withhold } from '../project/withheld.ts';
import { readCalled } from '../project/workflows/called.ts';
import { findSecrets, findSecretsInBytes, isDistinctive } from '../secrets/find.ts';
import { hintOf } from '../secrets/hint.ts';
import { findSecretsInJson } from '../secrets/json.ts';
import { type CalledWorkflows, calledWorkflow } from '../workflow/calls/called.ts';
import { secretsPassedToCalls } from '../workflow/calls/secrets.ts';
import type { Workflow } from '../workflow/document.ts';
import { finding, type Problem, paramsOf } from '../workflow/problem.ts';
import { projectSecretProblems, secretHider, secretsIn, secretsReportedBy } from '../workflow/secrets.ts';

/** The secrets of the user's configs, sign-ins and environment, and those that are kept out of the project's workflows. */
export function knownSecrets(root: string): string[] {
  const configured = configuredSecrets(root).filter(({ certain }) => certain);
  const values = [...configured.map(({ value }) => value), ...withheldInProject(root)];
  return [...new Set(values.filter(isDistinctive))];
}

/** The secrets that a workflow gives as inputs to the workflows that it calls. */
export function passedSecrets(workflow: Workflow, called: CalledWorkflows): string[] {
  return secretsPassedToCalls(workflow, called).map(({ value }) => value);
}

/** The values to keep out of a workflow's file, besides those that the workflow alone shows to be secrets. */
const valuesToWithhold = (root: string, workflow: Workflow): string[] => [
  ...knownSecrets(root),
  ...passedSecrets(workflow, readCalled(root, workflow)),
];

/** Call this on each workflow that is about to be written into the project. */
export const withholdSecrets = (root: string, workflow: Workflow): Workflow =>
  withhold(workflow, valuesToWithhold(root, workflow));

/** A sentence for each secret that a save of this workflow keeps out of its file, for a command to print. */
export function notesOnWithheld(root: string, workflow: Workflow): string[] {
  const notes = secretsIn(workflow, valuesToWithhold(root, workflow)).map(
    ({ value, kind }) =>
      `"${hintOf(value)}" looks like ${kind}, so it was kept out of the workflow's file. Open the workflow in the editor to replace it, or to mark it as not secret.`,
  );
  return [...new Set(notes)];
}

/** Looks for the `known` values in one workflow, and for any secret in its attached files. */
const secretProblemsIn = (root: string, workflow: Workflow, known: string[]): Problem[] =>
  projectSecretProblems(workflow, readAttachments(root, workflow.attachments), known);

function secretProblemsInCalled(root: string, called: CalledWorkflows, known: string[]): Problem[] {
  return Object.keys(called).flatMap((name) => {
    const callee = calledWorkflow(called, name);
    if (!callee) return [];
    // Secrets that were kept out of the called workflow's file are put back first, as they are in the editor.
    const problems = secretProblemsIn(root, restoreWithheld(callee), known);
    return secretsReportedBy(problems).map((value) => finding('CALL_HAS_SECRET', { name, value }));
  });
}

/** The secrets that the validator cannot see: known values, and those in attached files, also in called workflows. */
export function findProjectSecrets(root: string, workflow: Workflow): Problem[] {
  const called = readCalled(root, workflow);
  const known = knownSecrets(root);
  // Secrets that are passed to a called workflow are left out, because the validator already reports them.
  const passed = new Set(passedSecrets(workflow, called));
  const isAboutPassedSecret = (problem: Problem): boolean => {
    const secret = paramsOf(problem, 'SECRET_FOUND');
    return secret !== undefined && passed.has(secret.value);
  };
  const own = secretProblemsIn(root, workflow, known).filter((problem) => !isAboutPassedSecret(problem));
  return [...own, ...secretProblemsInCalled(root, called, known)];
}

/** Splits the files that are to be copied into the project: those to copy, and a note for each that holds a secret. */
export function separateSecretFiles<Copy extends { path: string; bytes: Uint8Array }>(
  root: string,
  files: Copy[],
): { copies: Copy[]; leftOut: Repair[] } {
  const known = files.length > 0 ? knownSecrets(root) : [];
  const copies: Copy[] = [];
  const leftOut: Repair[] = [];
  for (const file of files) {
    const text = textIn(file.bytes);
    const [secret] = text === undefined ? findSecretsInBytes(file.bytes, known) : findSecrets(text, { known });
    if (secret) {
      const message = `${file.path} was not copied into the project, because it seems to hold ${secret.kind}. Copy it there without the secret, or detach it.`;
      leftOut.push({ code: 'FILE_ATTACHED', message });
    } else copies.push(file);
  }
  return { copies, leftOut };
}

/** Returns a function that hides, in what a command prints, each secret in the JSON value `shown`. */
export function hiderOfSecretsIn(root: string, shown: unknown): (text: string) => string {
  return secretHider(findSecretsInJson(shown, knownSecrets(root)));
}
