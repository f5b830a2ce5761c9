// Format 1.4.0 gives a meaning to names and to text that a 1.3.0 file was free to use for something else.
import { type Fields, keepAsUnknownKind, recordsOf, reserveNames, type SetAside } from './migration-parts.ts';
import { isRecord, listOf, type MapText, mapStrings, recordOf } from './values.ts';
import { asLiteral, findVariables, type Variable, wholeVariable } from './variables.ts';

const ACTION_TEXTS = [
  'parameterValues',
  'naturalLanguageParamConfig.description',
  'aiParameterConfig.description',
  'fullNaturalLanguageConfig.taskDescription',
  'aiToolSelectionConfig.taskDescription',
  'preservedDetailedConfig.parameterValues',
  'preservedNaturalLanguageParamConfig.description',
  'preservedFullNaturalLanguageConfig.taskDescription',
];

const DECISION_KINDS = new Set<unknown>(['ifElse', 'switch', 'branch']);
const DECISION_TEXTS = ['evaluationTarget', 'branches.condition'];

/** Where 1.3.0 read variables, by kind. */
const TEXTS = new Map<unknown, string[]>([
  ['prompt', ['prompt']],
  ['codex', ['prompt']],
  ['subAgent', ['prompt', 'agentDefinition']],
  ['skill', ['executionPrompt']],
  ['branchSession', ['workDescription']],
  ['askUserQuestion', ['questionText', 'options.label', 'options.description']],
  ['ifElse', DECISION_TEXTS],
  ['switch', DECISION_TEXTS],
  ['branch', DECISION_TEXTS],
  ['mcp', ACTION_TEXTS],
]);

/** Reading `${{github.sha}}` as a variable was a bug, so these are not kept as variables. */
const CI_CONTEXT = /^(?:github|env|vars|secrets|matrix|needs|jobs?|runner|strategy)\./;

/** The opening braces of `${{inputs.name?}}`. */
const OPTIONAL_AFTER_DOLLAR = /(?<=\$)\{\{(?=(?:inputs|steps)\.[^{}]*\? *\}\})/g;

/** Nearly every text has none of these, and need not be parsed. */
const MAY_CHANGE = /\$\{\{|\{\{(?: *files\.|[^{}]*:)/;

/** Changes the texts at a path, in place. The path goes through every item of a list on its way. */
function rewrite(owner: unknown, [key = '', ...rest]: string[], change: MapText): void {
  for (const record of recordsOf(owner)) {
    if (rest.length > 0) rewrite(record[key], rest, change);
    else if (record[key] !== undefined) record[key] = mapStrings(record[key], change);
  }
}

/** Escapes text that was plain in 1.3.0, and would be read as a variable or an escape in 1.4.0. */
function escapeNewSyntax(text: string): string {
  const escapeIfTyped = (braces: string): string => (wholeVariable(braces)?.type ? asLiteral(braces) : braces);
  // `{{literal:a}}` would lose its prefix.
  const withEscapesKept = text.replaceAll('{{literal:', asLiteral);
  // `{{inputs.a:number}}` would become a variable with a type.
  const withTypesKept = withEscapesKept.replace(/\{\{[^{}]*\}\}/g, escapeIfTyped);
  // `${{inputs.a?}}` would become an optional variable.
  return withTypesKept.replace(OPTIONAL_AFTER_DOLLAR, asLiteral);
}

/** Whether the variable was free in 1.3.0, and would now read as an attached file or as plain text. */
function mustStayFree({ scope, path, afterDollar }: Variable): boolean {
  if (scope === 'files') return true;
  return scope === 'free' && afterDollar && !CI_CONTEXT.test(path);
}

/** Sets aside the node's fields and kinds that are new in 1.4.0, and passes its texts through `migrateText`. */
function migrateNode(node: Fields, migrateText: MapText, setAside: SetAside): void {
  const { type, data } = node;
  reserveNames(node, ['outputs', 'onFailure'], setAside);
  if (type === 'mcp') reserveNames(data, ['staleTools'], setAside);
  if (DECISION_KINDS.has(type)) reserveNames(recordOf(data).branches, ['rule'], setAside);
  for (const path of TEXTS.get(type) ?? []) rewrite(data, path.split('.'), migrateText);
  if (type === 'shell' || type === 'forEach') keepAsUnknownKind(node, setAside);
}

function migrateHooks(hooks: unknown, setAside: SetAside): void {
  reserveNames(hooks, ['expect'], setAside);
  for (const { action } of recordsOf(hooks)) reserveNames(action, ['staleTools'], setAside);
  for (const path of ACTION_TEXTS) rewrite(hooks, ['action', ...path.split('.')], escapeNewSyntax);
}

/** Upgrades a 1.3.0 document in place, so that none of its fields or texts gains a meaning that is new in 1.4.0. */
export function to140(document: Fields, setAside: SetAside): void {
  reserveNames(document, ['instructions', 'attachments', 'freeVariables'], setAside);
  reserveNames(document.slashCommandOptions, ['frontmatter', 'keepSubstitutions'], setAside);
  migrateHooks(document.mcpHooks, setAside);

  // In 1.3.0, `{{files.a}}` and `${{a}}` were free variables. In 1.4.0 they stay so only if `freeVariables` lists them.
  const freeVariables = new Set<string>();
  function migrateStepText(text: string): string {
    if (!MAY_CHANGE.test(text)) return text;
    for (const { path } of findVariables(text).filter(mustStayFree)) freeVariables.add(path);
    return escapeNewSyntax(text);
  }
  for (const flow of [document, ...recordsOf(document.subAgentFlows)]) {
    // The import also accepts `edges` as the name for a flow's wires.
    reserveNames(flow.connections ?? flow.edges, ['whenExhausted'], setAside);
    for (const node of listOf(flow.nodes).filter(isRecord)) migrateNode(node, migrateStepText, setAside);
  }
  if (freeVariables.size > 0) document.freeVariables = [...freeVariables];
}
