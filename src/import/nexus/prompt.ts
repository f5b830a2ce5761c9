import { stringify } from 'yaml';
import type { FieldReader } from '../../workflow/fields.ts';
import { isRecord } from '../../workflow/values.ts';

/** These become the step's name, its wires, its hooks or a sentence of its prompt. */
const READ = [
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
const FOR_THE_ENGINE = ['depends_on', 'dependencies', 'pass_context_to', 'timeout', 'on_timeout'];

/** A phase as instructions, and the fields that are no instruction. */
export function promptOf(id: string, phase: FieldReader): { prompt: string; unused: [string, unknown][] } {
  const entries = Object.entries(phase.raw);
  const when = phase.lines('when').join(', ');
  const context = phase.names('context_includes').join(', ');
  const paragraphs = [
    when && `Do this only when the following holds, and otherwise go on: ${when}`,
    phase.text('description') ?? `Carry out the phase "${phase.text('name') ?? id}".`,
    [phase, ...phase.mappings('hooks')].flatMap((call) => callOf(call, call !== phase)).join('\n'),
    context && `Work from what earlier steps gave: ${context}.`,
    sectionsOf(entries.filter(([key]) => !READ.includes(key) && !FOR_THE_ENGINE.includes(key))),
    failureRuleOf(phase),
  ];
  const unused = entries.filter(([key]) => FOR_THE_ENGINE.includes(key));
  return { prompt: paragraphs.filter(Boolean).join('\n\n'), unused };
}

/** The first dialect names one plugin and hook on the phase itself; the second lists them, each with its settings. */
function callOf(call: FieldReader, isListed: boolean): string[] {
  const [plugin, hook] = [call.text('plugin'), call.text('hook')];
  if (!plugin && !hook) return [];
  const subject = [hook && `"${hook}"`, plugin && `the plugin ${plugin}`].filter(Boolean).join(' of ');
  const settings = Object.entries(isListed ? call.raw : {})
    .filter(([key]) => !['plugin', 'hook', 'required'].includes(key))
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  const optional = isListed && call.flag('required') === false ? ' This is optional.' : '';
  return [`Use ${subject}${settings.length > 0 ? ` (${settings.join(', ')})` : ''}.${optional}`];
}

function failureRuleOf(phase: FieldReader): string {
  const onFailure = phase.text('on_failure');
  const limit = phase.text('max_retries');
  const retries = phase.flag('retry_on_fail') ?? (onFailure === 'retry' || Number(limit) > 0);
  const retry = retries && `mend the cause and try again${limit ? ` (retries: at most ${limit})` : ''}`;
  const mayFail = phase.flag('optional') || phase.flag('required') === false || onFailure === 'skip';
  const mustStop = phase.flag('break_on_fail') || onFailure === 'abort' || (phase.flag('required') && !mayFail);
  const other = onFailure && onFailure !== 'retry' && `do as the setting "${onFailure}" says`;
  const outcome = mustStop ? 'stop the workflow and say why' : mayFail ? 'say so and go on' : other;
  const rules = [retry, outcome].filter(Boolean);
  return rules.length > 0 ? `If this fails, ${rules.join('. If it still fails, ')}.` : '';
}

/** Free text and lists, which Nexus keeps under any key, each below its key as a title. */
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
