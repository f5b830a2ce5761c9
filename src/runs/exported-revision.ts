// A run follows an export, which may be older than the workflow's file. So the file counts as the run's revision only
// if exporting it now gives the files that the agent is following.
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { exportOwnFiles } from '../export/index.ts';
import { readAttachments } from '../project/attachments.ts';
import { readExported } from '../project/exports/records.ts';
import { type TrackedExport, trackedExportsNamed } from '../project/exports/tracked.ts';
import { loadWorkflowFile } from '../project/read.ts';
import { readCalled } from '../project/workflows/called.ts';
import { expandCalls } from '../workflow/calls/expand.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import type { OpenRun } from './store.ts';

/** Whether exporting the workflow now would give the files that are on disk. Copies of attached files are ignored. */
function isExportOf(workflow: Workflow, { file, out, target, pluginName }: TrackedExport, run: OpenRun): boolean {
  const called = readCalled(run.root, workflow);
  const attached = readAttachments(run.root, expandCalls(workflow, called).attachments);
  // The files are only compared, and never written, so shell hooks need no trust here.
  const options = { target, pluginName, attached, called, source: file, trustShellHooks: true };
  const { files } = exportOwnFiles(workflow, options);
  const [mainFile] = files;
  // A workflow that has errors exports no files.
  if (!mainFile) return false;
  // `readExported` gives LF line endings, whatever the file has.
  const hasText = (folder: string, path: string, text: string): boolean =>
    readExported(folder, path) === text.replaceAll('\r\n', '\n');
  // An agent runs its own copy of an installed plugin. That copy may be older than the export, so it is compared too.
  if (run.skill && !hasText(run.skill, basename(mainFile.path), mainFile.text)) return false;
  const generatedFiles = files.filter(({ copy }) => !copy);
  return generatedFiles.every(({ path, text }) => hasText(out, path, text));
}

/** The workflow of a run, if the export that the run follows is up to date. */
export function exportedWorkflowOf(run: OpenRun): Workflow | undefined {
  const { root, key, record } = run;
  try {
    for (const exported of trackedExportsNamed(root, key.name)) {
      const path = resolve(root, exported.file);
      // A run from a skill's folder has recorded its workflow's file. Any other run follows the export in this project.
      const isFollowed = run.skill ? exported.file === record.workflow.file : exported.out === root;
      if (!isFollowed || !existsSync(path)) continue;
      const { workflow } = loadWorkflowFile(path);
      if (isExportOf(workflow, exported, run)) return workflow;
    }
  } catch (error) {
    // The run does not need the workflow's file, so one that cannot be read must not stop it.
    if (!(error instanceof UserError)) throw error;
  }
}
