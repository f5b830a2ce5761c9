import { excerpt, isRecord } from '../workflow/values.ts';

/** One change that reading made to a file. */
export interface Repair {
  /** Stable: programs match on it. */
  code: string;
  message: string;
  nodeId?: string;
  /** The sub-flow that the change is in; absent for the main flow. */
  flowId?: string;
}

/** Conversions that keep the meaning and may touch every step: each gets one line, with a count. */
const ROUTINE = {
  NULLS_REMOVED: ['field', 'Removed null, which means "not set"'],
  CHOICE_IDS_ADDED: ['choice', 'Gave options and branches an id'],
  PORTS_RENAMED: ['wire', 'Renamed older port spellings to "input" and "output"'],
  PORTS_BOUND: ['wire', 'Tied wires to their option or branch instead of its position'],
  PORT_COUNTS_CORRECTED: ['step', 'Corrected the stored number of ports'],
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

/** A JSON object that has not been checked yet. */
export type Fields = Record<string, unknown>;

/** Where changes are written down, for one file, one flow or one node. */
export interface Log {
  /** The file is from before the current format. */
  older: boolean;
  note(code: string, message: string): void;
  count(code: keyof typeof ROUTINE): void;
  on(node: Fields): Log;
  inFlow(subFlow: Fields): Log;
}

interface Entry {
  code: string;
  message: string;
  node?: Fields;
  subFlow?: Fields;
}

export function createReport(): { logFor(older: boolean): Log; repairs(): Repair[] } {
  const entries: Entry[] = [];
  const counts = new Map<keyof typeof ROUTINE, number>();
  const count: Log['count'] = (code) => void counts.set(code, (counts.get(code) ?? 0) + 1);
  const logFor = (older: boolean, subFlow?: Fields, node?: Fields): Log => ({
    older,
    count,
    note: (code, message) => void entries.push({ code, message, node, subFlow }),
    on: (other) => logFor(older, subFlow, other),
    inFlow: (other) => logFor(older, other),
  });
  const summaries = (): Repair[] =>
    Array.from(counts, ([code, times]) => {
      const [noun, what] = ROUTINE[code];
      return { code, message: `${what} (${times} ${noun}${times === 1 ? '' : 's'}).` };
    });
  return { logFor, repairs: () => [...entries.map(toRepair), ...summaries()] };
}

/** Runs last, so that a repair names its node by the id and title that it ended up with. */
function toRepair({ code, message, node, subFlow }: Entry): Repair {
  const label = isRecord(node?.data) && node.data.label;
  const title = node ? `${excerpt(String((typeof label === 'string' && label) || node.name), 60)}: ` : '';
  const place = subFlow ? `In sub-flow ${quoted(subFlow.name)}: ` : '';
  return {
    code,
    message: place + title + message,
    ...(node && { nodeId: String(node.id) }),
    ...(subFlow && { flowId: String(subFlow.id) }),
  };
}

/** A value from the file, short enough for a sentence. */
export function quoted(value: unknown): string {
  return typeof value === 'string'
    ? JSON.stringify(excerpt(value, 60))
    : excerpt(JSON.stringify(value) ?? 'nothing', 60);
}

/** Keeps a value that cannot stay in its field, in an `originalValues` list on the same object. */
export function setAside(owner: Fields, field: string, value: unknown): void {
  const kept = owner.originalValues ?? [];
  const list = Array.isArray(kept) ? kept : [kept];
  list.push({ field, value });
  owner.originalValues = list;
}
