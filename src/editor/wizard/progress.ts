import { intentOf, type McpAction, type McpMode, MODE_TITLES } from '../../workflow/mcp/action.ts';
import { MIN_DESCRIPTION_LENGTH, MIN_TASK_LENGTH, trimmedLength } from '../../workflow/mcp/check.ts';
import { brokenVariable } from '../../workflow/variables.ts';
import { backend } from '../backend/backend.ts';
import { liveDrift } from '../servers/health.ts';
import type { ServersState } from '../servers/store.ts';
import { confirm } from '../ui/notices.ts';

export const PAGES = ['Mode', 'Server', 'Tool', 'Configure'] as const;
export type Page = (typeof PAGES)[number];

export const pagesOf = ({ mode }: McpAction): Page[] =>
  PAGES.filter((page) => page !== 'Tool' || mode !== 'fullNaturalLanguage');

/** Whether a tool is chosen, and the server is not known to have lost it. */
function hasUsableTool(action: McpAction, state: ServersState): boolean {
  return Boolean(action.toolName) && liveDrift(state, action)?.status !== 'missing';
}

/** A new action starts on the first page. An existing one starts on Configure, or on Tool if its tool is missing. */
export function firstPage(action: McpAction, state: ServersState): Page {
  if (!action.serverId) return 'Mode';
  // In this mode the agent chooses the tool, so there is no Tool page.
  if (action.mode === 'fullNaturalLanguage') return 'Configure';
  return hasUsableTool(action, state) ? 'Configure' : 'Tool';
}

export const minimumLength = ({ mode }: McpAction): number =>
  mode === 'fullNaturalLanguage' ? MIN_TASK_LENGTH : MIN_DESCRIPTION_LENGTH;

export function intentError(text: string, minimum: number): string | undefined {
  if (trimmedLength(text) < minimum) return `Write at least ${minimum} characters.`;
  const broken = brokenVariable(text);
  return broken && `“${broken}” is not a complete variable. Write it as {{inputs.name}} or {{steps.name}}.`;
}

/** Says why the user cannot go past the Server page. Returns undefined if they can. */
function serverObstacle(action: McpAction, saved: McpAction, { servers, toolLists }: ServersState): string | undefined {
  if (!action.serverId) return 'Choose a server.';
  const { status, inputs = [] } = servers?.get(action.serverId) ?? {};
  // An action that was already saved with this server can be edited while the server is unavailable.
  if (status === 'available' || hasConfigFor(saved, action.serverId)) return undefined;
  // The static build cannot connect to any server, so there the server's status is no obstacle.
  if (backend.browser) {
    // An agent that chooses its own tool needs them all, not only those that other steps use.
    const needsList = action.mode === 'fullNaturalLanguage' && !toolLists.has(action.serverId);
    return needsList ? `Paste the tool list of ${action.serverId}.` : undefined;
  }
  if (status === 'untrusted') return `Trust ${action.serverId} to see its tools.`;
  if (status === 'needsSignIn') return `Sign in to ${action.serverId} to see its tools.`;
  if (inputs.length > 0) return `Give ${action.serverId} the value that it asks for.`;
  return status === 'connecting' || status === 'idle' ? 'Connecting…' : `${action.serverId} is unavailable.`;
}

/** Whether an action uses the server in its current mode, or in what it has kept of another mode. */
function hasConfigFor(action: McpAction, serverId: string): boolean {
  return [
    action,
    action.preservedDetailedConfig,
    action.preservedNaturalLanguageParamConfig,
    action.preservedFullNaturalLanguageConfig,
  ].some((config) => config?.serverId === serverId);
}

type Obstacles = Record<Page, string | undefined>;

/** For each page, why the user cannot go past it. */
export function obstaclesOf(
  action: McpAction,
  saved: McpAction,
  state: ServersState,
  formObstacle: string | undefined,
): Obstacles {
  return {
    Mode: undefined,
    Server: serverObstacle(action, saved, state),
    Tool: hasUsableTool(action, state) ? undefined : 'Choose a tool.',
    Configure: action.mode === 'detailed' ? formObstacle : intentError(intentOf(action) ?? '', minimumLength(action)),
  };
}

export interface Navigation {
  previous?: Page;
  /** Undefined on the last page. */
  next?: Page;
  /** The last page that the user may open. */
  furthest: Page;
  /** Why the user cannot leave the current page forwards. */
  obstacle?: string;
}

/** Where the user can go from `page`. `hasPreset` says that the wizard opened with a server and tool chosen. */
export function navigationFrom(page: Page, pages: Page[], obstacles: Obstacles, hasPreset: boolean): Navigation {
  const position = pages.indexOf(page);
  const firstBlocked = pages.find((one) => obstacles[one]);
  const hasReachedBlock = firstBlocked !== undefined && pages.indexOf(firstBlocked) <= position;
  const needsChoice = firstBlocked === 'Server' || firstBlocked === 'Tool';
  // With a preset, Next goes from Mode straight to Configure, unless the server or the tool cannot be used.
  const skipsChoices = hasPreset && page === 'Mode' && !needsChoice;
  return {
    previous: pages[position - 1],
    next: skipsChoices ? 'Configure' : pages[position + 1],
    furthest: firstBlocked ?? 'Configure',
    obstacle: hasReachedBlock ? obstacles[firstBlocked] : undefined,
  };
}

export function confirmModeChange(from: McpMode, to: McpMode): Promise<boolean> {
  return confirm({
    title: `Change the mode to ${MODE_TITLES[to]}?`,
    message: `Nothing is lost. What you set in ${MODE_TITLES[from]} mode is kept in the file, and comes back if you switch back. Only the active mode is exported.`,
    confirmLabel: 'Continue',
  });
}
