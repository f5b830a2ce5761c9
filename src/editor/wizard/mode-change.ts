import { type McpMode, MODE_TITLES } from '../../workflow/mcp/action.ts';
import { confirm } from '../ui/notices.ts';

export function confirmModeChange(from: McpMode, to: McpMode): Promise<boolean> {
  return confirm({
    title: `Change the mode to ${MODE_TITLES[to]}?`,
    message: `Nothing is lost. What you set in ${MODE_TITLES[from]} mode is kept in the file, and comes back if you switch back. Only the active mode is exported.`,
    confirmLabel: 'Continue',
  });
}
