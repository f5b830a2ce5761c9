import { contextSection } from '../export/context.ts';
import { shareableEntries } from '../mcp/describe.ts';
import { type ContextOutcome, writeContext } from '../project/exports/context.ts';
import { resolveInside } from '../project/paths.ts';
import { loadWorkflowFile } from '../project/read.ts';
import { withCalledSteps } from '../project/workflows/called.ts';
import { jsonFilesIn, OLDER_FOLDER, WORKFLOWS_FOLDER } from '../project/workflows/folder.ts';
import { spellingsIn } from '../secrets/spellings.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { assertNoSecrets, secretsIn } from '../workflow/secrets.ts';
import { knownSecrets } from './secrets.ts';

interface CompiledContext {
  section: string;
  /** An error message for each workflow that could not be read. */
  skipped: string[];
}

type ContextReply = ContextOutcome & Pick<CompiledContext, 'skipped'>;

/** The workflow as the editor has it, which may be ahead of its file. */
interface OpenDocument {
  file: string;
  workflow: Workflow;
}

function workflowsInFiles(root: string, files: string[]): Workflow[] {
  return files.map((file) => withCalledSteps(root, loadWorkflowFile(file).workflow));
}

/** The MCP section of CONTEXT.md, for these workflow files or else for all of the project's. */
export function compileContext(root: string, files: string[], unsaved?: OpenDocument): CompiledContext {
  const { workflows, skipped } =
    files.length > 0 ? { workflows: workflowsInFiles(root, files), skipped: [] } : projectWorkflows(root, unsaved);
  const section = contextSection(workflows, shareableEntries(root));
  const known = knownSecrets(root);
  // The section quotes only parts of a workflow, so a secret elsewhere in it is no obstacle.
  const hasSecretInSection = (workflow: Workflow): boolean =>
    secretsIn(workflow, known).some(({ value }) => spellingsIn(section, [value]).length > 0);
  const leaking = workflows.find(hasSecretInSection);
  if (leaking) assertNoSecrets(leaking, known, `CONTEXT.md would get a secret from "${leaking.name}".`);
  return { section, skipped };
}

/** Writes the section into CONTEXT.md. With `force`, it also replaces a section that was edited by hand. */
export async function saveContext(root: string, compiled: CompiledContext, force?: boolean): Promise<ContextReply> {
  const outcome = await writeContext(root, compiled.section, force);
  return { ...outcome, skipped: compiled.skipped };
}

/** The project's workflows, and why any could not be read. An older file is left out once it has been imported. */
function projectWorkflows(root: string, unsaved?: OpenDocument): { workflows: Workflow[]; skipped: string[] } {
  const skipped: string[] = [];
  const read = (folder: string): Workflow[] =>
    jsonFilesIn(root, folder).flatMap((file) => {
      if (file === unsaved?.file) return [unsaved.workflow];
      try {
        return [loadWorkflowFile(resolveInside(root, file), file).workflow];
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        skipped.push(error.message);
        return [];
      }
    });
  const current = read(WORKFLOWS_FOLDER);
  const older = read(OLDER_FOLDER).filter(({ name }) => !current.some((workflow) => workflow.name === name));
  return { workflows: [...current, ...older], skipped };
}
