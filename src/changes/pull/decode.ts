// Undoes what `export/markdown/` does to a text when it prints it.

import { parse as parseYaml } from 'yaml';
import { oneLine } from '../../export/markdown/escape.ts';
import { undefuse } from '../../export/markdown/preprocessing.ts';
import type { TextSpan } from '../../export/markdown/print.ts';

const withoutEscapes = (markdown: string): string => markdown.replace(/\\([!-/:-@[-`{-~])/g, '$1');

/** Claude Code also accepts a value that is not valid YAML, such as `Use when: asked`. */
function yamlText(value: string): string {
  try {
    const parsed: unknown = parseYaml(`key: ${value}`, { logLevel: 'error' }).key;
    return typeof parsed === 'string' ? parsed : oneLine(value);
  } catch {
    return oneLine(value);
  }
}

/** Turns the printed `lines` of a span back into the text of its field. */
export function decodeLines(lines: string[], { form, live, margins: [before, after] = [0, 0] }: TextSpan): string {
  const printed = lines.join('\n');
  /** Removes the escapes that keep Claude Code from acting on the text. */
  function restored(text: string): string {
    if (!live) return text;
    return undefuse(text, live === 'nothing' ? undefined : live);
  }
  switch (form) {
    case 'piece':
    case 'verbatim':
      return printed;
    case 'fence':
      return restored(lines.slice(1, -1).join('\n'));
    case 'quote':
      return withoutEscapes(restored(printed.replace(/^ *> ?/gm, '')));
    case 'yaml':
      // The margin is the key with its colon and a space. The cut is made right after the colon.
      return yamlText(printed.slice(before - 1));
    case 'inline': {
      const line = oneLine(printed);
      return withoutEscapes(restored(line.slice(before, line.length - after)));
    }
  }
}
