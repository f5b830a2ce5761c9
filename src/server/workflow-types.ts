/**
 * The browser's contract for workflow files. `file` is relative to the project, with forward slashes. A failure is an
 * `ApiFailure`. A file that appears, changes or goes publishes `{topic: 'workflows', subject: file}`.
 *
 * | Route                               | Body              | Reply                                            |
 * |-------------------------------------|-------------------|--------------------------------------------------|
 * | GET  /api/workflows                 |                   | `WorkflowSummary[]`                              |
 * | GET  /api/workflows/project         |                   | `ProjectInfo`                                    |
 * | GET  /api/workflows/open?file=F     |                   | `StoredWorkflow`                                 |
 * | GET  /api/workflows/revision?file=F |                   | `{root, revision?}`: none for an unreadable file |
 * | POST /api/workflows/save            | `SaveRequest`     | `FileVersion`. 409 if the file has changed       |
 * | POST /api/workflows/create          | `{workflow}`      | `CreatedWorkflow`                                |
 * | POST /api/workflows/import          | `ImportRequest`   | `ImportedWorkflow`                               |
 * | POST /api/workflows/rename          | `{file, name}`    | `FileVersion`. 409 if the name is taken          |
 * | POST /api/workflows/duplicate       | `{file}`          | `CreatedWorkflow`                                |
 * | POST /api/workflows/delete          | `{file}`          | `DeletedWorkflow`                                |
 * | POST /api/workflows/restore         | `DeletedWorkflow` | `{file}`                                         |
 * | GET  /api/templates                 |                   | `TemplateSummary[]`                              |
 * | POST /api/templates/use             | `{id}`            | `CreatedWorkflow`; adds the servers that it needs |
 */
import type { ReadResult } from '../import/index.ts';
import type { WorkflowOutline } from '../project/workflows/list.ts';
import type { CreatedWorkflow } from '../project/workflows/save.ts';
import type { Workflow } from '../workflow/document.ts';

export type { Repair, ShellHook } from '../import/index.ts';
export type { WorkflowOutline, WorkflowSummary } from '../project/workflows/list.ts';
export type { StoredWorkflow } from '../project/workflows/open.ts';
export type { CreatedWorkflow, FileVersion } from '../project/workflows/save.ts';
export type { Sketch } from '../project/workflows/sketch.ts';
export type { DeletedWorkflow } from '../project/workflows/trash.ts';

export interface ProjectInfo {
  root: string;
  name: string;
}

export interface SaveRequest {
  file: string;
  workflow: Workflow;
  baseRevision: string;
  /** The workflow's name has changed, so give the file that name too. */
  rename?: boolean;
}

export interface ImportRequest {
  /** The file's bytes, so that the reader sees their encoding. */
  base64: string;
  fileName?: string;
}

export type ImportedWorkflow = ReadResult & CreatedWorkflow;

export interface TemplateSummary {
  id: string;
  title: string;
  summary: string;
  outline: WorkflowOutline;
  bringsServer: boolean;
  /** In running order. Policies attach their hooks to these. */
  phases: string[];
  /** What using the template adds to `.mcp.json`. It grants no trust. */
  missingServers: { name: string; command: string }[];
}
