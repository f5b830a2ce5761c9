import { parseAllDocuments, visit, type YAMLError } from 'yaml';
import { messageOf } from '../workflow/errors.ts';
import { MAX_NESTING } from '../workflow/limits.ts';
import { nestsDeeper } from '../workflow/values.ts';
import { decode } from './decode.ts';
import { blanked, refuseMergeMarkers } from './parse.ts';
import { placeOf, refusal, TOO_DEEP } from './refusal.ts';
import { createReport } from './report.ts';

// YAML parses some fifty times slower than JSON.
const MAX_YAML_CHARACTERS = 2 ** 20;

const ADVICE: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  DUPLICATE_KEY: 'Remove one of the two.',
  BLOCK_AS_IMPLICIT_KEY: 'Put text that holds ": " in quotes, and check the indentation.',
};

/** A manifest or a policy file, in any encoding that a workflow may have. */
export function readYaml(source: Uint8Array | string): unknown {
  return parseYaml(decode(source, createReport().logFor(false)));
}

/** The one document of a YAML text, as plain JSON data. A text with none gives `null`. */
export function parseYaml(source: string): unknown {
  if (source.length > MAX_YAML_CHARACTERS) throw refusal('The file is over the limit of 1 MB for YAML. Split it.');
  refuseMergeMarkers(source);
  const text = withoutWrapping(source.replace(/\r\n?/g, '\n'));
  const documents = parseAllDocuments(text, { merge: true, prettyErrors: false, logLevel: 'error' });
  const values = documents.map((document) => {
    const [fault] = document.errors;
    if (fault) throw refusal(describe(fault, text));
    visit(document, {
      // Policy 12.10 is not policy 12.1, and version 1.0 is not version 1.
      Scalar(_, node) {
        if (typeof node.value === 'number' && String(node.value) !== node.source) node.value = node.source;
      },
    });
    try {
      return document.toJS();
    } catch (error) {
      throw refusal(`The YAML is broken: ${messageOf(error)}. Quote text that starts with *, or write the value out.`);
    }
  });
  const [value = null, ...others] = values.filter((each) => each !== null);
  if (others.length > 0) throw refusal(`The file holds ${others.length + 1} YAML documents. Give each its own file.`);
  if (nestsDeeper(value, MAX_NESTING)) throw refusal(`${TOO_DEEP}. Flatten it.`);
  return JSON.parse(JSON.stringify(value));
}

/** Blanks what is not YAML, so that errors keep their place: a markdown fence, and the comment that Nexus puts first. */
function withoutWrapping(text: string): string {
  return text
    .replace(/^(\s*```\w*\n)(.*\n)```\s*$/s, (_, fence: string, body: string) => blanked(fence) + body)
    .replace(/^(?:[ \t]*(?:#.*|---)?\n)*[ \t]*\/\*[\s\S]*?\*\//, blanked)
    .replace(/^[ \u00A0]+/gm, blanked)
    .replace(/^[ \t]+$/gm, '');
}

function describe({ code, message, pos: [offset] }: YAMLError, text: string): string {
  if (code === 'RESOURCE_EXHAUSTION') return `${TOO_DEEP}. Flatten it.`;
  return `The YAML is broken at ${placeOf(text, offset)}: ${message}. ${ADVICE[code] ?? 'Correct it there.'}`;
}
