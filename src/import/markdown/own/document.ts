import { agentPrefix } from '../../../export/file-names.ts';
import { oneLine } from '../../../export/markdown/escape.ts';
import type { Liveness } from '../../../export/markdown/tree.ts';
import { AGENT, EARLIER, FRAME, HEADINGS, WAYS, words } from '../../../export/wording.ts';
import { SCHEMA_VERSION, type SubFlow, type Workflow } from '../../../workflow/document.ts';
import { toName } from '../../../workflow/names.ts';
import { isSame } from '../../../workflow/three-way.ts';
import { namingFile } from '../../index.ts';
import type { Fields, Log } from '../../report.ts';
import { assertFencesPair } from '../parse.ts';
import { asText, settingsOf } from '../settings.ts';
import { readAgentFile, readSideFile, type Skill } from '../skill.ts';
import { agentOptionsIn } from './agents.ts';
import { numberedHeading, type ReadFlow, readFlow } from './flow.ts';
import { Line } from './line.ts';
import { type Passage, passagesOf } from './passage.ts';
import type { Reading } from './reading.ts';
import { readValues, takeLiterals } from './values.ts';

/** A workflow as the steps of an export tell it, with no positions and no hooks. */
export type ReadDocument = Omit<Workflow, 'nodes' | 'subAgentFlows'> &
  ReadFlow & { subAgentFlows: (SubFlow & ReadFlow)[] };

export interface ReadExport {
  document: ReadDocument;
  /** Those of the entry file's main flow, before those of all other flows and files. */
  main: Passage[];
  passages: Passage[];
}

export const titled = (passages: Passage[], title: string): Passage | undefined =>
  passages.find(({ depth, heading }) => depth === 2 && heading === title);

const subFlowNameOf = ({ heading }: Passage): string | undefined =>
  new Line(heading).takeWhole(HEADINGS.subFlow)?.[0]?.code;

function takeInstructions(passages: Passage[]): string | undefined {
  const passage = titled(passages, HEADINGS.instructions);
  if (!passage) return undefined;
  passage.take(FRAME.instructions);
  return takeLiterals(passage)(passage.takePrompt());
}

/** A long export is an outline. This puts each step's body back, and gives the passages without their second headings. */
function withBodies(passages: Passage[], reading: Reading): Passage[] {
  const details = titled(passages, HEADINGS.details);
  const split = details ? passages.indexOf(details) : passages.length;
  const byHeading = (some: Passage[]): Map<unknown, Passage> =>
    new Map(some.flatMap((one) => [one.heading, numberedHeading(one)?.number].map((key) => [key, one] as const)));
  const sources = new Map([['', byHeading(passages.slice(split))]]);
  const outline = passages.slice(0, split);
  for (const passage of outline) {
    const pointer = passage.find(FRAME.inDetails) ?? passage.find(words(FRAME.inFile, 'steps-{}.md'));
    const number = numberedHeading(passage)?.number;
    if (!pointer || !number) continue;
    const name = /steps-\d+\.md/.exec(pointer.source)?.[0] ?? '';
    if (!sources.has(name)) {
      const file = readSideFile(reading.skill, name, reading.log);
      if (!file)
        reading.log.note(
          'FILE_MISSING',
          `${name} was not found beside the skill, so its steps hold only a pointer to it. Open the skill in its folder.`,
        );
      if (file) namingFile(name, () => assertFencesPair(file));
      const found = file ? passagesOf(file) : [];
      reading.passages.push(...found);
      sources.set(name, byHeading(found));
    }
    const body = sources.get(name)?.get(passage.heading) ?? sources.get(name)?.get(number);
    if (body) passage.replace(pointer, body);
  }
  return outline;
}

/** Nothing for markdown that is not laid out as our export. `live` is for `passagesOf`. */
export function readExport(skill: Skill, log: Log, live?: Liveness, knownName?: string): ReadExport | undefined {
  const all = passagesOf(skill, live);
  const isSubFlow = (passage: Passage): boolean => subFlowNameOf(passage) !== undefined;
  const main = all.slice(0, all.some(isSubFlow) ? all.findIndex(isSubFlow) : undefined);
  const guide = titled(main, HEADINGS.steps);
  const hasGuide = guide?.find(FRAME.guide) ?? guide?.find(EARLIER.guide);
  const isLaidOut = guide && (hasGuide || guide.find(words(WAYS.start, WAYS.step)));
  const title = main.find(({ depth }) => depth === 1);
  const namesSource = title?.comments.some((comment) => comment.takeWhole(FRAME.source));
  if (isLaidOut || namesSource) assertFencesPair(skill);
  if (!isLaidOut) return undefined;

  const settings = settingsOf(skill.frontmatter);
  const name = knownName || new Line(title?.heading).text || settings.name || skill.name || 'workflow';
  const subAgentFlows: ReadDocument['subAgentFlows'] = [];
  const callers = new Map<string, Fields | undefined>();
  const reading: Reading = { skill, log, prefix: agentPrefix(name), passages: [...all], subFlow };

  function passagesOfFlow(agent: string): { passages: Passage[]; frontmatter: Fields } | undefined {
    const from = all.findIndex((passage) => subFlowNameOf(passage) === agent);
    const to = all.findIndex((passage, index) => index > from && isSubFlow(passage));
    if (from >= 0) return { passages: all.slice(from, to < 0 ? undefined : to), frontmatter: {} };
    const file =
      /^[\w-]+$/.test(agent) && (readSideFile(skill, `${agent}.md`, log) ?? readAgentFile(skill, agent, log));
    const passages = file ? passagesOf(file) : [];
    if (!file || !passages.some(isSubFlow)) return undefined;
    namingFile(`${agent}.md`, () => assertFencesPair(file));
    reading.passages.push(...passages);
    return { passages, frontmatter: file.frontmatter };
  }

  function subFlow(agent: string, purpose: string | undefined): Fields | undefined {
    if (callers.has(agent)) return callers.get(agent);
    callers.set(agent, undefined);
    const { passages = [], frontmatter = {} } = passagesOfFlow(agent) ?? {};
    const head = passages.find(isSubFlow);
    if (!head) return undefined;
    takeInstructions(passages);
    const flow = readFlow(head, passages, readValues(titled(passages, HEADINGS.values), skill), reading);
    const about = asText(frontmatter.description);
    const named = new Line(about).takeWhole(AGENT.flowDescription)?.[0]?.source;
    const slug = agent.slice(reading.prefix.length);
    // A sub-flow is exported once for each way in which its callers set it up.
    const options = agentOptionsIn(frontmatter);
    const first = agent.replace(/-\d+$/, '');
    const twin = subAgentFlows.find(
      ({ id, nodes, connections }) => id === first && isSame([nodes, connections], [flow.nodes, flow.connections]),
    );
    const isTwin = twin && !isSame(callers.get(first), { subAgentFlowId: first, ...options });
    const isPurpose = oneLine(about ?? '') === purpose;
    const description = named || isPurpose ? undefined : about;
    if (isTwin) twin.name = named ?? twin.name;
    else subAgentFlows.push({ id: agent, name: named ?? slug, description, ...flow });
    callers.set(agent, { subAgentFlowId: isTwin ? first : agent, ...options });
    return { ...callers.get(agent), ...(isPurpose && { description: about }) };
  }

  const description = settings.description ?? title?.takeQuote();
  const values = readValues(titled(main, HEADINGS.values), skill);
  const document: ReadDocument = {
    schemaVersion: SCHEMA_VERSION,
    id: toName(name, 'workflow'),
    name,
    description: description === words(FRAME.description, name) ? undefined : description,
    version: '1.0.0',
    inputs: values.inputs,
    instructions: takeInstructions(main),
    attachments: values.attachments,
    slashCommandOptions: settings.options,
    ...readFlow(guide, withBodies(main.slice(main.indexOf(guide)), reading), values, reading),
    subAgentFlows,
  };
  // The copy has no `undefined`, which a merge would take for a value.
  return { document: JSON.parse(JSON.stringify(document)), main, passages: reading.passages };
}
