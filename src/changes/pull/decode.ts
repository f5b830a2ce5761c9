// Undoes what `export/markdown/` does to a text when it prints it.

import { parse as parseYaml } from 'yaml';
import { oneLine } from '../../export/markdown/escape.ts';
import { unescapeForClaudeCode } from '../../export/markdown/preprocessing.ts';
import type { TextSpan } from '../../export/markdown/print.ts';

const withoutMarkdownEscapes = (markdown: string): string => markdown.replace(/\\([!-/:-@[-`{-~])/g, '$1');

/** Reads a YAML value. An invalid one, such as `Use when: asked`, is taken as text, as Claude Code accepts it. */
function yamlText(value: string): string {
  try {
    const parsed: unknown = parseYaml(`key: ${value}`, { logLevel: 'error' }).key;
    return typeof parsed === 'string' ? parsed : oneLine(value);
  } catch {
    return oneLine(value);
  }
}

/** Removes the escapes that keep Claude Code from acting on a text. */
function withoutClaudeEscapes(text: string, { escaping = 'nothing' }: TextSpan): string {
  return unescapeForClaudeCode(text, escaping);
}

/** Turns the printed `lines` of a span back into the text of its field. */
export function decodeLines(lines: string[], span: TextSpan): string {
  const printed = lines.join('\n');
  const [prefixLength, suffixLength] = span.margins ?? [0, 0];
  switch (span.form) {
    case 'piece':
    case 'verbatim':
      return printed;
    case 'fence': {
      const betweenMarks = lines.slice(1, -1).join('\n');
      return withoutClaudeEscapes(betweenMarks, span);
    }
    case 'quote': {
      const unquoted = printed.replace(/^ *> ?/gm, '');
      return withoutMarkdownEscapes(withoutClaudeEscapes(unquoted, span));
    }
    case 'yaml':
      // The prefix is the key with its colon and a space. The cut is made right after the colon.
      return yamlText(printed.slice(prefixLength - 1));
    case 'inline': {
      const line = oneLine(printed);
      const text = line.slice(prefixLength, line.length - suffixLength);
      return withoutMarkdownEscapes(withoutClaudeEscapes(text, span));
    }
  }
}
