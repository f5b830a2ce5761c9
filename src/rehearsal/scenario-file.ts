// This loads the YAML library, so load it on demand.
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  type Scalar,
  stringify,
  visit,
} from 'yaml';
import { refusal } from '../import/refusal.ts';
import { parseYaml } from '../import/yaml.ts';
import { isValidName } from '../workflow/names.ts';
import { canonicalJson, isRecord, recordOf } from '../workflow/values.ts';
import { type Renames, renamingsIn } from './renames.ts';
import { noSuch, type Place, type Scenario, type Visit } from './scenario.ts';

const MAX_MEGABYTES = 5;
const ENDINGS = ['completed', 'failed'] as const;
const HOOK_KEYS = ['output', 'failed', 'reason'];
const STEP_KEYS = [...HOOK_KEYS, 'branch', 'exitCode', 'stderr', 'calls', 'stops'];

interface Located {
  key?: unknown;
  value?: unknown;
}

/** What stands at each key of a place, for as far as the document has it. A lone entry counts as a list of one. */
function trailTo(document: Document, place: Place): Located[] {
  const resolved = (node: unknown): unknown => (isAlias(node) ? node.resolve(document) : node);
  function within(parent: unknown, key: string | number): Located | undefined {
    const node = resolved(parent);
    if (typeof key === 'number') return { value: resolved(isSeq(node) ? node.items[key] : node) };
    if (isSeq(node)) return node.items.map((merged) => within(merged, key)).find(Boolean);
    if (!isMap(node)) return undefined;
    const pairOf = (name: string) => node.items.find((pair) => isScalar(pair.key) && pair.key.source === name);
    const pair = pairOf(key);
    return pair ? { key: pair.key, value: resolved(pair.value) } : within(pairOf('<<')?.value, key);
  }
  const trail: Located[] = [{ value: document.contents }];
  for (const key of place) {
    const next = within(trail.at(-1)?.value, key);
    if (!next) break;
    trail.push(next);
  }
  return trail;
}

const withLineFeeds = (text: string): string => text.replace(/\r\n?/g, '\n');
const withLineEndsOf = (old: string, text: string): string =>
  old.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;

const documentOf = (text: string, lineCounter?: LineCounter): Document =>
  parseDocument(withLineFeeds(text), { compat: 'yaml-1.1', merge: true, uniqueKeys: false, lineCounter });

/** Gives the line of a place in the file, or of the nearest thing around it. Parsing waits for the first question. */
export function lineFinder(text: string): (place: Place) => number {
  const lineCounter = new LineCounter();
  let document: Document | undefined;
  return (place) => {
    document ??= documentOf(text, lineCounter);
    const starts = trailTo(document, place).map(({ key, value }) => key ?? value);
    return lineCounter.linePos(starts.findLast(isNode)?.range?.[0] ?? 0).line;
  };
}

/** Reads a scenario file. Anything that does not fit the format throws, with its line. */
export function readScenarios(text: string): Scenario[] {
  function fail(place: Place, message: string): never {
    throw refusal(`At line ${lineFinder(text)(place)}: ${message}`);
  }
  const must = (place: Place, what: string): never =>
    fail(place, `"${place.findLast((key) => typeof key === 'string') ?? 'The file'}" must be ${what}.`);

  /** A key with nothing after it counts as left out. */
  function fieldsAt(place: Place, value: unknown, keys?: string[]): Record<string, unknown> {
    if (!isRecord(value ?? {}))
      must(place, keys ? `made of the keys ${keys.join(', ')}` : 'made of "name: value" pairs');
    if (!keys) return recordOf(value);
    const fields: Record<string, unknown> = {};
    for (const [key, item] of Object.entries(recordOf(value))) {
      if (!keys.includes(key)) fail([...place, key], noSuch('key', key, keys));
      if (item !== null) fields[key] = item;
    }
    return fields;
  }
  const textAt = (place: Place, value: unknown): string =>
    typeof value === 'object' || value === undefined ? must(place, 'text') : String(value);
  const listAt = (place: Place, value: unknown): unknown[] => (Array.isArray(value) ? value : must(place, 'a list'));

  function visitAt(place: Place, value: unknown, keys: string[]): Visit {
    const fields = fieldsAt(place, value, keys);
    for (const [key, item] of Object.entries(fields)) {
      const here = [...place, key];
      if (key === 'branch' || key === 'reason' || key === 'stderr') fields[key] = textAt(here, item);
      if (key === 'failed' && typeof item !== 'boolean') must(here, 'true or false');
      const isCount = Number.isInteger(item) && Number(item) >= 0;
      if ((key === 'exitCode' || key === 'stops') && !isCount) must(here, 'a whole number, 0 or more');
      if (key !== 'calls') continue;
      fields.calls = listAt(here, item).map((one, index) => {
        const call = fieldsAt([...here, index], one, ['tool', 'input', 'output']);
        return { ...call, tool: textAt([...here, index, 'tool'], call.tool) };
      });
    }
    return fields;
  }

  function visitsAt(place: Place, value: unknown, keys: string[]): Record<string, Visit[]> {
    const entries = Object.entries(fieldsAt(place, value)).map(([name, visits]) => [
      name,
      (Array.isArray(visits) ? visits : [visits]).map((one, index) => visitAt([...place, name, index], one, keys)),
    ]);
    return Object.fromEntries(entries);
  }

  function expectAt(place: Place, value: unknown): Scenario['expect'] {
    const { status, path } = fieldsAt(place, value, ['status', 'path']);
    const here = [...place, 'path'];
    return {
      ...(status !== undefined && {
        status: ENDINGS.find((one) => one === status) ?? must([...place, 'status'], ENDINGS.join(' or ')),
      }),
      ...(path !== undefined && {
        path: listAt(here, path).map((name, index) =>
          typeof name === 'string' ? name : textAt([...here, index], name),
        ),
      }),
    };
  }

  const names = new Set<string>();
  const { scenarios = [] } = fieldsAt([], parseYaml(text, MAX_MEGABYTES), ['scenarios']);
  return listAt(['scenarios'], scenarios).map((value, index): Scenario => {
    const at = (key: string): Place => ['scenarios', index, key];
    const fields = fieldsAt(['scenarios', index], value, ['name', 'inputs', 'steps', 'hooks', 'expect']);
    const name = textAt(at('name'), fields.name ?? '');
    if (!name.trim()) fail(at('name'), 'This scenario has no name. Give it one.');
    if (names.has(name)) fail(at('name'), `Another scenario is named "${name}". Give this one a name of its own.`);
    names.add(name);
    const inputs = Object.entries(fieldsAt(at('inputs'), fields.inputs)).filter(([, item]) => item !== null);
    return {
      name,
      ...('inputs' in fields && { inputs: Object.fromEntries(inputs) }),
      ...('steps' in fields && { steps: visitsAt(at('steps'), fields.steps, STEP_KEYS) }),
      ...('hooks' in fields && { hooks: visitsAt(at('hooks'), fields.hooks, HOOK_KEYS) }),
      ...('expect' in fields && { expect: expectAt(at('expect'), fields.expect) }),
    };
  });
}

/** Changes a file's document, which keeps its comments. A file that cannot be read throws. */
function editScenarios(text: string, edit: (document: Document, scenarios: Scenario[]) => void): string {
  const scenarios = readScenarios(text);
  const document = documentOf(text);
  if (document.errors.length > 0)
    throw refusal('The file is not plain YAML. Remove its fence, and indent with spaces.');
  edit(document, scenarios);
  const indentSeq = !/^scenarios:.*\n(?:\s*#.*\n|\s*\n)*-/m.test(text);
  try {
    return withLineEndsOf(
      text,
      document.toString({ lineWidth: 0, flowCollectionPadding: text.includes('{ '), indentSeq }),
    );
  } catch {
    throw refusal('Another scenario uses an anchor (&) in this one. Change the file in a text editor.');
  }
}

/** Each step's entries, and the path, take one line. `depth` is that of the value within its scenario. */
function nodeOf(document: Document, value: unknown, depth: number, old?: unknown): Node {
  const node: Node = document.createNode(value, { aliasDuplicateObjects: false });
  visit(node, {
    Collection(_, collection, ancestors) {
      collection.flow = ancestors.length / 2 + depth >= 2;
    },
  });
  return isNode(old) ? Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore }) : node;
}

/** Changes only what differs, so that comments on the rest stay. */
function update(document: Document, place: Place, before: unknown, after: unknown): void {
  if (canonicalJson(before) === canonicalJson(after)) return;
  const old = document.getIn(place, true);
  if (after === undefined) document.deleteIn(place);
  else if (isMap(old) && isRecord(before) && isRecord(after) && place.length < 4) {
    for (const key of Object.keys({ ...before, ...after })) update(document, [...place, key], before[key], after[key]);
  } else if (isScalar(old) && typeof after === 'string') old.value = after;
  else document.setIn(place, nodeOf(document, after, place.length - 2, old));
}

/** Adds scenarios. One with the name of another takes its place. */
export function withScenarios(text: string, added: Scenario[]): string {
  return editScenarios(text, (document, scenarios) => {
    if (!isMap(document.contents)) document.contents = nodeOf(document, {}, 0, document.contents);
    if (scenarios.length === 0) document.set('scenarios', nodeOf(document, [], 0, document.get('scenarios', true)));
    for (const scenario of added) {
      const index = scenarios.findIndex(({ name }) => name === scenario.name);
      const spaceBefore = scenarios.length > 0 || scenario !== added[0];
      if (index >= 0) update(document, ['scenarios', index], scenarios[index], scenario);
      else document.addIn(['scenarios'], Object.assign(nodeOf(document, scenario, 0), { spaceBefore }));
    }
  });
}

export function withScenarioRenamed(text: string, name: string, newName: string): string {
  return editScenarios(text, (document, scenarios) => {
    const index = scenarios.findIndex((one) => one.name === name);
    if (index >= 0) update(document, ['scenarios', index, 'name'], name, newName);
  });
}

export function withoutScenario(text: string, name: string): string {
  return editScenarios(text, (document, scenarios) => {
    const index = scenarios.findIndex((one) => one.name === name);
    if (index >= 0) document.deleteIn(['scenarios', index]);
  });
}

/** Carries the scenarios along with their workflow's renames. A file that uses none of the old names stays as it is. */
export function withRenames(text: string, renames: Renames | undefined): string {
  if (!renames) return text;
  const renamings = readScenarios(text).flatMap((scenario, index) =>
    renamingsIn(scenario, renames).map((one) => ({ ...one, place: ['scenarios', index, ...one.place] })),
  );
  if (renamings.length === 0) return text;
  // Nobody asked for this change, so it touches nothing but the names.
  const document = documentOf(text);
  const names = new Map<Scalar, string>();
  for (const { place, isKey, name } of renamings) {
    const { key, value } = trailTo(document, place)[place.length] ?? {};
    const node = isKey ? key : value;
    if (isScalar(node)) names.set(node, name);
  }
  const source = withLineFeeds(text);
  let [written, done] = ['', 0];
  for (const [{ range, type }, name] of [...names].sort(([a], [b]) => (a.range?.[0] ?? 0) - (b.range?.[0] ?? 0))) {
    const [start = done, end = done] = range ?? [];
    const isPlain =
      (type === 'PLAIN' || source.startsWith(': ', end)) &&
      isValidName(name) &&
      stringify(name, { version: '1.1' }) === `${name}\n`;
    written +=
      source.slice(done, start) + (isPlain ? name : JSON.stringify(name)) + (type?.startsWith('BLOCK') ? '\n' : '');
    done = end;
  }
  return withLineEndsOf(text, written + source.slice(done));
}
