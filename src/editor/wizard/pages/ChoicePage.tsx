import type { ReactNode } from 'react';
import { intentOf, type McpAction, type McpMode } from '../../../workflow/mcp/action.ts';
import { backend } from '../../backend/backend.ts';
import { confirmModeChange, type Page } from '../progress.ts';
import type { ActionDraft } from '../use-draft.ts';
import { ModePage } from './ModePage.tsx';
import { PastedServerPage } from './PastedServerPage.tsx';
import { ServerPage } from './ServerPage.tsx';
import { ToolPage } from './ToolPage.tsx';

interface ChoicePageProps {
  page: Page;
  /** The draft's action, with the server's live tools. */
  action: McpAction;
  /** The action as it was when the wizard opened. */
  saved: McpAction;
  draft: ActionDraft;
  notice: ReactNode;
  onOpen(page: Page): void;
}

/**
 * Whether to ask before the user leaves the draft's mode, whose settings are then no longer exported. A new action is
 * never asked about. A saved one is, if it was saved in this mode, or if the draft has arguments or an intent text.
 */
function needsModeConfirmation(action: McpAction, saved: McpAction): boolean {
  const isNew = !saved.serverId;
  if (isNew) return false;
  const wasSavedInThisMode = action.mode === saved.mode;
  const hasArguments = Object.keys(action.parameterValues ?? {}).length > 0;
  return wasSavedInThisMode || hasArguments || Boolean(intentOf(action));
}

/** The content of any page before Configure. */
export function ChoicePage({ page, action, saved, draft, notice, onOpen }: ChoicePageProps): ReactNode {
  async function chooseMode(chosen: McpMode): Promise<void> {
    if (needsModeConfirmation(action, saved) && !(await confirmModeChange(action.mode, chosen))) return;
    draft.chooseMode(chosen);
  }

  if (page === 'Mode') return <ModePage mode={action.mode} onChoose={chooseMode} />;
  if (page === 'Tool') {
    return <ToolPage action={action} notice={notice} onChoose={draft.chooseTool} onDone={() => onOpen('Configure')} />;
  }
  if (backend.browser) return <PastedServerPage name={action.serverId} onChoose={draft.chooseServer} />;
  return <ServerPage name={action.serverId} savedName={saved.serverId} onChoose={draft.chooseServer} />;
}
