import { loaded } from '../engine/deferred.ts';
import type { RunPlan } from '../engine/plan.ts';
import type { Redactor } from '../engine/run.ts';
import { parseIfJson } from '../engine/variables.ts';
import { configuredSecrets } from '../mcp/vault.ts';
import { findSecrets, isDistinctive } from '../secrets/find.ts';
import { looksLikeSetting } from '../secrets/harmless.ts';
import { findSecretsInJson, mapTexts } from '../secrets/json.ts';
import { MASK, masker, type Secret, secretsInText, secretsInValues } from '../secrets/mask.ts';
import { isSecretName, PASSWORD_NAME } from '../secrets/names.ts';
import { type SecretSource, secretSourcesOf, textsOfSource, withItems } from './secret-sources.ts';

export const MAX_TEXT = 2000;
const MAX_SEARCHED = 200_000;

/** A run's exact values, by the names under which it stores them. */
type Values = Record<string, unknown>;

export interface RunRedactor extends Required<Redactor> {
  /** Returns a function that masks the secrets that were learned since the last call, or undefined if there are none. */
  takeNewMask(): ((text: string) => string) | undefined;
}

/** Keeps the start of a long text, and says how long it was. Half of a surrogate pair at the cut is dropped. */
function cut(text: string, fullLength: number): string {
  if (text.length <= MAX_TEXT) return text;
  const kept = text.slice(0, MAX_TEXT).replace(/[\ud800-\udbff]$/, '');
  return `${kept}… (cut from ${fullLength.toLocaleString('en')} characters)`;
}

/**
 * Returns the secrets in `value` if its `name`, such as `db_password`, marks it as a secret. A very long value is not
 * taken for one.
 */
function namedSecrets(name: string | undefined, value: string): Secret[] {
  if (!name || value.length > 10 * MAX_TEXT || !isSecretName(name)) return [];
  // An argument named just `key` usually holds no secret, but a value such as Enter or PROJ-12.
  if (name === 'key' && looksLikeSetting(value)) return [];
  const secrets = withItems(value).flatMap((text) => secretsInValues({ [name]: text }));
  return secrets.filter(({ certain }) => certain);
}

/**
 * Masks what looks like a secret. That includes all that `findSecrets` finds, because a run can be saved as a scenario,
 * and a scenario with such a text would be refused.
 */
function maskByShape(text: string): string {
  const refused = findSecrets(text).map(({ value }) => ({ value, certain: true }));
  return masker([...secretsInText(text), ...refused])(text);
}

/** Masks a value's texts, numbers and keys with `mask`. A field whose name marks it as a secret is masked first. */
function maskJson(full: unknown, mask: (text: string) => string): unknown {
  // A tool may take a secret such as a PIN as a number.
  const maskNumber = (_key: string, value: unknown): unknown =>
    typeof value === 'number' && mask(String(value)) === MASK ? MASK : value;
  const plain: unknown = JSON.parse(JSON.stringify(full ?? null, maskNumber));
  return mapTexts(plain, (text, { field }) => {
    const maskByFieldName = masker(namedSecrets(field, text));
    return mask(maskByFieldName(text));
  });
}

/** Whether a value is, or lists, a text that is more than one ASCII word. */
const holdsProse = (value: unknown): boolean =>
  [value].flat().some((item) => typeof item === 'string' && /[^!-~]/.test(item));

/**
 * Returns the run's latest values, each in an object of its own, until they exceed `MAX_SEARCHED` characters. Every
 * report searches them for secrets again, and searching all values would slow down a long run.
 */
function latestOf(values: Values): Values[] {
  const latest: Values[] = [];
  let size = 0;
  for (const [path, stored] of Object.entries(values).reverse()) {
    if (size > MAX_SEARCHED) break;
    const value = loaded(stored);
    size += JSON.stringify(value ?? null).length;
    // A step is named after what it does, so a sentence from `reset_password` must not be judged by that name.
    const isSummary = !path.startsWith('inputs.') && holdsProse(value);
    latest.push({ [isSummary ? 'summary' : path]: value });
  }
  return latest;
}

/** The values of password fields that contain spaces. `findSecretsInJson` misses those in a text that holds JSON. */
function passphrasesIn(value: unknown): string[] {
  const found: string[] = [];
  mapTexts(parseIfJson(value), (text, { field = '' }) => {
    if (PASSWORD_NAME.test(field) && text.includes(' ')) found.push(text);
    return text;
  });
  return found;
}

/** The secrets among a run's values: inputs whose names say so, and what earlier results have given away. */
function secretsOfRun(values: Values): Secret[] {
  const ofInputs = Object.entries(values).flatMap(([path, value]) => {
    const isScalar = typeof value === 'string' || typeof value === 'number';
    return path.startsWith('inputs.') && isScalar ? namedSecrets(path.slice('inputs.'.length), String(value)) : [];
  });
  const latest = latestOf(values);
  const revealed = [
    ...findSecretsInJson(latest).map(({ value }) => value),
    ...latest.flatMap(Object.values).flatMap(passphrasesIn),
  ];
  return [...ofInputs, ...revealed.filter(isDistinctive).map((value) => ({ value, certain: true }))];
}

/** Masks the same secrets as history does, but cuts nothing, since a rehearsal continues with this value. */
export function maskedSample(root: string, sample: unknown): unknown {
  const maskKnown = masker([...configuredSecrets(root), ...secretsOfRun({ sample })]);
  return maskJson(sample, (text) => maskByShape(maskKnown(text)));
}

/**
 * Makes the functions that mask a run's secrets before anything is recorded. They know the secrets in the project's
 * config and in `stored`, the run's values so far. The plan shows which values the run passes on as secrets.
 */
export function redactorFor(root: string, stored: Values = {}, plan?: RunPlan): RunRedactor {
  const searched = new Map(Object.entries(stored));
  let sources: SecretSource[] | undefined;
  let known: Secret[] | undefined;
  let learned: Secret[] = [];
  let maskKnown: ((text: string) => string) | undefined;

  /** The secrets in `part`, which is a subset of the run's `values`. */
  function secretsIn(part: Values, values: Values): Secret[] {
    sources ??= plan ? secretSourcesOf(plan) : [];
    const passedOn = sources
      .filter(({ valueName }) => Object.hasOwn(part, valueName))
      .flatMap((source) => textsOfSource(source, values).flatMap((value) => namedSecrets(source.secretName, value)));
    return [...secretsOfRun(part), ...passedOn];
  }

  // Most calls of `runsheet hook` record nothing, so the config is read on first use.
  function knownSoFar(): Secret[] {
    known ??= [...configuredSecrets(root), ...secretsIn(stored, stored)];
    return known;
  }

  /** Searches the values that have changed for more secrets to mask. */
  function learn(values: Values): void {
    // The engine replaces a value and never changes it, so identity tells what is new.
    const changed = Object.entries(values).filter(([name, value]) => value !== searched.get(name));
    if (changed.length === 0) return;
    for (const [name, value] of changed) searched.set(name, value);
    const isNew = ({ value }: Secret): boolean => !knownSoFar().some((secret) => secret.value === value);
    const secrets = secretsIn(Object.fromEntries(changed), values).filter(isNew);
    if (secrets.length === 0) return;
    known = [...knownSoFar(), ...secrets];
    learned = [...learned, ...secrets];
    maskKnown = undefined;
  }

  function takeNewMask(): ((text: string) => string) | undefined {
    if (learned.length === 0) return undefined;
    const mask = masker(learned);
    learned = [];
    return mask;
  }

  /** Masks a text, then keeps its start, its end or all of it. Cutting first could leave half of a secret. */
  function text(full: string, keep?: 'end' | 'all'): string {
    maskKnown ??= masker(knownSoFar());
    const masked = maskKnown(full);
    if (keep === 'all') return maskByShape(masked);
    if (keep === 'end' && full.length > MAX_TEXT) {
      // Twice the kept length is searched, so that a secret which lies across the cut is still recognised.
      const end = maskByShape(masked.slice(-2 * MAX_TEXT)).slice(-MAX_TEXT);
      // The cut may have split a surrogate pair, whose second half is dropped.
      return `…${end.replace(/^[\udc00-\udfff]/, '')}`;
    }
    return cut(maskByShape(masked.slice(0, 2 * MAX_TEXT)), full.length);
  }

  /** Masks a JSON value. If it is still large, the start of its JSON text is returned in its place. */
  function value(full: unknown): unknown {
    const masked = maskJson(full, text);
    const json = JSON.stringify(masked);
    return json.length > 2 * MAX_TEXT ? cut(json, json.length) : masked;
  }

  return { text, value, learn, takeNewMask };
}
