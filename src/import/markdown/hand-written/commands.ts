import type { Attachment, WorkflowInput } from '../../../workflow/document.ts';
import { toName } from '../../../workflow/names.ts';
import { asLiteral, replaceVariables } from '../../../workflow/variables.ts';
import type { Fields } from '../../report.ts';

/** Both forms of what Claude Code runs as it loads a skill. It does so inside a fence too. */
const COMMAND = /```!\s?((?:(?!```)[\s\S])+)```|(?<=^|\s)!`([^`\n]+)`/g;
/** What Claude Code fills in, or a quoted `awk` program, whose `$1` is its own. */
const SUBSTITUTION = /'\{[^']*'|\$\{CLAUDE_SKILL_DIR\}(?:\/([\w./-]+))?|\$ARGUMENTS\[(\d+)\]|\$(\d)\b|\$ARGUMENTS\b/g;

/** The author's braces are not our variables. */
function withLiteralBraces(text: string): string {
  const marked = text.replace(/\{\{(?=literal:)|(?<!\$)\{\{(?= {0,4}(?:inputs|steps)\.)/g, asLiteral);
  return replaceVariables(marked, ({ raw }) => asLiteral(raw));
}

interface Surroundings {
  claim(name: string): string;
  attachments: Attachment[];
  folder: string;
}

/** Takes the `!` commands out of texts. Each becomes a command step, whose result stands where the command stood. */
export class Commands {
  readonly steps = new Map<string, { name: string; data: Fields }>();
  readonly inputs = new Map<string, WorkflowInput>();

  constructor(private readonly around: Surroundings) {}

  takeFrom(text: string): string {
    let [result, from] = ['', 0];
    for (const { 0: whole, 1: fenced, 2: inline, index } of text.matchAll(COMMAND)) {
      result += `${withLiteralBraces(text.slice(from, index))}{{steps.${this.#nameOf((fenced ?? inline ?? '').trim())}}}`;
      from = index + whole.length;
    }
    return result + withLiteralBraces(text.slice(from));
  }

  #nameOf(command: string): string {
    const words = command.match(/[A-Za-z][\w-]{0,20}/g)?.slice(0, 2) ?? [];
    const step = this.steps.get(command) ?? {
      name: this.around.claim(toName(words.join('-').toLowerCase(), 'command')),
      data: this.#dataOf(command),
    };
    this.steps.set(command, step);
    return step.name;
  }

  /** A command step is run to the letter, so values reach it through its environment. */
  #dataOf(written: string): Fields {
    const env: Record<string, string> = {};
    const pass = (name: string, value: string): string => {
      env[name] = value;
      return `\${${name}}`;
    };
    const command = written.replace(SUBSTITUTION, (whole, path?: string, index?: string, digit?: string) => {
      if (whole.startsWith("'")) return whole;
      if (whole.startsWith('${')) {
        const file = this.around.attachments.find(({ as }) => as === path);
        if (file) return pass(`FILE_${file.name.replace(/\W/g, '_').toUpperCase()}`, `{{files.${file.name}}}`);
        pass('CLAUDE_SKILL_DIR', this.around.folder || '.');
        return whole;
      }
      const place = index ?? digit;
      if (place !== undefined) {
        return pass(`ARGUMENT_${place}`, this.#input(`argument-${place}`, `Word ${Number(place) + 1} of the request`));
      }
      pass('ARGUMENTS', this.#input('arguments', 'The whole request, word for word'));
      return whole;
    });
    return { command, ...(Object.keys(env).length > 0 && { env }) };
  }

  #input(name: string, description: string): string {
    this.inputs.set(name, { name, description });
    return `{{inputs.${name}?}}`;
  }
}
