import { SCHEMA_VERSION } from '../../workflow/document.ts';
import { FieldReader } from '../../workflow/fields.ts';
import { nameClaimer, toName } from '../../workflow/names.ts';
import { isRecord } from '../../workflow/values.ts';
import { newNode, wiresAlong, withStartAndEnd } from '../chain.ts';
import { assertNodeCount, refusal } from '../refusal.ts';
import type { Fields, Log } from '../report.ts';
import { hooksOf } from './hooks.ts';
import { inDependencyOrder, keptAsNexus, type NamedPhase, readPhase } from './phases.ts';
import { promptOf, sectionsOf } from './prompt.ts';

/** Nexus's own example of injection calls its list `enhanced_phases`. */
const PHASE_LISTS = ['phases', 'enhanced_phases'];
const TASK = { name: 'task', description: 'What the workflow is to do', required: true };
const TASK_LINE = `The task: {{inputs.${TASK.name}}}\n\n`;
const REMARKS = ['notes', 'workflow_notes', 'success_criteria', 'failure_criteria'];

export function isNexusYaml(text: string): boolean {
  const looksLikeJson = /^\s*[{[]|"nodes" ?:/.test(text);
  if (looksLikeJson) return false;
  return /^[ \t]*(?:enhanced_)?phases[ \t]*:|^["']phases["']:/m.test(text);
}

export function isNexusWorkflow(value: unknown): value is Fields {
  return isRecord(value) && !('nodes' in value) && PHASE_LISTS.some((key) => key in value);
}

/** Converts the phases into a chain of prompt steps. Later passes lay it out, as for any file without positions. */
export function fromNexus(document: Fields, log: Log): Fields {
  const root = new FieldReader(document);
  const listKey = PHASE_LISTS.find((key) => root.has(key)) ?? 'phases';
  const listed = root.mappings(listKey).map(readPhase);
  if (listed.length === 0) throw refusal('The Nexus workflow lists no phases. Add one under "phases".');
  // The start and the end add two nodes.
  assertNodeCount(listed.length + 2);
  log.note('NEXUS_CONVERTED', 'This is a Nexus phase workflow. Each phase is now a prompt step that has its phase.');

  const claim = nameClaimer(['start', 'end']);
  const phases = inDependencyOrder(listed, log).map((phase) => ({ ...phase, name: claim(toName(phase.id, 'phase')) }));
  const steps = phases.map((phase, index) => promptStepOf(phase, { statesTask: index === 0 }));
  const chain = withStartAndEnd(steps);
  const remarks = sectionsOf(Object.entries(document).filter(([key]) => REMARKS.includes(key)));
  const notes = remarks ? [noteOf(claim('notes'), remarks)] : [];
  const name = root.text('name');
  // If there is no name, a later pass takes the name and the id from the file's name.
  const id = root.has('name') ? toName((name ?? '').toLowerCase(), 'workflow') : undefined;
  const usedKeys = ['name', 'description', 'version', listKey, ...REMARKS];
  return {
    schemaVersion: SCHEMA_VERSION,
    id,
    name,
    description: root.text('description') ?? '',
    version: root.text('version') ?? '1.0.0',
    inputs: [{ ...TASK }],
    nodes: [...chain, ...notes],
    connections: wiresAlong(chain).map((wire) => ({ id: `to-${wire.to}`, ...wire })),
    ...hooksOf(phases),
    ...keptAsNexus(Object.entries(document).filter(([key]) => !usedKeys.includes(key))),
  };
}

function promptStepOf({ id, name, fields }: NamedPhase, { statesTask }: { statesTask: boolean }): Fields {
  const { prompt, unused } = promptOf(id, fields);
  const data = { label: fields.text('name') ?? id, prompt: statesTask ? TASK_LINE + prompt : prompt };
  return { ...newNode('prompt', name, data), phase: id, ...keptAsNexus(unused) };
}

function noteOf(name: string, text: string): Fields {
  return { ...newNode('note', name, { label: 'From Nexus', text }), style: { width: 420, height: 240 } };
}
