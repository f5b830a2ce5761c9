// An idle `runsheet hook` loads this, so keep its imports small.
import { fitsWildcards } from './wildcards.ts';

/** Claude Code's tools that run a command line. */
export const SHELLS = ['Bash', 'PowerShell'];

/** Maps the name with which a call arrives to another name that a pattern may use for it. */
const ALIASES = new Map([
  ['Agent', 'Task'],
  ['PowerShell', 'Bash'],
]);

/** A part of a pattern such as `Bash(git push *)`. It captures the shell, and the rule for its command. */
const COMMAND_RULE = /(?<=^|[|,]) *(Bash|PowerShell)\(([^)]*)\) *(?=$|[|,])/g;

/**
 * A permission rule that is not on a shell, such as `Edit(*.ts)`. With `?` or `*` after them, the parentheses are an
 * optional group instead, and the pattern does match the bare name.
 */
const OTHER_PERMISSION_RULE = /\b(?:Read|Edit|Write|WebFetch|Skill|Agent)\([^)]*\)(?![?*])/;

/** Such as `mcp__github`, which names no tool. */
const WHOLE_SERVER = /^mcp__(?:(?!__)[\w-])+$/;

/** A `*` that does not repeat a dot, a group, a class or an escape. */
const LONE_STAR = /(?<![.)\]]|\\\w?)\*/g;

/** Splits a pattern at each `|` and comma, except the comma of a count such as `{1,3}`. */
const alternativesOf = (pattern: string): string[] =>
  pattern
    .split(/\||,(?!\d*\})/)
    .map((choice) => choice.trim())
    .filter(Boolean);

/**
 * Converts a tool pattern into a regular expression for a whole tool name. Returns undefined if the pattern is invalid.
 * A lone `*` means any text, a comma means `|`, and `mcp__server` means every tool of that server.
 * A command rule such as `Bash(git push *)` is reduced to `Bash`, because the expression tests only the name.
 */
export function toolExpression(pattern: string): string | undefined {
  const withoutCommands = pattern.replace(COMMAND_RULE, '$1');
  const withWildcards = withoutCommands.replace(LONE_STAR, '.*');
  const choices = alternativesOf(withWildcards).map((choice) => (WHOLE_SERVER.test(choice) ? `${choice}__.*` : choice));
  if (choices.length === 0) return undefined;
  try {
    return `^(?:${new RegExp(choices.join('|')).source})$`;
  } catch {
    return undefined;
  }
}

const MAX_SAFE_REPEATS = 3;

/**
 * Whether a backtracking matcher could be very slow on the pattern, because it repeats a group, as `(a+)+` does, or
 * has many repeats in one alternative, as `.*a.*b.*c.*` does.
 */
export function mayBacktrack(pattern: string): boolean {
  const repeatsGroup = /\)[*+{]/.test(pattern);
  const countRepeats = (choice: string): number => choice.split(/[*+{]/).length - 1;
  return repeatsGroup || alternativesOf(pattern).some((choice) => countRepeats(choice) > MAX_SAFE_REPEATS);
}

/**
 * A pattern that may backtrack is matched with RE2, in linear time. That rules out lookarounds, back references
 * and counts.
 */
export const isTooSlowToMatch = (pattern: string): boolean =>
  mayBacktrack(pattern) && /\(\?<?[=!]|\\[1-9k]|\{\d/.test(pattern);

/**
 * Finds a part of the pattern that can match no tool's name, such as a path rule, a command or a name in lower
 * case.
 */
export function unmatchablePart(pattern: string): string | undefined {
  const withoutCommands = pattern.replace(COMMAND_RULE, '$1');
  const permissionRule = OTHER_PERMISSION_RULE.exec(withoutCommands)?.[0];
  if (permissionRule) return permissionRule;
  // A pattern with groups or classes cannot be split into names.
  if (/[([]/.test(withoutCommands)) return undefined;
  const looksLikeCommand = (choice: string): boolean => /[ :/]/.test(choice);
  // Claude Code's own tools start with a capital. Only MCP tools, named `mcp__…`, start in lower case.
  const isLowerCaseName = (choice: string): boolean => /^(?!mcp)[a-z][\w-]*$/.test(choice);
  return alternativesOf(withoutCommands).find((choice) => looksLikeCommand(choice) || isLowerCaseName(choice));
}

/** As in Claude Code's permission rules: `*` is any text, and a closing `:*` or ` *` is any further arguments. */
export function commandFits(rule: string, command: string): boolean {
  const glob = rule.replace(/:\*$/, ' *');
  // The added space lets `git push *` fit a bare `git push`.
  const text = glob.endsWith(' *') ? `${command} ` : command;
  return fitsWildcards(glob, '*', text);
}

const WRAPPERS = 'if|elif|then|else|while|until|do|time|timeout|nice|env|sudo|nohup|command|exec|xargs';
/** What may come before a program's name: a variable, a wrapper with its flags and numbers, or a folder. */
const COMMAND_PREFIX = new RegExp(
  String.raw`^(?:(?:\w+=(?:"[^"]*"|'[^']*'|\S*)|!|${WRAPPERS}|-\S+|\d\S*) |[^ ]*[\\/])`,
);
const GIT_OPTION = /^git (?:-[Cc] (?:"[^"]*"|'[^']*'|\S+)|--\S+) /;
const MAX_PREFIXES = 20;

/**
 * The command as written, then with each prefix removed in turn, and then each option before Git's subcommand:
 * `sudo git -C app push`, `git -C app push`, `git push`. It stops after `MAX_PREFIXES` removals, to limit the work.
 */
function formsOf(command: string, depth = 0): string[] {
  const hasPrefix = COMMAND_PREFIX.test(command);
  const shorter = hasPrefix ? command.replace(COMMAND_PREFIX, '') : command.replace(GIT_OPTION, 'git ');
  if (shorter === command || depth === MAX_PREFIXES) return [command];
  return [command, ...formsOf(shorter, depth + 1)];
}

/** Splits a line into commands. Quotes are ignored, because it is safer for a check to fire too often. */
const splitCommands = (line: string): string[] =>
  line.split(/[;&|\n(){}`]/).flatMap((part) => formsOf(part.replace(/\s+/g, ' ').trim()));

/** The command line in a shell tool's input. It is empty if the input has none. */
export function commandIn(input: unknown): string {
  const command = (input as { command?: unknown } | null | undefined)?.command;
  return typeof command === 'string' ? command : '';
}

export type NameMatcher = (expression: string, name: string) => boolean;

const matchesNatively: NameMatcher = (expression, name) => new RegExp(expression).test(name);

/** Whether a call triggers a hook with this pattern. `linearMatcher` is used for a pattern that may backtrack. */
export function matchesCall(pattern: string, tool: string, input?: unknown, linearMatcher?: NameMatcher): boolean {
  if (isTooSlowToMatch(pattern)) {
    throw new Error(`The tool pattern ${pattern} could take too long to match. Simplify it, and export again.`);
  }
  const names = [tool, ALIASES.get(tool) ?? tool];
  return matchesToolName(pattern, names, linearMatcher) || matchesCommandRule(pattern, names, input);
}

/** Matches by the tool's name alone. The parts such as `Bash(git push *)` are left to `matchesCommandRule`. */
function matchesToolName(pattern: string, names: string[], linearMatcher?: NameMatcher): boolean {
  const withoutCommandRules = pattern.replace(COMMAND_RULE, '');
  const expression = toolExpression(withoutCommandRules);
  if (!expression) return false;
  // `mayBacktrack` gets the whole pattern, as it does in `isTooSlowToMatch`, so that the two agree.
  const matches = linearMatcher && mayBacktrack(pattern) ? linearMatcher : matchesNatively;
  return names.some((name) => matches(expression, name));
}

/** A rule such as `Bash(git push *)` matches if any command in the call's line fits it. */
function matchesCommandRule(pattern: string, names: string[], input: unknown): boolean {
  for (const [, shell = '', rule = ''] of pattern.matchAll(COMMAND_RULE)) {
    if (!names.includes(shell)) continue;
    const commands = splitCommands(commandIn(input));
    if (commands.some((command) => commandFits(rule, command))) return true;
  }
  return false;
}

/** Builds a fast Claude Code matcher that matches at least every call that the pattern matches. */
export function matcherOf(pattern: string): string {
  const expression = toolExpression(pattern);
  if (!expression || mayBacktrack(pattern)) return '.*';
  // A pattern that matches `Task` must also match `Agent`, the name with which the call arrives.
  const matchedByAlias = [...ALIASES].filter(([, alias]) => matchesNatively(expression, alias));
  const exactNames = matchedByAlias.map(([name]) => `^${name}$`);
  return [expression, ...exactNames].join('|');
}

/**
 * Parses a permission rule for a whole tool, such as `Read`, or for a shell's commands, such as `Bash(git *)`. Returns
 * undefined for a malformed rule, and for one that limits any other tool, such as `Edit(*.ts)`.
 */
export function parsePermissionRule(rule: string): { tool: string; command?: string } | undefined {
  const [, tool, command] = /^([\w*-]+)(?:\((.*)\))?$/s.exec(rule) ?? [];
  if (!tool) return undefined;
  if (command !== undefined && !SHELLS.includes(tool)) return undefined;
  if (WHOLE_SERVER.test(tool)) return { tool: `${tool}__*`, command };
  // A rule may say `Task`, but the call arrives with the name `Agent`.
  return { tool: tool === 'Task' ? 'Agent' : tool, command };
}
