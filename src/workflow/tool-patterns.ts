// An idle `runsheet hook` loads this, so it imports no code.

/** Claude Code's tools that run a command line. */
export const SHELLS = ['Bash', 'PowerShell'];

/** Calls arrive under the first name, and people also write the second. */
const OTHER_NAMES = new Map([
  ['Agent', 'Task'],
  ['PowerShell', 'Bash'],
]);

const COMMAND_RULE = /(?<=^|[|,]) *(Bash|PowerShell)\(([^)]*)\) *(?=$|[|,])/g;

const choicesOf = (pattern: string): string[] =>
  pattern
    .split(/\||,(?!\d*\})/)
    .map((choice) => choice.trim())
    .filter(Boolean);

/**
 * The names that a tool pattern covers, as a regular expression for a whole name, or `undefined` if it is none.
 * A lone `*` stands for any text, a comma for `|`, and `mcp__server` for every tool of that server.
 */
export function toolExpression(pattern: string): string | undefined {
  const choices = choicesOf(pattern.replace(COMMAND_RULE, '$1').replace(/(?<![.)\]]|\\\w?)\*/g, '.*')).map((choice) =>
    /^mcp__(?:(?!__)[\w-])+$/.test(choice) ? `${choice}__.*` : choice,
  );
  if (choices.length === 0) return undefined;
  try {
    return `^(?:${new RegExp(choices.join('|')).source})$`;
  } catch {
    return undefined;
  }
}

/** Whether a backtracking matcher could take very long over it: it repeats a group, or has many repeats. */
export const mayBacktrack = (pattern: string): boolean =>
  /\)[*+{]/.test(pattern) || choicesOf(pattern).some((choice) => choice.split(/[*+{]/).length > 4);

/** A run matches such a pattern with RE2, in linear time. That rules out lookarounds, back references and counts. */
export const cannotBeBounded = (pattern: string): boolean =>
  mayBacktrack(pattern) && /\(\?<?[=!]|\\[1-9k]|\{\d/.test(pattern);

/** A part of the pattern that no tool's name can fit, such as a path rule, a command or a name in lower case. */
export function deadChoice(pattern: string): string | undefined {
  const names = pattern.replace(COMMAND_RULE, '$1');
  const rule = /\b(?:Read|Edit|Write|WebFetch|Skill|Agent)\([^)]*\)(?![?*])/.exec(names)?.[0];
  if (rule || /[([]/.test(names)) return rule;
  return choicesOf(names).find((choice) => /[ :/]/.test(choice) || /^(?!mcp)[a-z][\w-]*$/.test(choice));
}

/** As in Claude Code's permission rules: `*` is any text, and a closing `:*` or ` *` is any further arguments. */
export function commandFits(rule: string, command: string): boolean {
  const glob = rule.replace(/:\*$/, ' *');
  const [first = '', ...parts] = glob.split('*');
  const text = glob.endsWith(' *') ? `${command} ` : command;
  const last = parts.pop();
  if (last === undefined) return text === first;
  let from = text.startsWith(first) ? first.length : Infinity;
  for (const part of parts) from = text.includes(part, from) ? text.indexOf(part, from) + part.length : Infinity;
  return text.endsWith(last) && text.length - last.length >= from;
}

const WRAPPERS = 'if|elif|then|else|while|until|do|time|timeout|nice|env|sudo|nohup|command|exec|xargs';
/** What may stand before a program's name: a variable, a wrapper with its flags and numbers, or a folder. */
const LEAD = new RegExp(String.raw`^(?:(?:\w+=(?:"[^"]*"|'[^']*'|\S*)|!|${WRAPPERS}|-\S+|\d\S*) |[^ ]*[\\/])`);
const GIT_OPTION = /^git (?:-[Cc] (?:"[^"]*"|'[^']*'|\S+)|--\S+) /;
const MAX_LEADS = 20;

/** A command as it is written, and then without each lead in turn. Git's own options come before its subcommand. */
function formsOf(command: string, depth = 0): string[] {
  const bare = LEAD.test(command) ? command.replace(LEAD, '') : command.replace(GIT_OPTION, 'git ');
  return bare === command || depth === MAX_LEADS ? [command] : [command, ...formsOf(bare, depth + 1)];
}

/** Each command of a line. Quotes are not heeded, since a check had better fire once too often. */
const commandsIn = (line: string): string[] =>
  line.split(/[;&|\n(){}`]/).flatMap((part) => formsOf(part.replace(/\s+/g, ' ').trim()));

export function commandIn(input: unknown): string {
  const command = (input as { command?: unknown } | null | undefined)?.command;
  return typeof command === 'string' ? command : '';
}

export type NameMatcher = (expression: string, name: string) => boolean;

const matchesNatively: NameMatcher = (expression, name) => new RegExp(expression).test(name);

/** Whether a call triggers a hook with this pattern. `linearMatcher` is used for a pattern that may backtrack. */
export function matchesCall(pattern: string, tool: string, input?: unknown, linearMatcher?: NameMatcher): boolean {
  if (cannotBeBounded(pattern)) {
    throw new Error(`The tool pattern ${pattern} could take too long to match. Simplify it, and export again.`);
  }
  const names = [tool, OTHER_NAMES.get(tool) ?? tool];
  const expression = toolExpression(pattern.replace(COMMAND_RULE, ''));
  const matches = linearMatcher && mayBacktrack(pattern) ? linearMatcher : matchesNatively;
  if (expression && names.some((name) => matches(expression, name))) return true;
  return [...pattern.matchAll(COMMAND_RULE)].some(
    ([, shell = '', rule = '']) =>
      names.includes(shell) && commandsIn(commandIn(input)).some((command) => commandFits(rule, command)),
  );
}

/** A Claude Code matcher that lets at least the pattern's calls through, and that is quick to match. */
export function matcherOf(pattern: string): string {
  const expression = toolExpression(pattern);
  if (!expression || mayBacktrack(pattern)) return '.*';
  const others = [...OTHER_NAMES].filter(([, written]) => new RegExp(expression).test(written));
  return [expression, ...others.map(([name]) => `^${name}$`)].join('|');
}

/** A permission rule that Runsheet can judge by itself: whole tools, or a shell's commands. Paths and domains are not. */
export function readRule(rule: string): { tool: string; command?: string } | undefined {
  const [, tool, command] = /^([\w*-]+)(?:\((.*)\))?$/s.exec(rule) ?? [];
  if (!tool || (command !== undefined && !SHELLS.includes(tool))) return undefined;
  return { tool: /^mcp__(?:(?!__)[\w-])+$/.test(tool) ? `${tool}__*` : tool.replace(/^Task$/, 'Agent'), command };
}
