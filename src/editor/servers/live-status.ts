import type { Workflow } from '../../workflow/document.ts';
import { recordDrift } from '../../workflow/edits/mcp-actions.ts';
import { liveDrift } from './health.ts';
import type { ServersState } from './store.ts';

/** The workflow with the status that its cards show, as the editor exports it. */
export const withLiveStatus = (state: ServersState, workflow: Workflow): Workflow =>
  recordDrift(workflow, (action) => liveDrift(state, action));
