// Format 1.5.0 gives a meaning to names that an older file was free to use for something else.
import { isPlainlyACheck } from './command-text.ts';
import { type Fields, keepAsUnknownKind, recordsOf, reserveNames, type SetAside } from './migration-parts.ts';

/** The new fields of a step's `data`, by kind. */
const NEW_DATA_FIELDS = new Map<unknown, string[]>([
  ['shell', ['description', 'recheck', 'recheckUndecided']],
  ['mcp', ['direct', 'timeoutSeconds', 'sample']],
  ['end', ['outcome', 'message']],
]);

const RULE_LISTS = ['all', 'any'];

const branchRulesOf = (node: Fields): unknown[] =>
  recordsOf(node.data).flatMap(({ branches }) => recordsOf(branches).map(({ rule }) => rule));

/** Changes `document` in place. A field whose name is new in this format is set aside, so that it gains no meaning. */
export function to150(document: Fields, setAside: SetAside): void {
  reserveNames(document, ['autoLayout', 'copiedFrom', 'notSecrets', 'opened', 'refersTo', 'results'], setAside);
  reserveNames(document.mcpHooks, ['refersTo'], setAside);
  for (const hook of recordsOf(document.mcpHooks)) reserveNames(hook.expect, RULE_LISTS, setAside);
  reserveNames(document.attachments, ['inPluginRoot'], setAside);
  for (const flow of [document, ...recordsOf(document.subAgentFlows)]) {
    for (const node of recordsOf(flow.nodes)) migrateNode(node, setAside);
  }
}

/** Sets aside a node's fields whose names are new in this format, and adapts the kinds whose behaviour has changed. */
function migrateNode(node: Fields, setAside: SetAside): void {
  const { type, data } = node;
  reserveNames(node, ['onlyIf', 'verbatim', 'refersTo'], setAside);
  reserveNames(node.outputs, ['path', 'itemFields'], setAside);
  reserveNames(data, NEW_DATA_FIELDS.get(type) ?? [], setAside);
  if (type === 'subAgent' || type === 'subAgentFlow') recordsOf(data).forEach(keepAllTools);
  if (type === 'ifElse' || type === 'switch') reserveNames(branchRulesOf(node), RULE_LISTS, setAside);
  if (type === 'shell') recordsOf(data).forEach(askAboutRecheck);
  // The kind `workflow` is new in this format, so in an older file it was another tool's.
  if (type === 'workflow') keepAsUnknownKind(node, setAside);
}

/** A required command now runs again when files change. Only its author knows whether an older one is safe to repeat. */
function askAboutRecheck(data: Fields): void {
  if (data.required && !isPlainlyACheck(String(data.command))) data.recheckUndecided = true;
}

/** Empty text gave an agent every tool, and now gives it none. */
function keepAllTools(data: Fields): void {
  if (typeof data.tools === 'string' && /^[\s,]*$/.test(data.tools)) delete data.tools;
}
