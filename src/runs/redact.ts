import { readIfDeferred } from '../engine/deferred.ts';
import type { RunPlan } from '../engine/plan.ts';
import type { Redactor } from '../engine/run.ts';
import { parseIfJson } from '../engine/variables.ts';
import type { Mask } from '../mcp/result.ts';
import { configuredSecrets } from '../mcp/vault.ts';
import { findSecrets, isDistinctive } from '../secrets/find.ts';
import { looksLikeSetting } from '../secrets/harmless.ts';
import { findSecretsInJson, mapTexts } from '../secrets/json.ts';
import { MASK, masker, type Secret, secretsInText, secretsInValues } from '../secrets/mask.ts';
import { isSecretName, PASSWORD_NAME } from '../secrets/names.ts';
import { type SecretSource, secretSourcesOf, textsOfSource, textsWithFields, withListItems } from './secret-sources.ts';

/** How many characters of a text are kept. */
export const MAX_TEXT = 2000;
/** More of a text is masked than is kept, so that a secret which lies across the cut is still recognised. */
const KEPT_WITH_MARGIN = 2 * MAX_TEXT;
const MAX_JSON_LENGTH = 2 * MAX_TEXT;
const MAX_SECRET_LENGTH = 10 * MAX_TEXT;
/** How many characters of a run's latest values are searched for secrets. */
const MAX_SEARCHED = 200_000;

/** A run's exact values, by the names under which it stores them. */
type Values = Record<string, unknown>;

export interface RunRedactor extends Required<Redactor> {
  /**
   * Returns a function that masks the secrets that were learned since the last call, or undefined if there are none.
   * The caller applies it to what was recorded before they were known.
   */
  takeNewMask(): Mask | undefined;
}

/**
 * Keeps the start of a long text, and says how long it was. That length is passed in, since `text` may already be
 * shortened. Half of a surrogate pair at the cut is dropped.
 */
function cutEndIfLong(text: string, { originalLength }: { originalLength: number }): string {
  if (text.length <= MAX_TEXT) return text;
  const kept = text.slice(0, MAX_TEXT).replace(/[\ud800-\udbff]$/, '');
  return `${kept}… (cut from ${originalLength.toLocaleString('en')} characters)`;
}

/** Keeps the end of a long text. Half of a surrogate pair at the cut is dropped. */
function cutStart(text: string): string {
  const kept = text.slice(-MAX_TEXT).replace(/^[\udc00-\udfff]/, '');
  return `…${kept}`;
}

/**
 * Returns the secrets in `value` if its `name`, such as `db_password`, marks it as a secret. A very long value is not
 * taken for one.
 */
function namedSecrets(name: string | undefined, value: string): Secret[] {
  if (!name || value.length > MAX_SECRET_LENGTH || !isSecretName(name)) return [];
  // An argument named just `key` usually holds no secret, but a value such as Enter or PROJ-12.
  if (name === 'key' && looksLikeSetting(value)) return [];
  // A for-each may split the value, so each of its items must be masked by itself too.
  const secrets = withListItems(value).flatMap((text) => secretsInValues({ [name]: text }));
  // `secretsInValues` also returns guesses: values that nothing marks as secret, but that do not look like settings.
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

/**
 * Masks a text, then keeps its start, its end or all of it. Cutting first could leave half of a secret. Known secrets
 * are masked in the whole text. Others are found by their shape, in the part to keep and a stretch beyond the cut.
 */
function maskAndCut(full: string, maskKnown: Mask, keep: 'start' | 'end' | 'all'): string {
  const masked = maskKnown(full);
  if (keep === 'all') return maskByShape(masked);
  const losesItsStart = keep === 'end' && full.length > MAX_TEXT;
  if (losesItsStart) return cutStart(maskByShape(masked.slice(-KEPT_WITH_MARGIN)));
  return cutEndIfLong(maskByShape(masked.slice(0, KEPT_WITH_MARGIN)), { originalLength: full.length });
}

/** Masks a value's texts, numbers and keys with `mask`. A field whose name marks it as a secret is masked first. */
function maskJson(full: unknown, mask: Mask): unknown {
  // A tool may take a secret such as a PIN as a number.
  const maskNumber = (_key: string, value: unknown): unknown =>
    typeof value === 'number' && mask(String(value)) === MASK ? MASK : value;
  const plain: unknown = JSON.parse(JSON.stringify(full ?? null, maskNumber));
  return mapTexts(plain, (text, { field }) => {
    const maskByFieldName = masker(namedSecrets(field, text));
    return mask(maskByFieldName(text));
  });
}

/** Masks a JSON value. If it is still large, the start of its JSON text is returned in its place. */
function maskAndCutJson(full: unknown, mask: Mask): unknown {
  const masked = maskJson(full, mask);
  const json = JSON.stringify(masked);
  return json.length > MAX_JSON_LENGTH ? cutEndIfLong(json, { originalLength: json.length }) : masked;
}

/** Whether a value is, or lists, a text that is more than one ASCII word. */
const holdsProse = (value: unknown): boolean =>
  [value].flat().some((item) => typeof item === 'string' && /[^!-~]/.test(item));

/**
 * Returns the run's latest values, each as `{ [key]: value }`, until they exceed `MAX_SEARCHED` characters. Every
 * report searches them for secrets again, and searching all values would slow down a long run.
 */
function latestValues(values: Values): Values[] {
  const latest: Values[] = [];
  let size = 0;
  for (const [path, stored] of Object.entries(values).reverse()) {
    if (size > MAX_SEARCHED) break;
    const value = readIfDeferred(stored);
    size += JSON.stringify(value ?? null).length;
    // The search takes a key as a hint. An input is named after what it holds, but a step after what it does. So a
    // sentence from the step `reset_password` gets a neutral key.
    const isSummary = !path.startsWith('inputs.') && holdsProse(value);
    latest.push({ [isSummary ? 'summary' : path]: value });
  }
  return latest;
}

/** The values of password fields that contain spaces. `findSecretsInJson` misses those in a text that holds JSON. */
function passphrasesIn(value: unknown): string[] {
  return textsWithFields(parseIfJson(value))
    .filter(({ text, field = '' }) => PASSWORD_NAME.test(field) && text.includes(' '))
    .map(({ text }) => text);
}

/** The secrets among a run's values: inputs whose names say so, and those found in the latest values. */
function secretsOfRun(values: Values): Secret[] {
  const ofInputs = Object.entries(values).flatMap(([path, value]) => {
    const isScalar = typeof value === 'string' || typeof value === 'number';
    return path.startsWith('inputs.') && isScalar ? namedSecrets(path.slice('inputs.'.length), String(value)) : [];
  });
  const latest = latestValues(values);
  const found = [
    ...findSecretsInJson(latest).map(({ value }) => value),
    ...latest.flatMap(Object.values).flatMap(passphrasesIn),
  ];
  // A secret is masked wherever it occurs, so one that could occur by chance would garble ordinary text.
  const ofLatest = found.filter(isDistinctive).map((value) => ({ value, certain: true }));
  return [...ofInputs, ...ofLatest];
}

/** Masks the same secrets as history does, but cuts nothing, since a rehearsal continues with this value. */
export function maskedSample(root: string, sample: unknown): unknown {
  const maskKnown = masker([...configuredSecrets(root), ...secretsOfRun({ sample })]);
  return maskJson(sample, (text) => maskByShape(maskKnown(text)));
}

/**
 * Returns a function that finds the secrets in `part`, a subset of a run's `values`. The plan shows which values the
 * run passes on as secrets, and is searched on first use.
 */
function secretFinderFor(plan: RunPlan | undefined): (part: Values, values: Values) => Secret[] {
  let sources: SecretSource[] | undefined;
  return (part, values) => {
    sources ??= plan ? secretSourcesOf(plan) : [];
    const passedOn = sources
      .filter(({ valueName }) => Object.hasOwn(part, valueName))
      .flatMap((source) => textsOfSource(source, values).flatMap((value) => namedSecrets(source.secretName, value)));
    return [...secretsOfRun(part), ...passedOn];
  };
}

/** A growing list of secrets, and its mask. Most calls of `runsheet hook` record nothing, so it is read on first use. */
class KnownSecrets {
  private readonly readInitial: () => Secret[];
  private secrets?: Secret[];
  private cachedMask?: Mask;
  private addedSinceTaken: Secret[] = [];

  constructor(readInitial: () => Secret[]) {
    this.readInitial = readInitial;
  }

  private all(): Secret[] {
    this.secrets ??= this.readInitial();
    return this.secrets;
  }

  add(found: Secret[]): void {
    const added = found.filter(({ value }) => !this.all().some((secret) => secret.value === value));
    if (added.length === 0) return;
    this.secrets = [...this.all(), ...added];
    this.addedSinceTaken = [...this.addedSinceTaken, ...added];
    this.cachedMask = undefined;
  }

  mask(): Mask {
    this.cachedMask ??= masker(this.all());
    return this.cachedMask;
  }

  /** Returns a mask for the secrets that were added since the last call, if there are any. */
  takeNewMask(): Mask | undefined {
    if (this.addedSinceTaken.length === 0) return undefined;
    const mask = masker(this.addedSinceTaken);
    this.addedSinceTaken = [];
    return mask;
  }
}

/**
 * Makes the functions that mask a run's secrets before anything is recorded. They know the secrets in the project's
 * config and in `stored`, the run's values so far.
 */
export function redactorFor(root: string, stored: Values = {}, plan?: RunPlan): RunRedactor {
  const secretsIn = secretFinderFor(plan);
  const known = new KnownSecrets(() => [...configuredSecrets(root), ...secretsIn(stored, stored)]);
  const searchedValues = new Map(Object.entries(stored));

  /** Searches the values that have changed for more secrets to mask. */
  function learn(values: Values): void {
    // The engine replaces a value and never changes it, so identity tells what is new.
    const changed = Object.entries(values).filter(([name, value]) => value !== searchedValues.get(name));
    if (changed.length === 0) return;
    for (const [name, value] of changed) searchedValues.set(name, value);
    known.add(secretsIn(Object.fromEntries(changed), values));
  }

  const maskText = (full: string, keep?: 'end' | 'all'): string => maskAndCut(full, known.mask(), keep ?? 'start');
  return {
    text: maskText,
    value: (full) => maskAndCutJson(full, maskText),
    learn,
    takeNewMask: () => known.takeNewMask(),
  };
}
