// This loads the YAML library, so import it on demand.
import type { ToolCall } from '../engine/events.ts';
import { refusal } from '../import/refusal.ts';
import { parseYaml } from '../import/yaml.ts';
import { isRecord } from '../workflow/values.ts';
import { unknownNameMessage } from './check-scenario.ts';
import type { KeyPath, Scenario, Visit } from './scenario.ts';
import { lineFinder } from './yaml-document.ts';

const MAX_MEGABYTES = 5;
const STATUSES = ['completed', 'failed'] as const;
const HOOK_KEYS = ['output', 'failed', 'reason'];
const STEP_KEYS = [...HOOK_KEYS, 'skipped', 'branch', 'exitCode', 'stderr', 'changesFiles', 'calls', 'stops'];

/** `readScenarios` turns this into a message with a line number. */
class FormatError extends Error {
  constructor(
    readonly keyPath: KeyPath,
    message: string,
  ) {
    super(message);
  }
}

function wrongType(keyPath: KeyPath, expected: string): FormatError {
  const key = keyPath.findLast((part) => typeof part === 'string');
  const subject = key === undefined ? 'The file' : `"${key}"`;
  return new FormatError(keyPath, `${subject} must be ${expected}.`);
}

function readText(keyPath: KeyPath, value: unknown): string {
  if (typeof value === 'object' || value === undefined) throw wrongType(keyPath, 'text');
  return String(value);
}

function readList(keyPath: KeyPath, value: unknown): unknown[] {
  if (!Array.isArray(value)) throw wrongType(keyPath, 'a list');
  return value;
}

/** Reads a map whose keys are the user's own names. */
function readPairs(keyPath: KeyPath, value: unknown): [string, unknown][] {
  const record = value ?? {};
  if (!isRecord(record)) throw wrongType(keyPath, 'made of "name: value" pairs');
  return Object.entries(record);
}

/** A key with nothing after it counts as left out. */
function withoutEmpty(pairs: [string, unknown][]): Record<string, unknown> {
  return Object.fromEntries(pairs.filter(([, value]) => value !== null));
}

/**
 * Reads a map that may have only the given keys. YAML gives null where nothing is written, so a null map counts as
 * empty, and a key whose value is null is left out.
 */
function readFields(keyPath: KeyPath, value: unknown, keys: string[]): Record<string, unknown> {
  const record = value ?? {};
  if (!isRecord(record)) throw wrongType(keyPath, `made of the keys ${keys.join(', ')}`);
  const unknown = Object.keys(record).find((key) => !keys.includes(key));
  if (unknown !== undefined) throw new FormatError([...keyPath, unknown], unknownNameMessage('key', unknown, keys));
  return withoutEmpty(Object.entries(record));
}

function readToolCall(keyPath: KeyPath, value: unknown): ToolCall {
  const call = readFields(keyPath, value, ['tool', 'input', 'output']);
  return { ...call, tool: readText([...keyPath, 'tool'], call.tool) };
}

function readVisitField(keyPath: KeyPath, value: unknown): unknown {
  switch (keyPath.at(-1)) {
    case 'branch':
    case 'reason':
    case 'stderr':
      return readText(keyPath, value);
    case 'failed':
    case 'skipped':
    case 'changesFiles':
      if (typeof value !== 'boolean') throw wrongType(keyPath, 'true or false');
      return value;
    case 'exitCode':
    case 'stops':
      if (!Number.isInteger(value) || Number(value) < 0) throw wrongType(keyPath, 'a whole number, 0 or more');
      return value;
    case 'calls':
      return readList(keyPath, value).map((call, index) => readToolCall([...keyPath, index], call));
    default:
      // The only other key is `output`, which may hold any value.
      return value;
  }
}

function readVisit(keyPath: KeyPath, value: unknown, keys: string[]): Visit {
  const fields = Object.entries(readFields(keyPath, value, keys));
  return Object.fromEntries(fields.map(([key, field]) => [key, readVisitField([...keyPath, key], field)]));
}

function readVisitsByName(keyPath: KeyPath, value: unknown, keys: string[]): Record<string, Visit[]> {
  const entries = readPairs(keyPath, value).map(([name, written]) => {
    const visits = Array.isArray(written) ? written : [written];
    return [name, visits.map((visit, index) => readVisit([...keyPath, name, index], visit, keys))];
  });
  return Object.fromEntries(entries);
}

function readExpectation(keyPath: KeyPath, value: unknown): Scenario['expect'] {
  const { status, path } = readFields(keyPath, value, ['status', 'path']);
  const expectation: Scenario['expect'] = {};
  if (status !== undefined) {
    expectation.status = STATUSES.find((known) => known === status);
    if (!expectation.status) throw wrongType([...keyPath, 'status'], STATUSES.join(' or '));
  }
  if (path !== undefined) {
    const names = readList([...keyPath, 'path'], path);
    expectation.path = names.map((name, index) => readText([...keyPath, 'path', index], name));
  }
  return expectation;
}

function readScenario(keyPath: KeyPath, value: unknown): Scenario {
  const keys = ['name', 'inputs', 'steps', 'hooks', 'expect'];
  const { name = '', inputs, steps, hooks, expect } = readFields(keyPath, value, keys);
  const scenario: Scenario = { name: readText([...keyPath, 'name'], name) };
  if (!scenario.name.trim()) throw new FormatError([...keyPath, 'name'], 'This scenario has no name. Give it one.');
  if (inputs !== undefined) scenario.inputs = withoutEmpty(readPairs([...keyPath, 'inputs'], inputs));
  if (steps !== undefined) scenario.steps = readVisitsByName([...keyPath, 'steps'], steps, STEP_KEYS);
  if (hooks !== undefined) scenario.hooks = readVisitsByName([...keyPath, 'hooks'], hooks, HOOK_KEYS);
  if (expect !== undefined) scenario.expect = readExpectation([...keyPath, 'expect'], expect);
  return scenario;
}

function readFile(content: unknown): Scenario[] {
  const { scenarios = [] } = readFields([], content, ['scenarios']);
  const names = new Set<string>();
  return readList(['scenarios'], scenarios).map((value, index) => {
    const scenario = readScenario(['scenarios', index], value);
    if (names.has(scenario.name)) {
      const message = `Another scenario is named "${scenario.name}". Give this one a different name.`;
      throw new FormatError(['scenarios', index, 'name'], message);
    }
    names.add(scenario.name);
    return scenario;
  });
}

/** Reads the text of a scenario file. Anything that does not fit the format throws an error that names the line. */
export function readScenarios(text: string): Scenario[] {
  try {
    return readFile(parseYaml(text, MAX_MEGABYTES));
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    throw refusal(`At line ${lineFinder(text)(error.keyPath)}: ${error.message}`);
  }
}
