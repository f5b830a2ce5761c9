import { useEffect } from 'react';
import { create } from 'zustand';
import type { ConfigProblem, ServerInfo } from '../../server/contract.ts';
import { messageOf } from '../../workflow/errors.ts';
import type { McpAction } from '../../workflow/mcp/action.ts';
import type { driftOf } from '../../workflow/mcp/drift.ts';
import type { Output } from '../../workflow/results.ts';
import { isSameJson } from '../../workflow/values.ts';
import { backend, type ListedTools, type LocalApp, localApp, type PastedToolLists } from '../backend/backend.ts';
import { nowAndOnFocus } from '../backend/timing.ts';

/** The latest server status from the backend. None of it is saved or undone. */
export interface ServersState {
  /** Absent until the first reply, and always in the static build. */
  servers?: ReadonlyMap<string, ServerInfo>;
  problems: ConfigProblem[];
  /** Only of the servers that are available. In the static build, the lists that the user has pasted. */
  toolLists: ReadonlyMap<string, ListedTools>;
  /** Absent until the first tool list arrives. */
  driftOf?: typeof driftOf;
  /** Why the list could not be read. */
  failure?: string;
}

export const useServers = create<ServersState>(() => ({ problems: [], toolLists: new Map() }));

export const useServer = (name: string): ServerInfo | undefined => useServers(({ servers }) => servers?.get(name));
export const useToolList = (name: string): ListedTools | undefined =>
  useServers(({ toolLists }) => toolLists.get(name));

/** Servers whose tools may have changed since they were read. */
const stale = new Set<string>();
let lastRead: Promise<void> = Promise.resolve();
let waitingRead: Promise<void> | undefined;

/** Reads go one at a time, so that a late reply never replaces a newer one. Callers share a read that has not begun. */
function reload(): Promise<void> {
  waitingRead ??= lastRead.then(() => {
    waitingRead = undefined;
    return read().catch((error) => useServers.setState({ failure: messageOf(error) }));
  });
  lastRead = waitingRead;
  return waitingRead;
}

/**
 * Reads the list of servers, and forgets the tools of those that are no longer available. It then reads the tools that
 * are unknown or stale. The static build reaches no server, so it has only the tool lists that the user has pasted.
 */
async function read(): Promise<void> {
  if (backend.browser) return applyPastedLists(await backend.browser.toolLists());
  const { servers, problems } = await localApp().servers.list();
  const available = servers.filter(({ status }) => status === 'available').map(({ name }) => name);
  useServers.setState(({ toolLists }) => ({
    servers: new Map(servers.map((server) => [server.name, server])),
    toolLists: new Map([...toolLists].filter(([name]) => available.includes(name))),
    problems,
    failure: undefined,
  }));
  const unread = available.filter((name) => stale.has(name) || !useServers.getState().toolLists.has(name));
  for (const name of unread) stale.delete(name);
  await Promise.all(unread.map(readTools));
}

/** `driftOf` needs Ajv, which is large, so it is imported only once there is a tool list to compare with. */
const loadDriftOf = async (): Promise<typeof driftOf> => (await import('../../workflow/mcp/drift.ts')).driftOf;

async function applyPastedLists(toolLists: PastedToolLists): Promise<void> {
  if (isSameJson([...toolLists], [...useServers.getState().toolLists])) return;
  useServers.setState({ driftOf: await loadDriftOf(), toolLists });
}

/** Stores a pasted list, or deletes it if `list` is undefined. */
export async function setPastedTools(name: string, list: ListedTools | undefined): Promise<void> {
  await backend.browser?.setToolList(name, list);
  await reload();
}

async function readTools(name: string): Promise<void> {
  const [{ server, ...list }, driftOf] = await Promise.all([localApp().servers.tools({ name }), loadDriftOf()]);
  const { toolLists } = useServers.getState();
  // The server may have stopped since it was listed. Only available servers have a tool list in the store.
  if (server.status !== 'available' || isSameJson(toolLists.get(name), list)) return;
  useServers.setState({ driftOf, toolLists: new Map(toolLists).set(name, list) });
}

/** The fields of what an action's tool returns, once its server has listed them. */
export function useToolOutputs(action: McpAction | undefined): Output[] {
  const { serverId = '', toolName = '' } = action ?? {};
  const outputs = useToolList(serverId)?.outputs ?? {};
  // A plain lookup would find an inherited property for a tool with a name such as `constructor`.
  if (!Object.hasOwn(outputs, toolName)) return [];
  return outputs[toolName] ?? [];
}

/** Marks the named server's tools as stale, and reloads. Without a name, it marks those of every server. */
function reloadAfterChange(name?: string): void {
  const changedNames = name === undefined ? useServers.getState().toolLists.keys() : [name];
  for (const changed of changedNames) stale.add(changed);
  void reload();
}

/** Keeps the store current, until the returned function is called. */
export function followServers(): () => void {
  const stops = [nowAndOnFocus(reload), backend.onChange('servers', reloadAfterChange)];
  return () => {
    for (const stop of stops) stop();
  };
}

/** Asks for a change to the servers, and reads the outcome. */
export async function changeServers<Reply>(change: (servers: LocalApp['servers']) => Promise<Reply>): Promise<Reply> {
  try {
    return await change(localApp().servers);
  } finally {
    await reload();
  }
}

/** The servers for which a request to connect is under way. */
const starting = new Set<string>();

/** Connects the named servers that are still idle. A server that needs trust is never `idle`. */
export function connectIdle(names: Iterable<string>): void {
  const { servers, failure } = useServers.getState();
  const idle = [...names].filter((name) => servers?.get(name)?.status === 'idle' && !starting.has(name));
  // After a failure the servers may still be idle, so trying again on each change of the store would never end.
  if (idle.length === 0 || failure) return;
  for (const name of idle) starting.add(name);
  changeServers((servers) => servers.connect({ names: idle }))
    .catch((error) => useServers.setState({ failure: messageOf(error) }))
    .finally(() => {
      for (const name of idle) starting.delete(name);
    });
}

/** While the component is shown, follows the servers and keeps one of them connected, or all if none is named. */
export function useConnection(name?: string): void {
  const servers = useServers((state) => state.servers);
  useEffect(followServers, []);
  useEffect(() => {
    if (name === undefined) connectIdle(servers?.keys() ?? []);
    else connectIdle([name]);
  }, [name, servers]);
}
