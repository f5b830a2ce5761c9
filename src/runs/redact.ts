import type { Redactor } from '../engine/run.ts';
import { readsAsSetting } from '../mcp/harmless.ts';
import { isSecretName, masker, secretsInText, secretsInValues } from '../mcp/secrets.ts';
import { secretMasker } from '../mcp/vault.ts';
import { mapStrings } from '../workflow/values.ts';

const MAX_TEXT = 2000;

function cut(text: string, fullLength: number): string {
  if (text.length <= MAX_TEXT) return text;
  const kept = text.slice(0, MAX_TEXT).replace(/[\ud800-\udbff]$/, '');
  return `${kept}… (cut from ${fullLength.toLocaleString('en')} characters)`;
}

/** For `JSON.stringify`: masks a value that its key marks as a secret. */
function byName(key: string, item: unknown): unknown {
  if (typeof item !== 'string' || item.length > MAX_TEXT || !isSecretName(key)) return item;
  // A tool's plain `key` is far more often such as Enter or PROJ-12.
  if (key === 'key' && readsAsSetting(item)) return item;
  return masker(secretsInValues({ [key]: item }).filter(({ certain }) => certain))(item);
}

/** Masks what history would, but cuts nothing, since a rehearsal goes on from this value. */
export function maskedSample(root: string, sample: unknown): unknown {
  const known = mapStrings(JSON.parse(JSON.stringify(sample ?? null, byName)), secretMasker(root));
  return mapStrings(known, (text) => masker(secretsInText(text))(text));
}

export function redactorFor(root: string): Redactor {
  let maskKnown: ((text: string) => string) | undefined;

  /** Cut only after masking, so that no half of a secret is left. */
  function text(full: string, keep?: 'end'): string {
    maskKnown ??= secretMasker(root);
    if (keep === 'end' && full.length > MAX_TEXT) {
      const end = maskKnown(full).slice(-2 * MAX_TEXT);
      return `…${masker(secretsInText(end))(end)
        .slice(-MAX_TEXT)
        .replace(/^[\udc00-\udfff]/, '')}`;
    }
    const start = maskKnown(full).slice(0, 2 * MAX_TEXT);
    return cut(masker(secretsInText(start))(start), full.length);
  }

  function value(full: unknown): unknown {
    const masked = mapStrings(JSON.parse(JSON.stringify(full ?? null, byName)), (item) => text(item));
    const json = JSON.stringify(masked);
    return json.length > 2 * MAX_TEXT ? cut(json, json.length) : masked;
  }

  return { text, value };
}
