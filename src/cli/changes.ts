import type { Change } from '../changes/compare.ts';
import type { Words } from '../changes/details.ts';
import type { Workflow } from '../workflow/document.ts';

/** A line break in a text must not pass for a line of the report. */
const oneLine = (text: string): string => text.replace(/\r?\n/g, '↵');

function marked(words: Words[]): string {
  return words.map(({ text, change }) => (change === 'added' ? `{+${text}+}` : change ? `[-${text}-]` : text)).join('');
}

export function linesOfChange(
  { change, subject, name, sensitive, details, flowId }: Change,
  { subAgentFlows }: Workflow,
): string {
  const flow = subject === 'step' && subAgentFlows?.find(({ id }) => id === flowId);
  const head = `${sensitive ? '! ' : '  '}${change} ${subject}${subject === 'settings' ? '' : ` ${name}`}${flow ? ` in ${flow.name}` : ''}`;
  const body = details.map(
    ({ field, words }) =>
      `      ${field}: ${change === 'added' ? words.map(({ text }) => text).join('') : marked(words)}`,
  );
  return [head, ...body].map(oneLine).join('\n');
}
