import { SCHEMA_VERSION } from '../../workflow/document.ts';
import { FieldReader } from '../../workflow/fields.ts';
import { phaseName } from '../../workflow/flows.ts';
import { depthsOf, type Precedence } from '../../workflow/graph/depths.ts';
import { INPUT_PORT, OUTPUT_PORT } from '../../workflow/kinds/kind.ts';
import { nameClaimer, toName } from '../../workflow/names.ts';
import {
  type PluginHook,
  pluginHookId,
  pluginHookKey,
  readFailureMode,
  splitToolName,
  toMcpHook,
  usualServerOf,
} from '../../workflow/plugin-hook.ts';
import { groupBy, isRecord } from '../../workflow/values.ts';
import { assertNodeCount, refusal } from '../refusal.ts';
import { type Fields, type Log, quoted } from '../report.ts';
import { promptOf, sectionsOf } from './prompt.ts';

/** Nexus's own example of injection calls its list `enhanced_phases`. */
const PHASE_LISTS = ['phases', 'enhanced_phases'];
const TASK = { name: 'task', description: 'What the workflow is to do', required: true };
const REMARKS = ['notes', 'workflow_notes', 'success_criteria', 'failure_criteria'];

interface Phase {
  id: string;
  fields: FieldReader;
}

export function isNexusYaml(text: string): boolean {
  if (/^\s*[{[]|"nodes" ?:/.test(text)) return false;
  return /^[ \t]*(?:enhanced_)?phases[ \t]*:|^["']phases["']:/m.test(text);
}

export function isNexusWorkflow(value: unknown): value is Fields {
  return isRecord(value) && !('nodes' in value) && PHASE_LISTS.some((key) => key in value);
}

/** Converts the phases into a chain of prompt steps. Later passes lay it out, as for any file without positions. */
export function fromNexus(document: Fields, log: Log): Fields {
  const root = new FieldReader(document);
  const listKey = PHASE_LISTS.find((key) => root.has(key)) ?? 'phases';
  const listed = root
    .mappings(listKey)
    .map((fields) => ({ id: fields.text('id') ?? fields.text('name') ?? fields.requiredText('id'), fields }));
  if (listed.length === 0) throw refusal('The Nexus workflow lists no phases. Add one under "phases".');
  assertNodeCount(listed.length + 2);
  log.note('NEXUS_CONVERTED', 'This is a Nexus phase workflow. Each phase is now a prompt step that has its phase.');

  const claim = nameClaimer(['start', 'end']);
  const steps = inDependencyOrder(listed, log).map((phase) => ({ ...phase, name: claim(toName(phase.id, 'phase')) }));
  const node = (type: string, name: string, data: Fields): Fields => ({ id: name, type, name, data });
  const phaseNodes = steps.map(({ id, name, fields }, index) => {
    const { prompt, unused } = promptOf(id, fields);
    const task = index === 0 ? `The task: {{inputs.${TASK.name}}}\n\n` : '';
    const data = { label: fields.text('name') ?? id, prompt: task + prompt };
    return { ...node('prompt', name, data), phase: id, ...keptAsNexus(unused) };
  });
  const chain = ['start', ...steps.map(({ name }) => name), 'end'];
  const remarks = sectionsOf(Object.entries(document).filter(([key]) => REMARKS.includes(key)));
  const note = {
    ...node('note', claim('notes'), { label: 'From Nexus', text: remarks }),
    style: { width: 420, height: 240 },
  };
  const usedKeys = ['name', 'description', 'version', listKey, ...REMARKS];
  return {
    schemaVersion: SCHEMA_VERSION,
    id: root.has('name') ? toName(root.text('name')?.toLowerCase() ?? '', 'workflow') : undefined,
    name: root.text('name'),
    description: root.text('description') ?? '',
    version: root.text('version') ?? '1.0.0',
    inputs: [{ ...TASK }],
    nodes: [
      node('start', 'start', { label: 'Start' }),
      ...phaseNodes,
      node('end', 'end', { label: 'End' }),
      ...(remarks ? [note] : []),
    ],
    connections: chain
      .slice(1)
      .map((to, index) => ({ id: `to-${to}`, from: chain[index], to, fromPort: OUTPUT_PORT, toPort: INPUT_PORT })),
    ...hooksOf(steps),
    ...keptAsNexus(Object.entries(document).filter(([key]) => !usedKeys.includes(key))),
  };
}

function keptAsNexus(entries: [string, unknown][]): Fields {
  return entries.length > 0 ? { nexus: Object.fromEntries(entries) } : {};
}

/** Keeps the listed order, except that a phase moves after the phases that it depends on. */
function inDependencyOrder(phases: Phase[], log: Log): Phase[] {
  const ids = new Set<string>();
  for (const { id, fields } of phases) {
    if (ids.has(id)) throw fields.refusal('id', `repeats ${quoted(id)}. Give each phase an id of its own.`);
    ids.add(id);
  }
  const pairs = phases.flatMap(({ id, fields }) =>
    [...fields.names('depends_on'), ...fields.names('dependencies')].flatMap((earlier): Precedence[] => {
      if (ids.has(earlier)) return [{ earlier, later: id }];
      log.note('DEPENDENCY_MISSING', `The phase ${quoted(id)} depends on ${quoted(earlier)}, which does not exist.`);
      return [];
    }),
  );
  const { depths, cycle } = depthsOf(pairs);
  if (cycle)
    throw refusal(`These phases depend on each other in a cycle: ${cycle.join(' → ')}. Remove one dependency.`);
  const places = new Map(phases.map(({ id }, index) => [id, index]));
  const placeOf = (id: string): number => places.get(id) ?? 0;
  const needs = groupBy(pairs, ({ later }) => later);
  for (const id of depths.keys()) {
    const last = (needs.get(id) ?? []).reduce((most, { earlier }) => Math.max(most, placeOf(earlier)), -1);
    if (last <= placeOf(id)) continue;
    places.set(id, last);
    log.note('PHASE_MOVED', `The phase ${quoted(id)} now comes after the phases that it depends on.`);
  }
  const depthOf = (id: string): number => depths.get(id) ?? 0;
  return phases.toSorted((a, b) => placeOf(a.id) - placeOf(b.id) || depthOf(a.id) - depthOf(b.id));
}

function hooksOf(steps: (Phase & { name: string })[]): Fields {
  const claim = nameClaimer();
  const hooks = steps.flatMap(({ id, name, fields }) =>
    fields.mappings('mcp_hooks').map((entry) => ({ ...readMcpHook(entry), phase: phaseName(id), nodeId: name })),
  );
  const checks = new Map(
    hooks
      .filter(({ source }) => source.required)
      .map(({ source: { plugin, hook, reason = 'The Nexus workflow requires it' }, phase }) => [
        `${pluginHookKey({ plugin, hook })} ${phase}`,
        { plugin, hook, phase, reason },
      ]),
  );
  const mcpHooks = hooks.map(({ source, unused, phase, nodeId }) => ({
    ...toMcpHook(source, claim(pluginHookId(source, phase)), nodeId),
    ...keptAsNexus(unused),
  }));
  return { ...(hooks.length > 0 && { mcpHooks }), ...(checks.size > 0 && { requiredChecks: [...checks.values()] }) };
}

const HOOK_KEYS = [
  'plugin',
  'hook',
  'description',
  'mcp_tools',
  'inputs',
  'outputs',
  'required',
  'reason',
  'failure_mode',
  'failure_criteria',
];

/** Reads one entry of a phase's `mcp_hooks`. Also returns the fields that Runsheet does not use. */
function readMcpHook(entry: FieldReader): { source: PluginHook; unused: [string, unknown][] } {
  const plugin = entry.requiredText('plugin');
  const tools = entry.names('mcp_tools').map(splitToolName);
  const failureMode = readFailureMode(entry);
  const source = {
    plugin,
    hook: entry.requiredText('hook'),
    description: entry.text('description'),
    server: tools.find(({ server }) => server)?.server ?? usualServerOf(plugin),
    tools: tools.map(({ name }) => ({ name })),
    inputs: entry.lines('inputs'),
    outputs: entry.lines('outputs'),
    required: entry.flag('required') ?? failureMode === 'fail_workflow',
    reason: entry.text('reason'),
    failureMode,
    failureCriteria: entry.text('failure_criteria'),
  };
  return { source, unused: Object.entries(entry.raw).filter(([key]) => !HOOK_KEYS.includes(key)) };
}
