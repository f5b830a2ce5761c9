import { stemOf } from '../../storage/names.ts';
import { sourceOf } from '../../workflow/attachments.ts';
import { secretsPassedToCalls } from '../../workflow/calls/secrets.ts';
import type { Workflow } from '../../workflow/document.ts';
import { UserError } from '../../workflow/errors.ts';
import { assertNoSecrets, assertNoSecretsInScenarios, projectSecretProblems } from '../../workflow/secrets.ts';
import type { BrowserStore } from '../backend/backend.ts';
import type { ArchivedFile } from '../ui/archive.ts';

const refusalFor = ({ path }: ArchivedFile): string => `Nothing was downloaded, because ${path} holds a secret.`;

/**
 * The workflow's attached files that this browser has, under their paths in a project. Throws if one holds a secret.
 */
async function attachedFilesOf(browser: BrowserStore, workflow: Workflow): Promise<ArchivedFile[]> {
  const { attachments = [] } = workflow;
  const attached = await browser.attachedFiles(attachments);
  const [secret] = projectSecretProblems(workflow, attached, []);
  if (secret) throw new UserError('failed', `Nothing was downloaded, because of "${workflow.name}". ${secret.message}`);
  return attachments.flatMap((attachment) => {
    const file = Object.hasOwn(attached, attachment.name) ? attached[attachment.name] : undefined;
    return file ? { path: sourceOf(attachment), content: file.bytes, executable: file.executable } : [];
  });
}

/** All that the browser keeps, under its paths in a project. It will go into git, so a secret in it is an error. */
export async function filesToArchive(browser: BrowserStore): Promise<ArchivedFile[]> {
  const files: ArchivedFile[] = [];
  const stored = (await browser.projectFiles()).map((one) => ({
    ...one,
    parsed: JSON.parse(one.workflow.content) as Workflow,
  }));
  const called = Object.fromEntries(stored.map(({ workflow, parsed }) => [stemOf(workflow.path), parsed]));
  for (const { workflow, scenarios, parsed } of stored) {
    const passedSecrets = secretsPassedToCalls(parsed, called).map(({ value }) => value);
    assertNoSecrets(parsed, passedSecrets, refusalFor(workflow));
    files.push(workflow, ...(await attachedFilesOf(browser, parsed)));
    if (!scenarios) continue;
    assertNoSecretsInScenarios(scenarios.content, parsed, refusalFor(scenarios));
    files.push(scenarios);
  }
  return files;
}
