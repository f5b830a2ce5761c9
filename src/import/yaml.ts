import { Composer, type CST, type Document, isScalar, Lexer, Parser, visit, type YAMLError, type YAMLMap } from 'yaml';
import { messageOf, type UserError } from '../workflow/errors.ts';
import { MAX_NESTING } from '../workflow/limits.ts';
import { nestsDeeper } from '../workflow/values.ts';
import { textOf } from './decode.ts';
import { blanked, refuseMergeMarkers } from './json.ts';
import { placeOf, refusal, TOO_DEEP } from './refusal.ts';
import { quoted } from './report.ts';

// YAML is far slower to parse than JSON, and each alias is a search.
const MAX_MEGABYTES = 1;
const MAX_ALIASES = 1000;

const ADVICE: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  BLOCK_AS_IMPLICIT_KEY: 'Put text that holds ": " in quotes, and check the indentation.',
};

/** Reads a manifest or a policy file. */
export function readYaml(source: Uint8Array | string): unknown {
  return parseYaml(textOf(source));
}

/** Parses a YAML text with one document into plain JSON data. Returns `null` if it has no document. */
export function parseYaml(source: string, megabytes = MAX_MEGABYTES): unknown {
  if (source.length > megabytes * 2 ** 20) {
    throw refusal(`The file is over the limit of ${megabytes} MB for YAML. Split it.`);
  }
  refuseMergeMarkers(source);
  const text = withNonYamlBlanked(source.replace(/\r\n?/g, '\n'));
  // The library's own check for repeated keys takes quadratic time.
  const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: 'error' });
  const values = Array.from(composer.compose(tokensOf(text)), (document) => valueIn(document, text));
  // An empty document, such as the one after a closing `---`, has the value null and does not count.
  const [value = null, ...others] = values.filter((each) => each !== null);
  if (others.length > 0) throw refusal(`The file holds ${others.length + 1} YAML documents. Give each its own file.`);
  if (nestsDeeper(value, MAX_NESTING)) throw refusal(`${TOO_DEEP}. Flatten it.`);
  // Aliases make several places share one object. The copy gives each its own, and leaves only JSON's types.
  return JSON.parse(JSON.stringify(value));
}

/** Stops at the limit of nesting, without reading the rest. */
function* tokensOf(text: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // The limit allows for two more entries, because the stack also holds the document and the current scalar.
    if (parser.stack.length > MAX_NESTING + 2) throw refusal(`${TOO_DEEP}. Flatten it.`);
  }
  yield* parser.end();
}

function brokenAt(text: string, offset: number, fault: string, advice = 'Correct it there.'): UserError {
  return refusal(`The YAML is broken at ${placeOf(text, offset)}: ${fault}. ${advice}`);
}

function assertUniqueKeys({ items }: YAMLMap, text: string): void {
  const seen = new Set<unknown>();
  for (const key of items.map((pair) => pair.key).filter(isScalar)) {
    const offset = key.range?.[0] ?? 0;
    if (seen.has(key.value)) throw brokenAt(text, offset, `${quoted(key.value)} is set twice`, 'Remove one.');
    seen.add(key.value);
  }
}

/** Returns a document's value. Throws on a syntax error, a repeated key or too many aliases. */
function valueIn(document: Document, text: string): unknown {
  const [syntaxError] = document.errors;
  if (syntaxError) throw brokenAt(text, syntaxError.pos[0], syntaxError.message, ADVICE[syntaxError.code]);
  let aliases = 0;
  visit(document, {
    Map(_, map) {
      assertUniqueKeys(map, text);
    },
    // A number that would print differently stays as text: policy 12.10 is not policy 12.1, nor version 1.0 version 1.
    Scalar(_, node) {
      if (typeof node.value === 'number' && String(node.value) !== node.source) node.value = node.source;
    },
    Alias() {
      if (++aliases > MAX_ALIASES) throw refusal('The file is over the limit of 1,000 aliases. Write the values out.');
    },
  });
  try {
    return document.toJS();
  } catch (error) {
    throw refusal(`The YAML is broken: ${messageOf(error)}. Quote text that starts with *, or write the value out.`);
  }
}

const WHOLLY_FENCED = /^(\s*```\w*\n)(.*\n)```\s*$/s;
const LEADING_BLOCK_COMMENT = /^(?:[ \t]*(?:#.*|---)?\n)*[ \t]*\/\*[\s\S]*?\*\//;
const NO_BREAK_INDENT = /^ *\u00A0[ \u00A0]*/gm;
const NO_BREAK_AFTER_KEY_OR_DASH = /^( *(?:-|(?:- )?[\w-]+:))\u00A0/gm;
const BLANK_LINE = /^[ \t]+$/gm;

/**
 * Replaces what is not YAML with spaces, so that errors keep their place: a markdown fence, the comment that Nexus puts
 * first, and the no-break spaces of text that was copied from a web page. Lines of only spaces or tabs are then emptied.
 */
function withNonYamlBlanked(text: string): string {
  return text
    .replace(WHOLLY_FENCED, (_, fence: string, body: string) => blanked(fence) + body)
    .replace(LEADING_BLOCK_COMMENT, blanked)
    .replace(NO_BREAK_INDENT, blanked)
    .replace(NO_BREAK_AFTER_KEY_OR_DASH, '$1 ')
    .replace(BLANK_LINE, '');
}
