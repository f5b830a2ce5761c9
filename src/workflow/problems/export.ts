// What a target cannot express, and what would keep an export from working on this machine.
import { error, warning } from './definition.ts';

type OfHook = { hook: string; server: string };

export const EXPORT_PROBLEMS = {
  'EXPORT_UNSUPPORTED.settings': warning<{ settings: string[] }>(
    ({ settings }) => `Only a Claude Code target has these settings, so they are left out: ${settings.join(', ')}.`,
  ),
  'EXPORT_UNSUPPORTED.description': warning<{ max: number }>(
    ({ max }) => `The description is longer than the ${max} characters that other agents accept. Shorten it.`,
  ),
  'EXPORT_UNSUPPORTED.frontmatter': warning<{ keys: string[] }>(
    ({ keys }) =>
      `These frontmatter keys are left out, because the target has no place for them or sets them itself: ${keys.join(', ')}.`,
  ),
  'EXPORT_UNSUPPORTED.substitutions': warning(
    'Only Claude Code fills in $1 and its own variables. Here they are plain text.',
  ),
  'EXPORT_UNSUPPORTED.pluginRoot': warning(
    'The text uses CLAUDE_PLUGIN_ROOT, which is set only inside a plugin, so the files under it are left out. Export it as a plugin.',
  ),
  EXPORT_ATTACHMENT_LEFT_OUT: warning<{ name: string; source: string }>(
    ({ name, source }) =>
      `The attached file "${name}" is a program, binary or too long, so it cannot go into a single-file export. The agent needs ${source} in its project. Export a skill to ship it.`,
  ),
  'EXPORT_ATTACHMENT_LEFT_OUT.unread': warning<{ name: string }>(
    ({ name }) =>
      `The attached file "${name}" could not be reached from here, and is left out. Choose the file in Settings, or run runsheet export in the project.`,
  ),
  'EXPORT_UNSUPPORTED.agents': warning(
    'This target defines no agents. The work is written out, with no model or tool limits of its own.',
  ),
  'EXPORT_UNSUPPORTED.existingAgent': warning<{ name: string }>(
    ({ name }) =>
      `The definition of the agent "${name}" is not included, only the step's task. To include it, write its role in the step instead.`,
  ),
  'EXPORT_UNSUPPORTED.sideSession': warning(
    'Only Claude Code branches a session, so the user is asked to work in a separate one.',
  ),
  'EXPORT_UNSUPPORTED.skill': warning<{ skill: string }>(
    ({ skill }) => `The skill "${skill}" is not included. Install it for the agent that runs this.`,
  ),
  'EXPORT_UNSUPPORTED.borrowed': warning<{ kind: string; name: string }>(
    ({ kind, name }) => `The ${kind} "${name}" is not included. It must be there wherever this runs.`,
  ),
  'EXPORT_UNSUPPORTED.preApproval': warning(
    'This target cannot pre-approve tools, so the agent may ask for permission.',
  ),
  'EXPORT_UNSUPPORTED.arguments': warning(
    'Only Claude Code fills in $ARGUMENTS and attaches @path. Here the agent must look them up.',
  ),
  'EXPORT_UNSUPPORTED.askInFork': warning(
    "A forked context cannot ask the user. Turn it off in the workflow's settings.",
  ),
  'EXPORT_UNSUPPORTED.confirmInSubFlow': warning(
    'A sub-agent cannot ask the user to confirm a tool that may write. Move this step to the main flow.',
  ),
  'EXPORT_UNSUPPORTED.trackedFork': warning(
    "Hooks and tracking do not reach a forked context, so this runs in the main one. Turn the fork off in the workflow's settings.",
  ),
  'EXPORT_UNSUPPORTED.direct': warning('A prompt has no direct calls. Here the agent makes the call.'),
  'EXPORT_UNSUPPORTED.tracking': warning('A prompt cannot track runs. Export a skill for that.'),
  EXPORT_SERVER_UNKNOWN: warning<{ server: string }>(
    ({ server }) => `No config on this machine defines the server "${server}". Add it to .mcp.json.`,
  ),
  'EXPORT_SERVER_UNKNOWN.claude': warning<{ server: string }>(
    ({ server }) => `Claude Code does not know the server "${server}". Add it to .mcp.json.`,
  ),
  'EXPORT_SERVER_UNKNOWN.refused': warning<{ server: string; cause: string }>(
    ({ server, cause }) => `The server "${server}" will not work in Claude Code. ${cause}`,
  ),
  EXPORT_SERVER_DIFFERS: warning<{ server: string; difference: string }>(
    ({ server, difference }) => `The server "${server}" may not work as it does here. ${difference}`,
  ),
  'EXPORT_SERVER_UNKNOWN.hook': warning<OfHook>(
    ({ hook, server }) => `The hook "${hook}" fails until you add the server "${server}" to .mcp.json.`,
  ),
  EXPORT_SERVER_UNTRUSTED: warning<OfHook & { shellWord: string }>(
    ({ hook, server, shellWord }) =>
      `The hook "${hook}" fails until you trust the server "${server}": runsheet trust ${shellWord}`,
  ),
  'EXPORT_SERVER_UNKNOWN.direct': warning<{ step: string; server: string }>(
    ({ step, server }) => `No run starts until you add the server "${server}", which "${step}" calls, to .mcp.json.`,
  ),
  'EXPORT_SERVER_UNTRUSTED.direct': warning<{ step: string; server: string; shellWord: string }>(
    ({ step, server, shellWord }) =>
      `No run starts until you trust the server "${server}", which "${step}" calls: runsheet trust ${shellWord}`,
  ),
  'EXPORT_SERVER_UNTRUSTED.agent': warning<{ server: string; shellWord: string }>(
    ({ server, shellWord }) =>
      `The agent cannot call the server "${server}" until you trust it: runsheet trust ${shellWord}`,
  ),
  EXPORT_HIDDEN: warning<{ name: string; path: string }>(
    ({ name, path }) => `/${name} runs ${path}, which hides this export. Remove that, or rename one of them.`,
  ),
  'EXPORT_HIDDEN.own': warning<{ name: string; path: string }>(
    ({ name, path }) =>
      `/${name} runs ${path}, an earlier export as a skill, which hides this command. Delete its folder and its record in .runsheet/exports, or export as a skill.`,
  ),
  EXPORT_DESCRIPTION_LEFT_OUT: warning<{ tools: string[] }>(
    ({ tools }) =>
      `The server's text about ${tools.join(', ')} contains instructions or hidden characters, and is left out. Accept or rewrite it in the MCP wizard.`,
  ),
  'EXPORT_RULE_LEFT_OUT.guarded': warning<{ rule: string }>(
    ({ rule }) =>
      `The allowed tool "${rule}" is left out, because it would let the agent trust and call servers without asking. Remove it from the allowed tools.`,
  ),
  'EXPORT_RULE_LEFT_OUT.writes': warning<{ rule: string; tool: string }>(
    ({ rule, tool }) =>
      `The allowed tool "${rule}" is left out, because ${tool} may write. To pre-approve that tool, tick it in its step.`,
  ),
  EXPORT_SETTING_LAPSES: warning<{ settings: string[]; step: string }>(
    ({ settings, step }) =>
      `Claude Code drops ${settings.join(', ')} when its turn ends, as it may at "${step}". To keep that for a whole run, set it in Claude Code's own settings.`,
  ),
  EXPORT_LONG: warning<{ tokens: number; sideFiles: boolean }>(({ tokens, sideFiles }) => {
    const remedy = sideFiles ? 'Move some steps into sub-flows.' : 'Export it as a skill, which has side files.';
    return `The entry file is over ${tokens} tokens, which is all that an agent may keep of it in a long conversation. ${remedy}`;
  }),
  EXPORT_COMMAND_UNTRUSTED: warning<{ step: string; file: string }>(
    ({ step, file }) =>
      `No run starts until you trust the command of "${step}". Read it, then allow it on that step or with runsheet trust ${file}`,
  ),
  EXPORT_DIRECT_UNTRUSTED: warning<{ step: string; file: string }>(
    ({ step, file }) =>
      `No run starts until you trust the direct call of "${step}". Read it, then allow it on that step or with runsheet trust ${file}`,
  ),
  'EXPORT_HOOKS_UNTRUSTED.shell': error<{ file: string }>(
    ({ file }) =>
      `Claude Code would run this workflow's "!" commands or shell hooks without asking, so an export needs your trust. Read them, then allow them with runsheet trust ${file}`,
  ),
  EXPORT_COMMAND_UNCLOSED: error<{ command: string }>(
    ({ command }) =>
      `Claude Code would run ${JSON.stringify(command)} as a "!" command, which is not inside a single step. Close the backticks in the step where they open.`,
  ),
  EXPORT_FRONTMATTER_UNREADABLE: error<{ cause: string }>(
    ({ cause }) =>
      `The text begins with frontmatter that cannot be read, so nothing can be added to it or above it. ${cause} Fix it in the file and pull the edit, or delete it from the text.`,
  ),
  'EXPORT_HOOKS_UNTRUSTED.mcp': warning<{ hook: string; file: string }>(
    ({ hook, file }) =>
      `The hook "${hook}" fails until you trust it. Read it, then allow it in the Hooks panel or with runsheet trust ${file}`,
  ),
  EXPORT_HOOKS_NOT_ENFORCED: warning(
    'Hooks are written out as instructions, and nothing enforces them here. Export a skill to have them run.',
  ),
  EXPORT_RUNSHEET_NOT_FOUND: warning(
    'This export reports to runsheet, which is not on the PATH. Install it globally, or start the workflow with runsheet run.',
  ),
};
