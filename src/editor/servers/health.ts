import type { ServerInfo, ServerStatus } from '../../server/contract.ts';
import type { McpAction, ToolSnapshot } from '../../workflow/mcp/action.ts';
import type { Drift } from '../../workflow/mcp/drift.ts';
import type { Tone } from '../ui/notices.ts';
import type { ServersState } from './store.ts';

interface Health {
  label: string;
  tone: Tone;
}

const SERVER_HEALTH: Record<ServerStatus, Health> = {
  idle: { label: 'Not started', tone: 'neutral' },
  connecting: { label: 'Connecting', tone: 'neutral' },
  available: { label: 'Available', tone: 'success' },
  unavailable: { label: 'Unavailable', tone: 'danger' },
  untrusted: { label: 'Untrusted', tone: 'warning' },
  needsSignIn: { label: 'Needs sign-in', tone: 'warning' },
};

const NEEDS_INPUT: Health = { label: 'Needs a value', tone: 'warning' };
const NOT_CONFIGURED: Health = { label: 'Not configured', tone: 'warning' };
const NOT_SET_UP: Health = { label: 'Not set up', tone: 'neutral' };
const UNCHECKED: Health = { label: 'Not checked', tone: 'neutral' };
const CHANGED: Health = { label: 'Changed', tone: 'warning' };
const DRIFT_HEALTH: Record<Drift['status'], Health> = {
  valid: { label: 'Valid', tone: 'success' },
  invalid: { label: 'Invalid', tone: 'danger' },
  missing: { label: 'Tool missing', tone: 'danger' },
};

export function serverHealth(server: ServerInfo | undefined): Health {
  if (!server) return NOT_CONFIGURED;
  return server.inputs.length > 0 ? NEEDS_INPUT : SERVER_HEALTH[server.status];
}

const drifts = new WeakMap<McpAction, { tools: ToolSnapshot[]; drift: Drift }>();

/**
 * How the server's current tools differ from those stored in the action. It is undefined while the server is
 * unavailable. The result is cached, so a store selector can return it.
 */
export function liveDrift({ toolLists, driftOf }: ServersState, action: McpAction): Drift | undefined {
  const tools = toolLists.get(action.serverId)?.tools;
  // `driftOf` needs a large library, so the store loads it only with the first tool list.
  if (!tools || !driftOf) return undefined;
  const cached = drifts.get(action);
  if (cached?.tools === tools) return cached.drift;
  const drift = driftOf(action, tools);
  drifts.set(action, { tools, drift });
  return drift;
}

/** The status of a step or hook. It is always one of a few constants, so a store selector can return it. */
export function healthOf(state: ServersState, action: McpAction): Health {
  const lacksTool = action.mode !== 'fullNaturalLanguage' && !action.toolName;
  if (!action.serverId || lacksTool) return NOT_SET_UP;
  if (!state.servers) return UNCHECKED;
  const server = state.servers.get(action.serverId);
  const drift = liveDrift(state, action);
  // If the server is available and `drift` is undefined, its tools are still being listed, so it shows as connecting.
  if (!drift) return server?.status === 'available' ? SERVER_HEALTH.connecting : serverHealth(server);
  const isChanged = drift.status === 'valid' && drift.changes.some(({ weight }) => weight !== 'minor');
  return isChanged ? CHANGED : DRIFT_HEALTH[drift.status];
}
