import { isKindName, KIND_NAMES, KINDS } from '../workflow/kinds/index.ts';
import { NodeSchema } from '../workflow/node.ts';
import { isRecord } from '../workflow/values.ts';
import { conform, keyword, toNumber } from './conform.ts';
import { upgradeAction } from './mcp.ts';
import { type Fields, type Log, quoted, setAside } from './report.ts';

const KIND_SPELLINGS = new Map([...KIND_NAMES, 'branch'].map((name) => [keyword(name), name]));

export function shapeNode(node: Fields, unplaced: Set<object>, log: Log): void {
  if (!keepPosition(node, log)) unplaced.add(node);
  node.name ??= '';
  conform(node, NodeSchema, log);
  if (typeof node.type !== 'string' || !isRecord(node.data)) return;
  const type = currentKind(node.type, node.data, log);
  node.type = type;
  if (!isKindName(type)) {
    if (log.older) log.note('KIND_UNKNOWN', `The kind ${quoted(type)} is unknown. It is kept as a placeholder.`);
    return;
  }
  const data = type === 'mcp' ? upgradeAction(node.data, log) : node.data;
  node.data = data;
  if (log.older) upgradeData(type, data, log);
  conform(data, KINDS[type].schema, log);
}

function keepPosition(node: Fields, log: Log): boolean {
  const { position } = node;
  const point = Array.isArray(position) && position.length === 2 ? { x: position[0], y: position[1] } : position;
  if (isRecord(point) && toNumber(point.x) !== undefined && toNumber(point.y) !== undefined) {
    node.position = point;
    if (point !== position) log.note('VALUE_CONVERTED', 'The position was a list and is now "x" and "y".');
    return true;
  }
  if (position != null) {
    setAside(node, 'position', position);
    log.note('VALUE_SET_ASIDE', `"position" cannot be ${quoted(position)}, which is kept in "originalValues".`);
  }
  node.position = { x: 0, y: 0 };
  return false;
}

function currentKind(written: string, data: Fields, log: Log): string {
  const count = Array.isArray(data.branches) ? data.branches.length : 0;
  const isRespelled = log.older && !isKindName(written);
  let type = (isRespelled && KIND_SPELLINGS.get(keyword(written))) || written;
  if (type === 'branch') type = count === 2 && data.branchType !== 'switch' ? 'ifElse' : 'switch';
  else if (log.older && type === 'switch') addDefaultBranch(data, log);
  else if (log.older && type === 'ifElse' && count > 2) type = 'switch';
  if (type !== written) log.note('KIND_CONVERTED', `The kind ${quoted(written)} is now "${type}".`);
  return type;
}

/** Switches had no default branch at first. */
function addDefaultBranch({ branches }: Fields, log: Log): void {
  if (!Array.isArray(branches) || !branches.every(isRecord) || branches.some(({ isDefault }) => isDefault)) return;
  const named = branches.findLast(
    ({ label }) => typeof label === 'string' && /^(default|otherwise|else)$/i.test(label),
  );
  if (named) {
    named.isDefault = true;
    log.note('SWITCH_DEFAULT_ADDED', `The branch ${quoted(named.label)} is now marked as the default.`);
  } else {
    branches.push({ label: 'default', condition: 'No other branch applies', isDefault: true });
    log.note('SWITCH_DEFAULT_ADDED', 'The switch had no default branch, so an unwired one was added.');
  }
}

function upgradeData(type: string, data: Fields, log: Log): void {
  if (type === 'subAgent') upgradeAgent(data, log);
  if (type === 'skill') upgradeSkill(data, log);
  if (type === 'askUserQuestion' && Array.isArray(data.options) && data.options.some(isText)) {
    data.options = data.options.map((option) => (isText(option) ? { label: option } : option));
    log.note('VALUE_CONVERTED', 'Options written as plain text are now labels.');
  }
}

const isText = (value: unknown): value is string => typeof value === 'string';

/** Before `agentDefinition` existed, `prompt` was the body of the agent's file rather than its task. */
function upgradeAgent(data: Fields, log: Log): void {
  // No file is written for an agent that already exists, so there the text would never reach the export.
  const exists = data.commandFilePath || data.pluginName || data.builtInType;
  if (data.agentDefinition != null || exists || !data.prompt) return;
  data.agentDefinition = data.prompt;
  data.prompt = '';
  log.count('AGENT_PROMPTS_MOVED');
}

function upgradeSkill(data: Fields, log: Log): void {
  if (data.scope === 'personal') {
    data.scope = 'user';
    log.count('SKILL_SCOPES_RENAMED');
  }
  if (data.executionMode == null) {
    data.executionMode = 'execute';
    log.count('SKILL_MODES_ADDED');
  }
}
