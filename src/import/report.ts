import { SCHEMA_VERSION } from '../workflow/document.ts';
import type { Fields } from '../workflow/migration-parts.ts';
import { excerpt, recordOf } from '../workflow/values.ts';

/** One change that reading made to a file. */
export interface Repair {
  /** Stable: programs match on it. */
  code: RepairCode;
  message: string;
  nodeId?: string;
  /** The sub-flow that the change is in; absent for the main flow. */
  flowId?: string;
}

/** Conversions that keep the meaning and may affect every step. Each is reported once, with a count. */
const ROUTINE = {
  NULLS_REMOVED: ['field', 'Removed null, which means "not set"'],
  CHOICE_IDS_ADDED: ['choice', 'Gave options and branches an id'],
  PORTS_RENAMED: ['wire', 'Renamed older port spellings to "input" and "output"'],
  PORTS_BOUND: ['wire', 'Tied wires to their option or branch instead of its position'],
  WIRE_IDS_ADDED: ['wire', 'Gave wires an id'],
  NAMES_ADDED: ['step', 'Named steps that had no name'],
  POSITIONS_ADDED: ['node', 'Laid out nodes that had no position of their own'],
  AGENT_PROMPTS_MOVED: ['step', "Moved a sub-agent's prompt to its definition, which is what it meant then"],
  SKILL_SCOPES_RENAMED: ['step', 'Renamed the skill scope "personal" to "user"'],
  SKILL_MODES_ADDED: ['step', 'Set skills with no execution mode to "execute"'],
  MCP_MODES_ADDED: ['step', 'Opened MCP steps that had no mode as "detailed"'],
  MCP_NAMES_UPDATED: ['step', 'Renamed MCP modes and their configs to the current names'],
  MCP_TOOL_LISTS_UPDATED: ['step', 'Rewrote stored tool lists in the current form'],
} as const;

type RoutineCode = keyof typeof ROUTINE;

/** Changes that each get a line of their own. */
export type NotedCode =
  | 'AGENT_FILE_MISSING'
  | 'COMMAND_FOUND'
  | 'COMMENTS_IGNORED'
  | 'DEPENDENCY_MISSING'
  | 'EDGES_CONVERTED'
  | 'FENCE_UNCLOSED'
  | 'FIELD_ADDED'
  | 'EXPORT_OF_WORKFLOW'
  | 'FILE_ATTACHED'
  | 'FILE_MISSING'
  | 'FILE_NOT_ATTACHED'
  | 'FRONTMATTER_REPAIRED'
  | 'FRONTMATTER_UNREADABLE'
  | 'GROUP_MISSING'
  | 'HOOKS_MOVED'
  | 'ID_CHANGED'
  | 'KEY_REPEATED'
  | 'KIND_CONVERTED'
  | 'KIND_UNKNOWN'
  | 'MARKDOWN_CONVERTED'
  | 'MCP_CONFIG_PRESERVED'
  | 'NEXUS_CONVERTED'
  | 'NODE_ID_CHANGED'
  | 'NODE_RENAMED'
  | 'REFERENCE_CHANGED'
  | 'NOT_IN_MARKDOWN'
  | 'NUMBER_ROUNDED'
  | 'PHASE_MOVED'
  | 'PLUGIN_ROOT_USED'
  | 'PORT_CHANGED'
  | 'PORT_GUESSED'
  | 'SECTION_PLACED'
  | 'START_AND_END_ADDED'
  | 'SWITCH_ADDED'
  | 'SWITCH_DEFAULT_ADDED'
  | 'SWITCH_DEFAULT_MOVED'
  | 'UNWRAPPED'
  | 'VALUE_CONVERTED'
  | 'VALUE_SET_ASIDE'
  | 'WIRE_LEFT_LOOSE';

type RepairCode = NotedCode | RoutineCode;

/** Something is missing, was guessed, or would run, so the user has to look at it. */
const URGENT_CODES = new Set<RepairCode>([
  'AGENT_FILE_MISSING',
  'COMMAND_FOUND',
  'DEPENDENCY_MISSING',
  'FENCE_UNCLOSED',
  'FILE_MISSING',
  'FILE_NOT_ATTACHED',
  'FRONTMATTER_UNREADABLE',
  'KIND_UNKNOWN',
  'PLUGIN_ROOT_USED',
  'PORT_GUESSED',
  'WIRE_LEFT_LOOSE',
]);

export const needsAttention = ({ code }: Repair): boolean => URGENT_CODES.has(code);

export const urgentFirst = (repairs: Repair[]): Repair[] =>
  repairs.toSorted((a, b) => Number(needsAttention(b)) - Number(needsAttention(a)));

export type { Fields };

/** Records the changes to one file, one flow or one node. */
export interface Log {
  note(code: NotedCode, message: string): void;
  count(code: RoutineCode): void;
  on(node: Fields): Log;
  inFlow(subFlow: Fields): Log;
}

interface Entry {
  code: NotedCode;
  message: string;
  node?: Fields;
  subFlow?: Fields;
}

export function createReport(): { log: Log; repairs(): Repair[] } {
  const entries: Entry[] = [];
  const counts = new Map<RoutineCode, number>();
  function count(code: RoutineCode): void {
    counts.set(code, (counts.get(code) ?? 0) + 1);
  }
  function logFor(subFlow?: Fields, node?: Fields): Log {
    return {
      count,
      note(code, message) {
        entries.push({ code, message, node, subFlow });
      },
      on: (otherNode) => logFor(subFlow, otherNode),
      inFlow: (otherFlow) => logFor(otherFlow),
    };
  }
  return { log: logFor(), repairs: () => [...entries.map(toRepair), ...Array.from(counts, toSummary)] };
}

function toSummary([code, times]: [RoutineCode, number]): Repair {
  const [noun, change] = ROUTINE[code];
  return { code, message: `${change} (${times} ${noun}${times === 1 ? '' : 's'}).` };
}

/** Runs last, so that a repair names its node by the id and title that it ended up with. */
function toRepair({ code, message, node, subFlow }: Entry): Repair {
  const flowPrefix = subFlow ? `In sub-flow ${quoted(subFlow.name)}: ` : '';
  const stepPrefix = node ? `${excerpt(labelOrName(node), 60)}: ` : '';
  const repair: Repair = { code, message: flowPrefix + stepPrefix + message };
  if (node) repair.nodeId = String(node.id);
  if (subFlow) repair.flowId = String(subFlow.id);
  return repair;
}

function labelOrName({ data, name }: Fields): string {
  const { label } = recordOf(data);
  return typeof label === 'string' && label !== '' ? label : String(name);
}

/** Quotes a value from the file, shortened to fit in a sentence. */
export function quoted(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(excerpt(value, 60));
  return excerpt(JSON.stringify(value) ?? 'nothing', 60);
}

/** Keeps a value that cannot stay in its field, in an `originalValues` list on the same object. */
export function setAside(owner: Fields, field: string, value: unknown): void {
  const kept = owner.originalValues ?? [];
  const list = Array.isArray(kept) ? kept : [kept];
  list.push({ field, value });
  owner.originalValues = list;
}

/** For `migrate`: sets aside a field whose name a later format uses, so that it keeps its value but has no effect. */
export const settingAsideWithNote =
  (log: Log) =>
  (owner: Fields, field: string): void => {
    const what = field === 'type' ? `The kind ${quoted(owner.type)}` : `"${field}"`;
    setAside(owner, field, owner[field]);
    delete owner[field];
    // Only a node has `data`, and a note about a node should name it.
    const ownerLog = 'data' in owner ? log.on(owner) : log;
    ownerLog.note(
      'VALUE_SET_ASIDE',
      `${what} meant nothing in this file's format, and is kept in "originalValues". If it is meant as in format ${SCHEMA_VERSION}, set "schemaVersion" to that in the original file.`,
    );
  };
