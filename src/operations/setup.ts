// Adds Runsheet's hooks to an agent's project settings.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROTOCOL } from '../engine/plan.ts';
import { appendJson } from '../mcp/config/edit.ts';
import { parseConfig, readText } from '../mcp/config/read.ts';
import { resolveInside } from '../project/paths.ts';
import { writeInside } from '../project/write.ts';
import type { Agent, HookSettings } from '../runs/agents/agent.ts';
import { AGENTS } from '../runs/agents/index.ts';
import { messageOf, UserError } from '../workflow/errors.ts';
import { isRecord, listOf, recordOf } from '../workflow/values.ts';

interface AgentSetup {
  id: string;
  title: string;
  /** The agent's settings file, from the project's root. */
  path: string;
  /** The file has every hook. Whether the user has approved them cannot be seen from here. */
  hasHooks: boolean;
  toApprove: string;
}

type AgentWithSettings = Agent & { settings: HookSettings };

interface AgentSettingsFile {
  text: string;
  document: Record<string, unknown>;
  hasByteOrderMark: boolean;
}

const agents = AGENTS.filter((agent): agent is AgentWithSettings => agent.settings !== undefined);

export const AGENTS_TO_SET_UP = agents.map(({ id }) => id);

/**
 * The command ends in `exit 0` because Copilot CLI refuses every tool call if a hook fails. The hook would fail for a
 * teammate who has not installed Runsheet.
 */
const hookCommand = ({ id }: Agent, event: string): string =>
  `runsheet hook ${event} --protocol ${PROTOCOL} --agent ${id}; exit 0`;

function assertPlainJson(text: string, agentTitle: string): void {
  try {
    JSON.parse(text);
  } catch {
    throw new Error(`${agentTitle} runs no hook from a file that has a comment or a trailing comma. Remove those.`);
  }
}

function readSettings(root: string, { title, settings }: AgentWithSettings): AgentSettingsFile {
  const { path, events, allowsComments } = settings;
  try {
    const found = readText(join(root, path));
    const text = found?.trim() ? found : '{}\n';
    const document = parseConfig(text, 'json');
    if (!allowsComments) assertPlainJson(text, title);
    const { hooks = {} } = document;
    if (!isRecord(hooks)) throw new Error('"hooks" must be an object.');
    const malformed = events.find((event) => event in hooks && !Array.isArray(hooks[event]));
    if (malformed) throw new Error(`"hooks.${malformed}" must be a list.`);
    // `readText` drops a byte-order mark and `readFileSync` keeps it, so the two differ if the file has one.
    const hasByteOrderMark = found !== undefined && found !== readFileSync(join(root, path), 'utf8');
    return { text, document, hasByteOrderMark };
  } catch (error) {
    throw new UserError('invalid', `${path} was left as it is. ${messageOf(error)}`);
  }
}

/**
 * The events for which the settings do not call Runsheet. Only `hook EVENT` and `--agent ID` are looked for, so the
 * user may change the rest of the command, such as by putting a path before `runsheet`.
 */
function missingEvents(agent: AgentWithSettings, document: AgentSettingsFile['document']): string[] {
  return agent.settings.events.filter((event) => {
    const entries = JSON.stringify(recordOf(document.hooks)[event] ?? []);
    return !new RegExp(`\\bhook ${event} [^"]*--agent[ =]${agent.id}\\b`).test(entries);
  });
}

function setupOf({ id, title, settings }: AgentWithSettings, hasHooks: boolean): AgentSetup {
  return { id, title, path: settings.path, hasHooks, toApprove: settings.toApprove };
}

/** Says for each agent that needs it whether the project has its hooks. A damaged file has none. */
export function agentSetups(root: string): AgentSetup[] {
  return agents.map((agent) => {
    try {
      const { document, hasByteOrderMark } = readSettings(root, agent);
      // Codex cannot read a file that begins with a byte-order mark, so the hooks in such a file do not count.
      const hasHooks = !hasByteOrderMark && missingEvents(agent, document).length === 0;
      return setupOf(agent, hasHooks);
    } catch {
      return setupOf(agent, false);
    }
  });
}

/** Returns the text of the settings, with the required fields and the hooks that it lacks added. */
function withMissingHooks(agent: AgentWithSettings, file: AgentSettingsFile): string {
  const { requiredFields = {}, entry } = agent.settings;
  let { text } = file;
  for (const [name, value] of Object.entries(requiredFields)) {
    if (!(name in file.document)) text = appendJson(text, [name], value);
  }
  for (const event of missingEvents(agent, file.document)) {
    // Codex remembers an approval by the hook's place in its list, so ours goes last.
    const place = listOf(recordOf(file.document.hooks)[event]).length;
    text = appendJson(text, ['hooks', event, place], entry(hookCommand(agent, event), event));
  }
  return text;
}

/** Adds the hooks that are missing, and keeps all else in the file. */
export async function setUpAgent(root: string, id: string): Promise<AgentSetup & { hasChanged: boolean }> {
  const agent = agents.find((one) => one.id === id);
  if (!agent) {
    const choices = AGENTS_TO_SET_UP.join(', ');
    throw new UserError('invalid', `"${id}" cannot be set up. Use one of: ${choices}. Claude Code needs no setup.`);
  }
  const { path } = agent.settings;
  // This refuses a link that leads out of the project, before the file is read.
  resolveInside(root, path);
  const file = readSettings(root, agent);

  const text = withMissingHooks(agent, file);
  // Hooks can still be missing if the file has a key twice: we have added to the first, but the agent reads the last.
  if (missingEvents(agent, parseConfig(text, 'json')).length > 0) {
    throw new UserError(
      'invalid',
      `${path} was left as it is. It has "hooks", or one of its events, twice. Join them.`,
    );
  }
  // Codex cannot read a file that has a byte-order mark. `text` has none, so writing it removes the mark.
  const hasChanged = text !== file.text || file.hasByteOrderMark;
  if (hasChanged) await writeInside(root, path, text);
  return { ...setupOf(agent, true), hasChanged };
}
