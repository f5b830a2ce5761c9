import { stringify } from 'yaml';
import type { FieldReader } from '../../workflow/fields.ts';
import { isRecord } from '../../workflow/values.ts';

/** These become the step's name, its wires, its hooks or a sentence of its prompt. */
const CONVERTED_KEYS = [
  'id',
  'name',
  'description',
  'plugin',
  'hook',
  'hooks',
  'mcp_hooks',
  'when',
  'required',
  'optional',
  'on_failure',
  'break_on_fail',
  'retry_on_fail',
  'max_retries',
  'context_includes',
];
/** These are for the Nexus engine, and tell an agent nothing. */
const ENGINE_KEYS = ['depends_on', 'dependencies', 'pass_context_to', 'timeout', 'on_timeout'];

/** Writes a phase as a prompt. Also returns the fields that are not instructions. */
export function promptOf(id: string, phase: FieldReader): { prompt: string; unused: [string, unknown][] } {
  const entries = Object.entries(phase.raw);
  const when = phase.lines('when').join(', ');
  const context = phase.names('context_includes').join(', ');
  const paragraphs = [
    when && `Do this only if the following is true, and otherwise continue: ${when}`,
    phase.text('description') ?? `Carry out the phase "${phase.text('name') ?? id}".`,
    callsOf(phase),
    context && `Use these results of earlier steps: ${context}.`,
    sectionsOf(entries.filter(([key]) => !CONVERTED_KEYS.includes(key) && !ENGINE_KEYS.includes(key))),
    failureRuleOf(phase),
  ];
  const unused = entries.filter(([key]) => ENGINE_KEYS.includes(key));
  return { prompt: paragraphs.filter(Boolean).join('\n\n'), unused };
}

/** A phase can name one plugin and hook in its own fields, and can list others under `hooks`, each with its settings. */
function callsOf(phase: FieldReader): string {
  const ownCall = subjectOf(phase);
  const sentences = [ownCall && `Use ${ownCall}.`, ...phase.mappings('hooks').map(listedCallOf)];
  return sentences.filter(Boolean).join('\n');
}

/** Such as `"scan" of the plugin guard`. It is empty if the call names neither. */
function subjectOf(call: FieldReader): string {
  const plugin = call.text('plugin');
  const hook = call.text('hook');
  return [hook && `"${hook}"`, plugin && `the plugin ${plugin}`].filter(Boolean).join(' of ');
}

function listedCallOf(call: FieldReader): string {
  const subject = subjectOf(call);
  if (!subject) return '';
  const settings = Object.entries(call.raw)
    .filter(([key]) => !['plugin', 'hook', 'required'].includes(key))
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  const settingsNote = settings.length > 0 ? ` (${settings.join(', ')})` : '';
  const optionalNote = call.flag('required') === false ? ' This is optional.' : '';
  return `Use ${subject}${settingsNote}.${optionalNote}`;
}

function failureRuleOf(phase: FieldReader): string {
  const rules = [retryRuleOf(phase), finalRuleOf(phase)].filter(Boolean);
  return rules.length > 0 ? `If this fails, ${rules.join('. If it still fails, ')}.` : '';
}

function retryRuleOf(phase: FieldReader): string | undefined {
  const limit = phase.text('max_retries');
  const impliesRetry = phase.text('on_failure') === 'retry' || Number(limit) > 0;
  const shouldRetry = phase.flag('retry_on_fail') ?? impliesRetry;
  if (!shouldRetry) return undefined;
  const limitNote = limit ? ` (retries: at most ${limit})` : '';
  return `fix the cause and try again${limitNote}`;
}

/** What to do about a failure that no retry fixes. */
function finalRuleOf(phase: FieldReader): string | undefined {
  const onFailure = phase.text('on_failure');
  const mayFail = phase.flag('optional') || phase.flag('required') === false || onFailure === 'skip';
  const mustStop = phase.flag('break_on_fail') || onFailure === 'abort' || (phase.flag('required') && !mayFail);
  if (mustStop) return 'stop the workflow and say why';
  if (mayFail) return 'say so and continue';
  if (onFailure && onFailure !== 'retry') return `do as the setting "${onFailure}" says`;
  return undefined;
}

/** Writes each entry as a section with its key as the title. Nexus allows free text and lists under any key. */
export function sectionsOf(entries: [string, unknown][]): string {
  return entries
    .filter(([, value]) => value !== null)
    .map(([key, value]) => {
      const title = key.replaceAll('_', ' ').replace(/^./, (first) => first.toUpperCase());
      const body = bodyOf(value).trimEnd();
      return typeof value === 'object' || body.includes('\n') ? `${title}:\n\n${body}` : `${title}: ${body}`;
    })
    .join('\n\n');
}

function bodyOf(value: unknown): string {
  const isTextList = Array.isArray(value) && value.every((item) => typeof item === 'string');
  if (isTextList) return value.map((item) => `- ${item}`).join('\n');
  return Array.isArray(value) || isRecord(value) ? stringify(value, { lineWidth: 0 }) : String(value);
}
