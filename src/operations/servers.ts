import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { allDefinitions, type ServerDefinition } from '../mcp/discover.ts';
import { type InputValues, variableInputId } from '../mcp/launch.ts';
import {
  addProjectServer,
  checkEntry,
  PROJECT_FILE,
  removeProjectServer,
  updateProjectServer,
} from '../mcp/project-file.ts';
import type { ServerEntry } from '../mcp/types.ts';
import { rememberedInputs, rememberInputs } from '../mcp/vault.ts';
import { withFolderLock } from '../project/lock.ts';
import { isOnPath } from '../project/paths.ts';
import { isServerTrusted, trustServer } from '../project/trust.ts';
import { moveSecretsToVariables } from '../secrets/server-entry.ts';
import { knownSecrets } from './secrets.ts';

/** The name under which an agent knows `runsheet mcp`. */
export const AGENT_SERVER = 'runsheet';
const PROJECT_CLI = 'node_modules/runsheet/dist/node/cli.js';

const findInProjectFile = (root: string, name: string): ServerDefinition | undefined =>
  allDefinitions(root).find((one) => one.name === name && one.source.path === PROJECT_FILE);

interface EntryRequest {
  name: string;
  entry: ServerEntry;
  /** The user says that the entry holds no secret. */
  asTyped?: boolean;
}

/** The entry to write, and the values that were taken out of it, by variable. */
function withoutSecrets(
  root: string,
  { name, entry, asTyped }: EntryRequest,
): { entry: ServerEntry; values: InputValues } {
  checkEntry(entry);
  if (asTyped) return { entry, values: {} };
  // A variable's name cannot be used if the environment already gives it another value.
  const isTaken = (variable: string, value: string): boolean =>
    process.env[variable] !== undefined && process.env[variable] !== value;
  return moveSecretsToVariables(name, entry, { known: knownSecrets(root), isTaken });
}

/** Keeps the values on this computer, so that the server starts although their variables are not set. */
function rememberVariables(server: ServerDefinition, values: InputValues, earlier: InputValues = {}): void {
  const added = Object.entries(values).map(([variable, value]) => [variableInputId(variable), value]);
  const all = { ...earlier, ...Object.fromEntries(added) };
  if (Object.keys(all).length > 0) rememberInputs(server, all);
}

/** The values that `rememberVariables` has kept, without the answers to the server's prompted inputs. */
function rememberedVariables(server: ServerDefinition): InputValues {
  const variablePrefix = variableInputId('');
  const remembered = Object.entries(rememberedInputs(server));
  return Object.fromEntries(remembered.filter(([id]) => id.startsWith(variablePrefix)));
}

/**
 * Adds a server to `.mcp.json`, and returns the variables that replace its secrets there. With `trust`, the
 * new definition is trusted. A server of the same name in another file is not.
 */
export async function addServer(root: string, request: EntryRequest & { trust?: boolean }): Promise<string[]> {
  const { name, trust } = request;
  const { entry, values } = withoutSecrets(root, request);
  await withFolderLock(root, PROJECT_FILE, async () => addProjectServer(root, name, entry));
  const added = findInProjectFile(root, name);
  if (added) {
    rememberVariables(added, values, rememberedInputs(added));
    if (trust) trustServer(root, added);
  }
  return Object.keys(values);
}

/**
 * Changes a server in `.mcp.json`, and returns the variables that replace its secrets. A trusted server stays trusted.
 * An untrusted one does not become trusted, because the form does not show the whole definition.
 */
export function updateServer(root: string, request: EntryRequest & { revision: string }): Promise<string[]> {
  const { name, revision } = request;
  return withFolderLock(root, PROJECT_FILE, async () => {
    const { entry, values } = withoutSecrets(root, request);
    const before = findInProjectFile(root, name);
    updateProjectServer(root, name, entry, revision);
    const after = findInProjectFile(root, name);
    if (after) {
      // Only the values of variables are kept. Prompted inputs are asked for again, as after any change.
      rememberVariables(after, values, before ? rememberedVariables(before) : {});
      // A definition that could not be read has an empty digest, so it cannot have been trusted.
      const wasTrusted = before !== undefined && before.digest !== '' && isServerTrusted(before);
      if (wasTrusted) trustServer(root, after);
    }
    return Object.keys(values);
  });
}

export const removeServer = (root: string, name: string): Promise<void> =>
  withFolderLock(root, PROJECT_FILE, async () => removeProjectServer(root, name));

/** How an agent reaches `runsheet mcp`. */
interface AgentServerSetup {
  /** For `.mcp.json`. */
  entry: { command: string; args: string[] };
  /** The entry names a path on this machine, so it is of no use to a teammate. */
  local: boolean;
  /** The file in which Claude Code already finds the server. */
  definedIn?: string;
}

/** Says how an agent can start `runsheet mcp`: the project's own copy, else the one on the PATH, else this one. */
export function agentServerSetup(root: string): AgentServerSetup {
  const definition = allDefinitions(root).find(({ name, inClaudeCode }) => name === AGENT_SERVER && inClaudeCode);
  const definedIn = definition?.source.path;
  const runWithNode = (script: string): AgentServerSetup['entry'] => ({ command: 'node', args: [script, 'mcp'] });
  if (existsSync(join(root, PROJECT_CLI))) return { entry: runWithNode(PROJECT_CLI), local: false, definedIn };
  if (isOnPath(AGENT_SERVER)) return { entry: { command: AGENT_SERVER, args: ['mcp'] }, local: false, definedIn };
  const runningCli = fileURLToPath(new URL(/* @vite-ignore */ 'cli.js', import.meta.url));
  return { entry: runWithNode(runningCli), local: true, definedIn };
}

export async function addAgentServer(root: string): Promise<AgentServerSetup> {
  await addServer(root, { name: AGENT_SERVER, entry: agentServerSetup(root).entry, asTyped: true });
  return agentServerSetup(root);
}
