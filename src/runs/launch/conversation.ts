// What the agent and the user have said and done, as the user is shown it.
import { mapTexts } from '../../secrets/json.ts';
import { revealHidden } from '../../workflow/mcp/server-text.ts';
import { excerpt, type JsonObject, listOf, recordOf } from '../../workflow/values.ts';
import type { RunRedactor } from '../redact.ts';
import type { AgentPrompt, StreamEvent } from './launcher.ts';
import type { EntryContent, LaunchEntry, LaunchPrompt, PromptAnswer, Question } from './types.ts';

const MAX_ENTRIES = 2000;
const MAX_TEXT = 50_000;
const MAX_SUMMARY = 200;
const SHOWN_FIELDS = new Set<unknown>(['text', 'summary', 'input']);

/** The first of these fields that a call has says best what the call does. */
const MAIN_FIELDS = ['command', 'file_path', 'notebook_path', 'pattern', 'url', 'query', 'skill', 'description'];

/** The part of a tool call's input that sums it up: its questions to the user, or else its main field, or else all. */
function mainTextOf(input: JsonObject): string {
  const questions = listOf(input.questions).map((asked) => recordOf(asked).question);
  if (questions.length > 0) return questions.join(' ');
  const main = MAIN_FIELDS.map((field) => input[field]).find((value) => typeof value === 'string');
  return main ?? JSON.stringify(input);
}

/** Only `summary` is shortened. `input` is neither cut nor masked, because the user must see all that they allow. */
export function shownPrompt({ id, tool, input, questions }: AgentPrompt): LaunchPrompt {
  if (questions) return { id, type: 'questions', questions };
  const summary = revealHidden(excerpt(mainTextOf(input), MAX_SUMMARY));
  return { id, type: 'permission', tool, summary, input: revealHidden(JSON.stringify(input, null, 2)) };
}

export class Conversation {
  readonly #redact: RunRedactor;
  readonly #entries: LaunchEntry[] = [];
  #count = 0;

  constructor(redact: RunRedactor) {
    this.#redact = redact;
  }

  entriesAfter(after: number): LaunchEntry[] {
    return this.#entries.filter(({ number }) => number > after);
  }

  /** The agent's latest words, apart from those of its sub-agents. */
  lastWords(): string | undefined {
    const entry = this.#entries.findLast((one) => one.type === 'text' && !one.inSubAgent);
    return entry?.type === 'text' ? entry.text : undefined;
  }

  /** Names a call that the agent has made, such as `Bash: git push`. */
  describeCall(callId: string): string {
    const entry = this.#entries.findLast((one) => one.type === 'call' && one.callId === callId);
    return entry?.type === 'call' ? `${entry.tool}: ${entry.summary}` : 'a tool';
  }

  describePrompt({ tool, input }: AgentPrompt): string {
    return `${tool}: ${this.#summaryOf(input)}`;
  }

  describeQuestion({ question }: Question): string {
    return this.#redact.text(question);
  }

  /** Masks the secrets that have become known since the entries were added. */
  maskEarlierEntries(): void {
    const mask = this.#redact.takeNewMask();
    if (!mask) return;
    for (const [index, entry] of this.#entries.entries()) {
      this.#entries[index] = mapTexts(entry, (text, { field }) => (SHOWN_FIELDS.has(field) ? mask(text) : text));
    }
  }

  addNotice(text: string, { isError }: { isError?: boolean } = {}): void {
    this.#add({ type: 'notice', text: this.#redact.text(text), isError });
  }

  addReply(text: string): void {
    this.#add({ type: 'user', text: this.#redact.text(text) });
  }

  addAnswer(prompt: AgentPrompt, answer: PromptAnswer): void {
    const { questions = [] } = prompt;
    if (answer.type === 'answers') {
      const lines = questions.map(({ question }, index) => `${question} ${answer.answers[index]?.join(', ')}`);
      this.addReply(lines.join('\n'));
    } else if (answer.type === 'allow') {
      this.addReply(`Allowed ${this.describePrompt(prompt)}`);
    } else {
      const refusal = prompt.questions ? 'Did not answer.' : `Refused ${this.describePrompt(prompt)}`;
      this.addReply([refusal, answer.message].filter(Boolean).join('\n'));
    }
  }

  /** Adds the event, if it is one that the user is shown. */
  addEvent(event: StreamEvent): void {
    switch (event.type) {
      case 'text': {
        // The redactor keeps `all` of the text, because its own limit is much lower than `MAX_TEXT`.
        const masked = this.#redact.text(event.text, 'all');
        this.#add({ ...event, text: masked.slice(0, MAX_TEXT) });
        break;
      }
      case 'call':
        this.#addCall(event);
        break;
      case 'result':
        this.#add({ ...event, text: this.#redact.text(event.text) });
        break;
      case 'refused':
        this.addNotice(`The agent's settings do not allow ${this.describeCall(event.callId)}`, { isError: true });
        break;
      case 'notice':
        this.addNotice(event.text);
        break;
    }
  }

  #addCall(call: Extract<StreamEvent, { type: 'call' }>): void {
    // The call's input is searched for secrets here. Searching the run's values would miss one in the last report,
    // because those values are deleted when the run completes.
    this.#redact.learn({ call: call.input });
    const input = JSON.stringify(this.#redact.value(call.input), null, 2);
    const summary = this.#summaryOf(call.input);
    const entry = { ...call, summary, input };
    const isReport = summary.startsWith('runsheet step ');
    this.#add(isReport ? { ...entry, isReport } : entry);
  }

  #summaryOf(input: JsonObject): string {
    return excerpt(this.#redact.text(mainTextOf(input)), MAX_SUMMARY);
  }

  #add(content: EntryContent): void {
    this.#count++;
    this.#entries.push({ number: this.#count, ...content });
    if (this.#entries.length > MAX_ENTRIES) this.#entries.shift();
  }
}
