// Format 1.5.0 gives a meaning to names that an older file was free to use for something else.
import { isPlainlyACheck } from './command-text.ts';
import { type Fields, recordsOf, reserveNames, type SetAside } from './migration-parts.ts';

/** The new fields of a step's `data`, by kind. */
const NEW_DATA_FIELDS = new Map<unknown, string[]>([
  ['shell', ['description', 'recheck', 'recheckUndecided']],
  ['mcp', ['direct', 'timeoutSeconds', 'sample']],
  ['end', ['outcome', 'message']],
]);

const RULE_LISTS = ['all', 'any'];

const branchRulesOf = (node: Fields): unknown[] =>
  recordsOf(node.data).flatMap(({ branches }) => recordsOf(branches).map(({ rule }) => rule));

export function to150(document: Fields, setAside: SetAside): void {
  reserveNames(document, ['autoLayout', 'copiedFrom', 'notSecrets', 'opened', 'refersTo', 'results'], setAside);
  reserveNames(document.mcpHooks, ['refersTo'], setAside);
  for (const hook of recordsOf(document.mcpHooks)) reserveNames(hook.expect, RULE_LISTS, setAside);
  reserveNames(document.attachments, ['inPluginRoot'], setAside);
  for (const flow of [document, ...recordsOf(document.subAgentFlows)]) {
    for (const node of recordsOf(flow.nodes)) {
      reserveNames(node, ['onlyIf', 'verbatim', 'refersTo'], setAside);
      reserveNames(node.outputs, ['path', 'itemFields'], setAside);
      reserveNames(node.data, NEW_DATA_FIELDS.get(node.type) ?? [], setAside);
      if (node.type === 'subAgent' || node.type === 'subAgentFlow') recordsOf(node.data).forEach(keepAllTools);
      if (node.type === 'ifElse' || node.type === 'switch') reserveNames(branchRulesOf(node), RULE_LISTS, setAside);
      if (node.type === 'shell') recordsOf(node.data).forEach(askAboutRecheck);
      if (node.type === 'workflow') keepAsUnknownKind(node, setAside);
    }
  }
}

/** In an older file this was another tool's kind, so it must not start to run a workflow now. */
function keepAsUnknownKind(node: Fields, setAside: SetAside): void {
  setAside(node, 'type');
  node.type = 'other-workflow';
}

/** A required command now runs again when files change. Only its author knows whether an older one is safe to repeat. */
function askAboutRecheck(data: Fields): void {
  if (data.required && !isPlainlyACheck(String(data.command))) data.recheckUndecided = true;
}

/** Empty text gave an agent every tool, and now gives it none. */
function keepAllTools(data: Fields): void {
  if (typeof data.tools === 'string' && /^[\s,]*$/.test(data.tools)) delete data.tools;
}
