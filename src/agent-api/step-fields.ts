import { SCHEMA_VERSION } from '../workflow/document.ts';
import { messageOf, UserError } from '../workflow/errors.ts';
import { KIND_NAMES, KINDS, type KindName } from '../workflow/kinds/index.ts';
import { newId } from '../workflow/names.ts';
import type { KnownNode } from '../workflow/node.ts';
import { SingleRuleSchema } from '../workflow/rules.ts';
import { assertWorkflow } from '../workflow/shape.ts';
import { isRecord, listOf, patched, recordOf } from '../workflow/values.ts';
import { notFoundError } from './lookup.ts';

/** An agent neither sees nor sets these fields: Runsheet maintains them, or they come from older files. */
const INTERNAL_FIELDS = [
  'validationStatus',
  'subAgentFlowId',
  'variables',
  'allowedTools',
  'agentType',
  'recheckUndecided',
  'resolved',
];

const MCP_FIELDS =
  'server, and one of: tool + arguments {…} (direct: true has Runsheet call it, within timeoutSeconds); tool + intent (the agent derives arguments); task (it picks the tool too)';

function fieldsOf(kind: KindName): [string, unknown][] {
  return Object.entries(KINDS[kind].schema.properties).filter(([name]) => !INTERNAL_FIELDS.includes(name));
}

/** Describes fields in short, such as `label, parallel: boolean`. Ids are left out, because Runsheet makes them. */
function signature(fields: [string, unknown][]): string {
  const described = fields.filter(([name]) => name !== 'id');
  return described.map(([name, schema]) => fieldSignature(name, recordOf(schema))).join(', ');
}

/** Describes one field by its JSON schema. A text field gets only its name. */
function fieldSignature(name: string, schema: Record<string, unknown>): string {
  // A rule is shown as one comparison. The schema of `edit_workflow` tells the agent about `all` and `any`.
  if (name === 'rule') return `rule: {${signature(Object.entries(SingleRuleSchema.properties))}}`;
  if (Array.isArray(schema.enum)) return `${name}: ${schema.enum.join('|')}`;
  const itemFields = recordOf(schema.items).properties;
  if (isRecord(itemFields)) return `${name}: [{${signature(Object.entries(itemFields))}}]`;
  if (isRecord(schema.properties)) return `${name}: {${signature(Object.entries(schema.properties))}}`;
  // A union, such as a rule's `to`, is shown as text.
  if (schema.type === 'string' || schema.anyOf) return name;
  return `${name}: ${schema.type}`;
}

/** The fields of one kind, for its line in `describeKinds`. That text mentions `label` once, for all kinds. */
function describeFields(kind: KindName): string {
  if (KINDS[kind].action) return MCP_FIELDS;
  // A switch has the same fields as an ifElse, so they are not listed twice.
  if (kind === 'switch') return 'as for ifElse';
  return signature(fieldsOf(kind).filter(([name]) => name !== 'label'));
}

/** The agent's guide to the steps: a line for each kind with its fields, and then hand-written notes on using them. */
export function describeKinds(): string {
  const lines = KIND_NAMES.map((kind) => {
    const { summary, mainFlowOnly } = KINDS[kind];
    const fields = describeFields(kind);
    const sentence = `${kind}: ${summary}${mainFlowOnly ? ' (main flow only)' : ''}.`;
    return fields ? `${sentence} Data: ${fields}` : sentence;
  });
  return [
    ...lines,
    '',
    "Every kind's data also takes label, its title.",
    'A field without a type is text, which may use {{inputs.NAME}}, {{files.NAME}}, {{steps.NAME}} and {{steps.NAME.FIELD}}. {{steps.NAME?}} may be empty; {{literal:x}} is the text {{x}}.',
    'A shell step takes variables only in env, and has the fields stderr and exitCode.',
    'A required shell step runs again before a run completes if files have changed. Set recheck: false on an action such as a deploy.',
    'An end with outcome "failure" fails the run, with its message as the reason.',
    'Wire a forEach body from its port "each" back to it; there it has the fields item and index. A parallel body is one subAgent or subAgentFlow.',
    'Each branch or option is a port. It keeps its wires while it keeps its label or id.',
    'Several wires from one port run in parallel. A wire to an earlier step is a loop.',
    "A workflow step takes a file's name without .json. Its fields are that file's results.",
    'Adding a subAgentFlow step makes a sub-flow of the same name, with a start and an end.',
  ].join('\n');
}

/** Refuses a new condition for a branch that keeps its rule, since the condition would have no effect. */
function assertConditionCounts(old: Record<string, unknown>, given: Record<string, unknown>): void {
  const keepsRule = old.rule && given.rule === undefined;
  const hasNewCondition = given.condition && given.condition !== old.condition;
  if (keepsRule && hasNewCondition) {
    throw new UserError('invalid', `A rule decides "${old.label}", so no condition counts. Give rule: null with it.`);
  }
}

/**
 * Gives ids to the branches or options that an agent has sent. One without an id updates the old item with the same
 * label, and so keeps its wire. If there is no such item, it is new.
 */
function withIds(items: unknown[], oldItems: unknown, field: 'branches' | 'options'): unknown[] {
  const givenIds = new Set(items.map((item) => recordOf(item).id));
  const unclaimed = listOf(oldItems)
    .filter(isRecord)
    .filter(({ id }) => !givenIds.has(id));
  /** Each old item is given out only once. */
  function claimByLabel(label: unknown): Record<string, unknown> | undefined {
    const index = unclaimed.findIndex((old) => old.label === label);
    return index < 0 ? undefined : unclaimed.splice(index, 1)[0];
  }
  return items.map((item) => {
    if (!isRecord(item)) return item;
    const old = item.id === undefined ? claimByLabel(item.label) : undefined;
    if (old) assertConditionCounts(old, item);
    const blank = field === 'branches' ? { id: newId('branch'), label: '', condition: '' } : { id: newId('option') };
    // An agent removes a rule with null, and a patch does so with undefined.
    const patch = item.rule === null ? { ...item, rule: undefined } : item;
    return patched<Record<string, unknown>>(old ?? blank, patch);
  });
}

/** Turns an agent's fields into a patch for the step's data. Throws for an unknown field or an invalid value. */
export function dataPatch(node: KnownNode, given: Record<string, unknown>): Record<string, unknown> {
  const current: Record<string, unknown> = node.data;
  const known = fieldsOf(node.type).map(([name]) => name);
  const entries = Object.entries(given).map(([field, value]): [string, unknown] => {
    if (!known.includes(field)) throw notFoundError(`${node.type} field`, field, known);
    const isPortList = Array.isArray(value) && (field === 'branches' || field === 'options');
    if (isPortList) return [field, withIds(value, current[field], field)];
    // An agent removes a field with null, and a patch does so with undefined.
    return [field, value ?? undefined];
  });
  const patch = Object.fromEntries(entries);
  // The validator takes only whole workflows, so the step is checked inside an empty one.
  const nodes = [{ ...node, data: patched(current, patch) }];
  try {
    assertWorkflow({ schemaVersion: SCHEMA_VERSION, id: '', name: '', version: '', nodes, connections: [] });
  } catch (error) {
    // The path to the step in that made-up workflow would mean nothing to the agent.
    throw new UserError('invalid', messageOf(error).replace(/^.*?\/nodes\/0\//, ''));
  }
  return patch;
}
