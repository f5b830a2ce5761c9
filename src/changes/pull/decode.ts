// Undoes what `export/markdown/` does to a text when it prints it.

import { parse as parseYaml } from 'yaml';
import { oneLine } from '../../export/markdown/escape.ts';
import { undefuse } from '../../export/markdown/preprocessing.ts';
import type { TextSpan } from '../../export/markdown/print.ts';

const unescaped = (markdown: string): string => markdown.replace(/\\([!-/:-@[-`{-~])/g, '$1');

/** Claude Code also takes a value that is not valid YAML, such as `Use when: asked`. */
function yamlText(value: string): string {
  try {
    const parsed: unknown = parseYaml(`key: ${value}`, { logLevel: 'error' }).key;
    return typeof parsed === 'string' ? parsed : oneLine(value);
  } catch {
    return oneLine(value);
  }
}

/** The text that `lines` stand for, where they are in the place of `span`. */
export function decodeLines(lines: string[], { form, live, margins: [before, after] = [0, 0] }: TextSpan): string {
  const printed = lines.join('\n');
  const armed = (text: string): string => (live ? undefuse(text, live === 'nothing' ? undefined : live) : text);
  switch (form) {
    case 'piece':
    case 'verbatim':
      return printed;
    case 'fence':
      return armed(lines.slice(1, -1).join('\n'));
    case 'quote':
      return unescaped(armed(printed.replace(/^ *> ?/gm, '')));
    case 'yaml':
      return yamlText(printed.slice(before - 1));
    case 'inline': {
      const line = oneLine(printed);
      return unescaped(armed(line.slice(before, line.length - after)));
    }
  }
}
