import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';
import type { Shape } from '../../../workflow/mcp/arguments/shapes.ts';

export const FORMAT_EXAMPLES: Record<string, string> = {
  uri: 'https://example.com',
  url: 'https://example.com',
  email: 'name@example.com',
  date: '2026-01-31',
  time: '09:30:00Z',
  'date-time': '2026-01-31T09:30:00Z',
  duration: 'PT15M',
  uuid: '123e4567-e89b-42d3-a456-426614174000',
};

const ajv = addFormats(new Ajv({ strict: false, meta: false, validateSchema: false, logger: false }));

/** Whether the text fits a JSON Schema format, such as `email`. Any text fits a format that Ajv does not know. */
function hasFormat(format: string, text: string): boolean {
  if (!Object.hasOwn(ajv.formats, format)) return true;
  if (!ajv.getSchema(format)) ajv.addSchema({ format }, format);
  return ajv.validate(format, text);
}

/**
 * Warns about text that is probably a mistake. It does not block, since servers often accept more than they declare.
 */
export function textAdvice({ kind, schema: { format } }: Shape, text: string): string | undefined {
  if (kind !== 'text') return undefined;
  const isOneLineWithBreak = /^[^\n]+\n$/.test(text);
  if (isOneLineWithBreak) return 'It ends in a line break, which is sent too.';
  // The format cannot be checked before the variables are filled in.
  const hasVariable = text.includes('{{');
  if (hasVariable) return undefined;
  if (typeof format !== 'string' || hasFormat(format, text)) return undefined;
  const example = FORMAT_EXAMPLES[format];
  return `The tool asks for the format ${format}${example ? `, like ${example}` : ''}. This is sent as it is.`;
}
