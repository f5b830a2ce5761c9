import type {
  CreatedWorkflow,
  DeletedWorkflow,
  FileVersion,
  ImportedWorkflow,
  ImportRequest,
  ProjectInfo,
  SaveRequest,
  StoredWorkflow,
  WorkflowSummary,
} from '../../server/workflow-types.ts';
import type { Workflow } from '../../workflow/document.ts';
import { api } from '../api/client.ts';

export const workflowsApi = {
  project: (): Promise<ProjectInfo> => api.get('workflows/project'),
  list: (): Promise<WorkflowSummary[]> => api.get('workflows'),
  open: (file: string): Promise<StoredWorkflow> => api.get(`workflows/open?${new URLSearchParams({ file })}`),
  revision: (file: string): Promise<{ root: string; revision?: string }> =>
    api.get(`workflows/revision?${new URLSearchParams({ file })}`),
  save: (request: SaveRequest): Promise<FileVersion> => api.post('workflows/save', request),
  create: (workflow: Workflow): Promise<CreatedWorkflow> => api.post('workflows/create', { workflow }),
  import: (request: ImportRequest): Promise<ImportedWorkflow> => api.post('workflows/import', request),
  rename: (file: string, name: string): Promise<FileVersion> => api.post('workflows/rename', { file, name }),
  duplicate: (file: string): Promise<CreatedWorkflow> => api.post('workflows/duplicate', { file }),
  delete: (file: string): Promise<DeletedWorkflow> => api.post('workflows/delete', { file }),
  restore: (deleted: DeletedWorkflow): Promise<{ file: string }> => api.post('workflows/restore', deleted),
};
