import { stemOf } from '../../storage/names.ts';
import { sourceOf } from '../../workflow/attachments.ts';
import { secretsPassedToCalls } from '../../workflow/calls/secrets.ts';
import type { Workflow } from '../../workflow/document.ts';
import { UserError } from '../../workflow/errors.ts';
import { assertNoSecrets, assertNoSecretsInScenarios, projectSecretProblems } from '../../workflow/secrets.ts';
import type { BrowserStore } from '../backend/backend.ts';
import type { ArchivedFile } from '../ui/archive.ts';

const NO_KNOWN_SECRETS: readonly string[] = [];

const refusalFor = ({ path }: ArchivedFile): string => `Nothing was downloaded, because ${path} holds a secret.`;

/**
 * The workflow's attached files that this browser has, under their paths in a project. Throws if one holds a secret.
 */
async function attachedFilesOf(browser: BrowserStore, workflow: Workflow): Promise<ArchivedFile[]> {
  const { attachments = [] } = workflow;
  const attached = await browser.attachedFiles(attachments);
  const [secret] = projectSecretProblems(workflow, attached, NO_KNOWN_SECRETS);
  if (secret) throw new UserError('failed', `Nothing was downloaded, because of "${workflow.name}". ${secret.message}`);
  return attachments.flatMap((attachment) => {
    const file = Object.hasOwn(attached, attachment.name) ? attached[attachment.name] : undefined;
    return file ? { path: sourceOf(attachment), content: file.bytes, executable: file.executable } : [];
  });
}

/** All that the browser keeps, under its paths in a project. It will go into git, so a secret in it is an error. */
export async function filesToArchive(browser: BrowserStore): Promise<ArchivedFile[]> {
  const stored = (await browser.projectFiles()).map(({ workflow: workflowFile, scenarios: scenariosFile }) => ({
    workflowFile,
    scenariosFile,
    workflow: JSON.parse(workflowFile.content) as Workflow,
  }));
  const byStem = Object.fromEntries(stored.map(({ workflowFile, workflow }) => [stemOf(workflowFile.path), workflow]));
  const files: ArchivedFile[] = [];
  for (const { workflowFile, scenariosFile, workflow } of stored) {
    const passedSecrets = secretsPassedToCalls(workflow, byStem).map(({ value }) => value);
    assertNoSecrets(workflow, passedSecrets, refusalFor(workflowFile));
    files.push(workflowFile, ...(await attachedFilesOf(browser, workflow)));
    if (!scenariosFile) continue;
    assertNoSecretsInScenarios(scenariosFile.content, workflow, refusalFor(scenariosFile));
    files.push(scenariosFile);
  }
  return files;
}
