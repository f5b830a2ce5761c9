import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { allDefinitions, type ServerDefinition } from '../mcp/discover.ts';
import { addProjectServer, PROJECT_FILE, removeProjectServer, updateProjectServer } from '../mcp/project-file.ts';
import type { ServerEntry } from '../mcp/types.ts';
import { withFolderLock } from '../project/lock.ts';
import { isOnPath } from '../project/paths.ts';
import { isServerTrusted, trustServer } from '../project/trust.ts';

/** The name under which an agent knows `runsheet mcp`. */
export const AGENT_SERVER = 'runsheet';
const IN_PROJECT = 'node_modules/runsheet/dist/node/cli.js';

const inProjectFile = (root: string, name: string): ServerDefinition | undefined =>
  allDefinitions(root).find((one) => one.name === name && one.source.path === PROJECT_FILE);

/** Adds a server to `.mcp.json`. With `trust`, that definition is allowed, and no other of its name. */
export async function addServer(root: string, name: string, entry: ServerEntry, trust = false): Promise<void> {
  await withFolderLock(root, PROJECT_FILE, async () => addProjectServer(root, name, entry));
  const added = trust && inProjectFile(root, name);
  if (added) trustServer(root, added);
}

/** Trust follows the user's edit. It does not start with one, since the form does not show the whole definition. */
export function updateServer(root: string, name: string, entry: ServerEntry, revision: string): Promise<void> {
  return withFolderLock(root, PROJECT_FILE, async () => {
    const before = inProjectFile(root, name);
    updateProjectServer(root, name, entry, revision);
    const after = inProjectFile(root, name);
    if (before?.digest && after && isServerTrusted(before)) trustServer(root, after);
  });
}

export const removeServer = (root: string, name: string): Promise<void> =>
  withFolderLock(root, PROJECT_FILE, async () => removeProjectServer(root, name));

/** How an agent reaches `runsheet mcp`. */
export interface AgentSetUp {
  /** For `.mcp.json`. */
  entry: { command: string; args: string[] };
  /** The entry names a path on this machine, so it is of no use to a teammate. */
  local: boolean;
  /** The file in which Claude Code already finds the server. */
  definedIn?: string;
}

export function agentSetUp(root: string): AgentSetUp {
  const definedIn = allDefinitions(root).find(({ name, inClaudeCode }) => name === AGENT_SERVER && inClaudeCode)?.source
    .path;
  const byNode = (script: string): AgentSetUp['entry'] => ({ command: 'node', args: [script, 'mcp'] });
  if (existsSync(join(root, IN_PROJECT))) return { entry: byNode(IN_PROJECT), local: false, definedIn };
  if (isOnPath(AGENT_SERVER)) return { entry: { command: AGENT_SERVER, args: ['mcp'] }, local: false, definedIn };
  return {
    entry: byNode(fileURLToPath(new URL(/* @vite-ignore */ 'cli.js', import.meta.url))),
    local: true,
    definedIn,
  };
}

export async function addAgentServer(root: string): Promise<AgentSetUp> {
  await addServer(root, AGENT_SERVER, agentSetUp(root).entry);
  return agentSetUp(root);
}
