import type { Flow } from './document.ts';
import { callOf, type McpHook } from './hooks.ts';
import type { Command } from './kinds/kind.ts';
import { commandOf, titleOf } from './node.ts';
import { canonicalJson, groupBy, isBlank, mapStrings } from './values.ts';
import { withoutForeignMarks } from './variables.ts';

/** Where trust is kept. `check` names the MCP hooks that are not trusted. */
interface TrustStore {
  check(request: { mcpHooks: McpHook[] }): Promise<{ mcpHookIds: string[] }>;
  grant(request: { mcpHooks: McpHook[] }): Promise<unknown>;
}

const definitionOf = ({ when, action }: McpHook): string => JSON.stringify([when, callOf(action)]);

/**
 * Keeps a trusted MCP hook trusted when an edit changes it, as renaming a step or rebinding a server does.
 * It is only for the user's own edits: a change from disk or from an agent must ask again.
 */
export async function carryTrust(earlier: McpHook[], later: McpHook[], store: TrustStore): Promise<void> {
  const edited = later.flatMap((hook) => {
    const before = earlier.find(({ id }) => id === hook.id);
    if (!before || before === hook) return [];
    return definitionOf(before) === definitionOf(hook) ? [] : [{ before, hook }];
  });
  if (edited.length === 0) return;
  const { mcpHookIds: untrusted } = await store.check({ mcpHooks: edited.map(({ before }) => before) });
  const trustedBefore = edited.filter(({ hook }) => !untrusted.includes(hook.id));
  await store.grant({ mcpHooks: trustedBefore.map(({ hook }) => hook) });
}

/** The part of a command that trust covers: everything that decides what it does, with its variables as written. */
export const trustedPartOf = ({ command, env = {}, cwd = '' }: Command): string =>
  canonicalJson({ command, env: mapStrings(env, withoutForeignMarks), cwd });

/** A command, with the id and the title of its step. */
export type StepCommand = Command & { id: string; title: string };

export const commandsIn = ({ nodes }: Pick<Flow, 'nodes'>): StepCommand[] =>
  nodes.flatMap((node) => {
    const command = commandOf(node);
    return command ? [{ ...command, id: node.id, title: titleOf(node) }] : [];
  });

/** `check` says of each command whether it is trusted. */
interface CommandStore {
  check(request: { commands: Command[] }): Promise<{ trusted: boolean[] }>;
  grant(request: { commands: Command[] }): Promise<unknown>;
}

const isEmptyCommand = ({ command, env = {}, cwd }: Command): boolean =>
  isBlank(command) && isBlank(cwd) && Object.keys(env).length === 0;

export const withVariablesEmptied = (text: string): string => text.replace(/\{\{[^{}]*\}\}/g, '{{}}');

/** The trusted part of a command, with each variable in its `env` replaced by `{{}}`. */
const withoutVariables = (command: Command): string =>
  trustedPartOf({ ...command, env: mapStrings(command.env, withVariablesEmptied) });

/**
 * Like `carryTrust`, for commands. A command in `typedStepIds`, which the user typed, is trusted if it was trusted or
 * empty before. Any other keeps its trust only if just its variables changed, as in a rename, because a merge or a
 * revert brings in text that nobody has read.
 */
export async function carryCommandTrust(
  earlier: Flow,
  later: Flow,
  typedStepIds: ReadonlySet<string>,
  store: CommandStore,
): Promise<void> {
  const before = groupBy(commandsIn(earlier), ({ id }) => id);
  const edited = commandsIn(later).flatMap((command) => {
    const [was, duplicate] = before.get(command.id) ?? [];
    // A new step has no trust to keep. If two earlier steps share this id, it is not known which one was edited.
    if (!was || duplicate) return [];
    if (trustedPartOf(was) === trustedPartOf(command)) return [];
    const mayKeepTrust = typedStepIds.has(command.id) || withoutVariables(was) === withoutVariables(command);
    return mayKeepTrust ? [{ was, command }] : [];
  });
  if (edited.length === 0) return;
  const { trusted } = await store.check({ commands: edited.map(({ was }) => was) });
  const toTrust = edited.filter(({ was }, index) => trusted[index] || isEmptyCommand(was));
  await store.grant({ commands: toTrust.map(({ command }) => command) });
}
