import { existsSync } from 'node:fs';
import type { Workflow } from '../workflow/document.ts';
import { callOf, type HookCall, type McpHook } from '../workflow/hooks.ts';
import type { Command } from '../workflow/kinds/kind.ts';
import { trustedPartOf } from '../workflow/trust.ts';
import { mapJsonText } from '../workflow/values.ts';
import { withoutForeignMarks } from '../workflow/variables.ts';
import { writeData } from './data-folder.ts';
import { dataPath } from './data-path.ts';
import { digestOf } from './digest.ts';
import { realFolder } from './paths.ts';
import { sharedRoot } from './worktrees.ts';

/** The parts of a workflow that run without the agent being asked. A whole workflow fits. */
export type WorkflowHooks = Pick<Workflow, 'mcpHooks' | 'slashCommandOptions'>;

export interface HookSelection {
  /** The shell commands in `slashCommandOptions.hooks`, which are trusted together. */
  shell: boolean;
  mcpHookIds: string[];
}

interface Trustable {
  name: string;
  source: { scope: string };
  digest: string;
  sharedDigest?: string;
}

const isGranted = (digest: string): boolean => existsSync(dataPath('trust', digest));

/** Trust is a file that is named after the digest of what is trusted. Its text is only a note for a human reader. */
const grant = (digest: string, note: string): void => writeData(dataPath('trust', digest), `${note}\n`);

/** What the user's own files define needs no consent. */
export function isServerTrusted({ source, digest, sharedDigest = digest }: Trustable): boolean {
  return source.scope !== 'project' || isGranted(sharedDigest) || isGranted(digest);
}

export function trustServer(root: string, { name, digest, sharedDigest = digest }: Trustable): void {
  grant(sharedDigest, `${root}: server ${name}`);
}

const callDigest = (folder: string, { event, nodeId, tool }: McpHook['when'], call: HookCall): string =>
  digestOf('hook', folder, { event, nodeId, tool }, mapJsonText(call, withoutForeignMarks));
const mcpHookDigest = (folder: string, { when, action }: McpHook): string => callDigest(folder, when, callOf(action));

/** Trust is given for all of a repository's worktrees. Trust stored with format 1.3.0 names a single worktree. */
const foldersOf = (root: string): string[] => [...new Set([sharedRoot(root), realFolder(root)])];

export function isCallTrusted(root: string, when: McpHook['when'], call: HookCall): boolean {
  return foldersOf(root).some((folder) => isGranted(callDigest(folder, when, call)));
}

export function trustCall(root: string, name: string, when: McpHook['when'], call: HookCall): void {
  grant(callDigest(sharedRoot(root), when, call), `${root}: hook ${name}`);
}

function shellHooksDigest(folder: string, { slashCommandOptions }: WorkflowHooks): string | undefined {
  const hooks = slashCommandOptions?.hooks ?? {};
  return Object.keys(hooks).length > 0 ? digestOf('shell', folder, hooks) : undefined;
}

/** The MCP hooks and shell hooks that the user has not allowed in this project, switched on or not. */
export function untrustedHooks(root: string, workflow: WorkflowHooks): HookSelection {
  // Trust may be stored for the whole repository or for this worktree, and either is enough.
  const folders = foldersOf(root);
  // A workflow that has no shell hooks has no digest for them.
  const shellDigests = folders.map((folder) => shellHooksDigest(folder, workflow));
  const hasUntrustedShellHooks = shellDigests.every((digest) => digest !== undefined && !isGranted(digest));

  function isUntrusted(hook: McpHook): boolean {
    const digests = folders.map((folder) => mcpHookDigest(folder, hook));
    return !digests.some(isGranted);
  }
  const untrusted = (workflow.mcpHooks ?? []).filter(isUntrusted);
  return { shell: hasUntrustedShellHooks, mcpHookIds: untrusted.map(({ id }) => id) };
}

/** Allows every MCP hook and shell hook of the workflow as it is now, or `only` some. */
export function trustHooks(root: string, workflow: WorkflowHooks, only?: Partial<HookSelection>): void {
  const folder = sharedRoot(root);
  const shell = shellHooksDigest(folder, workflow);
  if (shell && (!only || only.shell)) grant(shell, `${folder}: shell hooks`);
  for (const hook of workflow.mcpHooks ?? []) {
    const isSelected = !only || only.mcpHookIds?.includes(hook.id);
    if (isSelected) grant(mcpHookDigest(folder, hook), `${folder}: hook ${hook.name}`);
  }
}

const commandDigest = (root: string, command: Command): string =>
  digestOf('command', sharedRoot(root), trustedPartOf(command));

export const isCommandTrusted = (root: string, command: Command): boolean => isGranted(commandDigest(root, command));

export function trustCommand(root: string, command: Command): void {
  grant(commandDigest(root, command), `${root}: command ${command.command}`);
}
