import { slugOf } from '../../../export/file-names.ts';
import { EARLIER, FRAME, HEADINGS, REMINDERS, REPORTS, RESULT, VALUES, WAYS, words } from '../../../export/wording.ts';
import type { Connection, Flow } from '../../../workflow/document.ts';
import { FAILURE_PORT, INPUT_PORT, OUTPUT_PORT } from '../../../workflow/kinds/kind.ts';
import { isValidName, nameClaimer, toName } from '../../../workflow/names.ts';
import { type KnownNode, mapNodeText, textsOf } from '../../../workflow/node.ts';
import { FIELD_TYPES, type Output } from '../../../workflow/results.ts';
import { listOf } from '../../../workflow/values.ts';
import { findVariables } from '../../../workflow/variables.ts';
import { namingFile } from '../../index.ts';
import { Line } from './line.ts';
import type { Passage } from './passage.ts';
import type { Reading, Way } from './reading.ts';
import { readStep } from './steps.ts';
import { takeLiterals, type Values } from './values.ts';

/** A flow as its text has it. The start is the first node, and the others follow in the order of their headings. */
export interface ReadFlow extends Flow {
  nodes: KnownNode[];
  /** The ids of the steps whose names other texts rely on. Any other name is made from a title. */
  named: string[];
}

export const idOfStep = (number: number | string): string => (Number(number) === 0 ? 'start' : `s${number}`);

export function numberedHeading({ depth, heading }: Passage): { number: number; title: string } | undefined {
  const [number, title] = (depth === 3 && new Line(heading).takeWhole(HEADINGS.step)) || [];
  return number && title && /^[1-9]\d*$/.test(number.source)
    ? { number: Number(number.source), title: title.text }
    : undefined;
}

const [BOUND_OPENS = ''] = WAYS.bound.split('{}');
const EXIT_PARTS = new RegExp(
  `${words(WAYS.step, '(\\d+)')}|${BOUND_OPENS.replace('(', '\\(')}(${WAYS.once}|\\d+)|\\)`,
  'gi',
);

type Target = Pick<Connection, 'to' | 'maxIterations' | 'whenExhausted'>;

/** What stands inside a bound's brackets is where to go once it is spent. */
function targetsOf(exit: string): Target[] {
  const targets = new Map<string, Target>();
  let [depth, last]: [number, Target | undefined] = [0, undefined];
  for (const [, number, times] of exit.matchAll(EXIT_PARTS)) {
    if (number) {
      last = { to: idOfStep(number), whenExhausted: depth > 0 || undefined };
      targets.set(`${number} ${depth > 0}`, last);
    } else if (times) {
      if (last) last.maxIterations = Number(times) || 1;
      depth++;
    } else depth = Math.max(0, depth - 1);
  }
  return [...targets.values()];
}

function takeOutputs(passage: Passage): Output[] | undefined {
  const outputs = passage.takeList(RESULT.fields).flatMap((line): Output[] => {
    const [name, about] = line.take(RESULT.field) ?? [];
    const [choices] = about?.takeLast(RESULT.oneOf) ?? about?.takeLast(RESULT.eachOneOf) ?? [];
    const type = FIELD_TYPES.find((one) => one === about?.text) ?? 'string';
    const description = name && line.take(VALUES.meaning)?.[0]?.text;
    return name ? [{ name: name.code, type, description, choices: choices && listOf(choices.json).map(String) }] : [];
  });
  return outputs.length > 0 ? outputs : undefined;
}

/** By port, where the step does not list its ways on. */
function takeExits(passage: Passage): { exits: Map<string, string>; ways: Way[] } {
  const next = passage.find(WAYS.next) ?? passage.find(WAYS.next.slice(0, -1));
  const exits = new Map<string, string>();
  const failure = next?.takeLast(WAYS.orFailure)?.[0]?.text;
  if (next) exits.set(OUTPUT_PORT, next.takeRest().text);
  if (failure) exits.set(FAILURE_PORT, failure);
  const ways = (next ? [] : passage.items).flatMap((when): Way[] => {
    // Few keyboards have our arrow.
    const arrow = /^[^→]* -> (?:back to )?step \d/.test(when.source) ? ' -> {}' : WAYS.choice;
    const exit = when.takeLast(arrow)?.[0]?.text;
    if (exit === undefined) return [];
    when.takeLast(REPORTS.choice);
    if (!when.takeWhole(WAYS.failure)) return [{ when, exit }];
    exits.set(FAILURE_PORT, exit);
    return [];
  });
  return { exits, ways };
}

function takeReportWord(passage: Passage): string | undefined {
  const phrases = [REPORTS.plain, REPORTS.each, REPORTS.branch, REPORTS.carried, EARLIER.report];
  const [word] = phrases.flatMap((phrase) => passage.take(phrase)?.[0]?.code.split(' ', 1) ?? []);
  return word && isValidName(word) && !/^\d+$/.test(word) ? word : undefined;
}

function withDeclarations(node: KnownNode, number: number, { free }: Values): KnownNode {
  if (node.type !== 'prompt') return node;
  const entries = textsOf(node)
    .flatMap(findVariables)
    .flatMap(({ path }) => {
      const { description, values } = free.get(path) ?? {};
      const value = values?.get(number) ?? values?.get(0);
      return description || value !== undefined ? [[path, { description, value }]] : [];
    });
  return entries.length > 0 ? { ...node, data: { ...node.data, variables: Object.fromEntries(entries) } } : node;
}

/** `guide` is the passage that says where to start. */
export function readFlow(guide: Passage, passages: Passage[], values: Values, reading: Reading): ReadFlow {
  const position = { x: 0, y: 0 };
  const flow: ReadFlow = {
    nodes: [{ id: 'start', type: 'start', name: 'start', position, data: {} }],
    connections: [],
    named: [],
  };
  const wire = (from: string, fromPort: string, exit = ''): void => {
    for (const target of targetsOf(exit)) {
      flow.connections.push({
        id: `wire-${flow.connections.length + 1}`,
        from,
        fromPort,
        toPort: INPUT_PORT,
        ...target,
      });
    }
  };
  for (const phrase of [FRAME.guide, EARLIER.guide, FRAME.sideFiles, FRAME.subFlow, FRAME.subFlowValues])
    guide.skip(phrase);
  wire('start', OUTPUT_PORT, guide.take(WAYS.start)?.[0]?.text);

  const [claimId, claimName] = [nameClaimer(), nameClaimer(values.names.values())];
  for (const passage of passages) {
    const { number, title } = numberedHeading(passage) ?? {};
    if (!number || title === undefined) continue;
    const id = claimId(idOfStep(number));
    for (const phrase of [WAYS.wait, ...Object.values(REMINDERS)]) passage.take(phrase);
    const [word, marked, outputs] = [takeReportWord(passage), takeLiterals(passage), takeOutputs(passage)];
    const { exits, ways } = takeExits(passage);
    const leadsOn = exits.size + ways.length > 0;
    const { type, data, ports, slug } = namingFile(`Step ${number}`, () => readStep(passage, ways, reading, leadsOn));
    const known = id === idOfStep(number) ? values.names.get(number) : undefined;
    const fromTitle = toName(title.slice(0, 60), type);
    const name = known ?? claimName(word ?? (slug && slug !== slugOf(fromTitle, 'agent', 27) ? slug : fromTitle));
    if (known) flow.named.push(id);
    if (slug && data.description === title) data.description = '';
    const onFailure = exits.has(FAILURE_PORT) || undefined;
    const label = title === name ? undefined : title;
    const node = { id, type, name, position, data: { label, ...data }, outputs, onFailure } as KnownNode;
    flow.nodes.push(withDeclarations(mapNodeText(node, marked), number, values));
    for (const [index, { exit }] of ways.entries()) if (ports?.[index]) wire(id, ports[index], exit);
    for (const [port, exit] of exits) wire(id, port, exit);
  }
  const [start] = flow.nodes;
  if (start) start.name = claimName(start.name);
  const ids = new Set(flow.nodes.map(({ id }) => id));
  return { ...flow, connections: flow.connections.filter(({ to }) => ids.has(to)) };
}
