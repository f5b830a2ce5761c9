import { isKindName, KIND_NAMES, type KindName } from '../../workflow/kinds/index.ts';
import { MCP_MODES } from '../../workflow/mcp/action.ts';
import { isRecord } from '../../workflow/values.ts';
import { keyword } from '../conform.ts';
import {
  changeKind,
  moveMisplacedValues,
  OLDER_MODES,
  upgradeAction,
  withOldBranchKindReplaced,
} from '../old-names.ts';
import { type Fields, type Log, quoted, setAside } from '../report.ts';
import type { TypedNode } from '../shape.ts';
import { coerce } from './values.ts';

const KIND_SPELLINGS = new Map([...KIND_NAMES, 'branch'].map((name) => [keyword(name), name]));

/** The current name of each MCP mode, by any older or current name as a keyword. */
const MODE_SPELLINGS = new Map(
  [...OLDER_MODES, ...MCP_MODES.map((mode) => [mode, mode])].map(([name, mode]) => [keyword(name), mode]),
);

/** Upgrades for the data of each kind. An entry changes the data in place, and may change the node's kind. */
const UPGRADES: Partial<Record<KindName, (data: Fields, log: Log, node: TypedNode) => void>> = {
  switch: addDefaultBranch,
  subAgent: upgradeAgent,
  skill: upgradeSkill,
  ifElse({ branches }, log, node) {
    if (Array.isArray(branches) && branches.length > 2) changeKind(node, 'switch', log);
  },
  askUserQuestion(data, log) {
    if (!Array.isArray(data.options) || !data.options.some((option) => typeof option === 'string')) return;
    data.options = data.options.map((option) => (typeof option === 'string' ? { label: option } : option));
    log.note('VALUE_CONVERTED', 'Options written as plain text are now labels.');
  },
  mcp(written, log, node) {
    node.data = upgradeAction(written, log);
    guessMode(node.data, log);
    moveMisplacedValues(node.data, log, coerce);
  },
};

export function upgradeNode(node: TypedNode, log: Log): void {
  const writtenKind = withKnownSpelling(node.type);
  const currentKind = withOldBranchKindReplaced(writtenKind, node.data);
  changeKind(node, currentKind, log);
  if (!isKindName(currentKind)) {
    log.note('KIND_UNKNOWN', `The kind ${quoted(writtenKind)} is unknown. It is kept as a placeholder.`);
  }
  // The old kind `branch` is no kind name today. So it becomes `ifElse` or `switch` above, but gets none of their upgrades.
  if (isKindName(writtenKind)) UPGRADES[writtenKind]?.(node.data, log, node);
}

/** Corrects the spelling of a kind's name. A name that is like no kind's is returned as it is. */
function withKnownSpelling(kind: string): string {
  if (isKindName(kind)) return kind;
  return KIND_SPELLINGS.get(keyword(kind)) ?? kind;
}

function guessMode(data: Fields, log: Log): void {
  if (MCP_MODES.some((mode) => mode === data.mode)) return;
  const mode = MODE_SPELLINGS.get(keyword(data.mode)) ?? 'detailed';
  setAside(data, 'mode', data.mode);
  log.note('VALUE_SET_ASIDE', `The mode ${quoted(data.mode)} is unknown, so the step opens as "${mode}".`);
  data.mode = mode;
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

/** Before `agentDefinition` existed, `prompt` was the body of the agent's file rather than its task. */
function upgradeAgent(data: Fields, log: Log): void {
  // An export writes no file for an agent that already exists. Its text must stay in `prompt`, or it would be lost.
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
