import type { Dialect } from './locations.ts';

/** `env` is an environment variable, `input` a prompted value, `editor` one such as `workspaceFolder`. */
export interface ConfigVariable {
  kind: 'env' | 'input' | 'editor';
  name: string;
  fallback?: string;
  /** As it is written in the file. */
  written: string;
}

const EDITOR_NAMES = /^(workspace(Folder|Root)(Basename|:.+)?|userHome|pathSeparator|cwd|\/)$/;

/** Captures the name in `${NAME}`, `$NAME` or `%NAME%`. */
const VARIABLE = /\$\{([^{}]+)\}|\$([A-Za-z_]\w*)|%([A-Za-z_]\w*)%/g;

/** Replaces each variable that the client's own syntax knows. A replacement is not expanded again. */
export function replaceVariables(
  text: string,
  dialect: Dialect,
  replace: (variable: ConfigVariable) => string,
  platform: NodeJS.Platform = process.platform,
): string {
  const hasNoVariables = dialect === 'desktop' || dialect === 'codex';
  if (hasNoVariables) return text;
  // Only Gemini CLI reads the forms without braces.
  const readsDollarName = dialect === 'gemini';
  const readsPercentName = dialect === 'gemini' && platform === 'win32';
  return text.replace(VARIABLE, (written, inBraces, afterDollar, inPercents) => {
    if (afterDollar && !readsDollarName) return written;
    if (inPercents && !readsPercentName) return written;
    const variable = parseVariable(inBraces ?? afterDollar ?? inPercents, dialect);
    return variable ? replace({ ...variable, written }) : written;
  });
}

/** The variables in a text that the client's own syntax knows. */
export function variablesInText(text: string, dialect: Dialect): ConfigVariable[] {
  const variables: ConfigVariable[] = [];
  replaceVariables(text, dialect, (variable) => {
    variables.push(variable);
    return variable.written;
  });
  return variables;
}

type ParsedVariable = Omit<ConfigVariable, 'written'>;

/** Reads the text between a variable's braces. Returns undefined if this client does not treat it as a variable. */
function parseVariable(body: string, dialect: Dialect): ParsedVariable | undefined {
  switch (dialect) {
    case 'vscode':
    case 'vscodeSettings':
    case 'cursor':
      // An editor leaves `${NAME}` for the server's own shell.
      return parseEditorForm(body);
    case 'shared':
      // Several clients read `.mcp.json`, so it may have the editors' forms too.
      return parseEditorForm(body) ?? parseShellForm(body);
    case 'claude':
      return parsePluginOption(body) ?? parseShellForm(body);
    default:
      return parseShellForm(body);
  }
}

/** Reads a form such as `env:NAME`, `input:id` or `workspaceFolder`. */
function parseEditorForm(body: string): ParsedVariable | undefined {
  // In `env:-x`, the `:-` begins the fallback of a variable named `env`, so that form is not matched here.
  const [, kind, name = ''] = /^(env|input):(?!-)(.+)$/.exec(body) ?? [];
  if (kind === 'env' || kind === 'input') return { kind, name };
  const isEditorValue = EDITOR_NAMES.test(body) || /^(config|command):(?!-)/.test(body);
  return isEditorValue ? { kind: 'editor', name: body } : undefined;
}

/** `user_config.NAME` is an option of a Claude Code plugin. One that is still unfilled must be asked for. */
function parsePluginOption(body: string): ParsedVariable | undefined {
  return body.startsWith('user_config.') ? { kind: 'input', name: body } : undefined;
}

/** Reads `NAME` or `NAME:-fallback`. */
function parseShellForm(body: string): ParsedVariable | undefined {
  const [, name, fallback] = /^([A-Za-z_]\w*)(?::-(.*))?$/s.exec(body) ?? [];
  return name ? { kind: 'env', name, fallback } : undefined;
}
