// Format 1.4.0 gives a meaning to names and to text that a 1.3.0 file was free to use for something else.
import { type Fields, recordsOf, reserveNames, type SetAside } from './migration-parts.ts';
import { isRecord, listOf, type MapText, mapStrings, recordOf } from './values.ts';
import { asLiteral, findVariables, wholeVariable } from './variables.ts';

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

/** Nearly every text has none of these, and need not be parsed. */
const MAY_CHANGE = /\$\{\{|\{\{(?: *files\.|[^{}]*:)/;

function rewrite(owner: unknown, [key = '', ...rest]: string[], change: MapText): void {
  for (const record of recordsOf(owner)) {
    if (rest.length > 0) rewrite(record[key], rest, change);
    else if (record[key] !== undefined) record[key] = mapStrings(record[key], change);
  }
}

export function to140(document: Fields, setAside: SetAside): void {
  const reserve = (owners: unknown, ...names: string[]): void => reserveNames(owners, names, setAside);
  const free = new Set<string>();
  // This escapes text that was plain in 1.3.0 and would be read as a variable or an escape in 1.4.0.
  const keepText: MapText = (text) =>
    text
      .replaceAll('{{literal:', '{{literal:literal:')
      .replace(/\{\{[^{}]*\}\}/g, (braces) => (wholeVariable(braces)?.type ? asLiteral(braces) : braces))
      .replace(/(?<=\$\{\{)(?=(?:inputs|steps)\.[^{}]*\? *\}\})/g, 'literal:');
  const keepStepText: MapText = (text) => {
    if (!MAY_CHANGE.test(text)) return text;
    for (const { scope, path, afterDollar } of findVariables(text)) {
      if (scope === 'files' || (scope === 'free' && afterDollar && !CI_CONTEXT.test(path))) free.add(path);
    }
    return keepText(text);
  };

  function migrateNode(node: Fields): void {
    const { type, data } = node;
    reserve(node, 'outputs', 'onFailure');
    if (type === 'mcp') reserve(data, 'staleTools');
    if (TEXTS.get(type) === DECISION_TEXTS) reserve(recordOf(data).branches, 'rule');
    for (const path of TEXTS.get(type) ?? []) rewrite(data, path.split('.'), keepStepText);
    if (type === 'shell' || type === 'forEach') {
      // In 1.3.0 this was another tool's kind, so it must not start to run commands now.
      setAside(node, 'type');
      node.type = `other-${type}`;
    }
  }

  reserve(document, 'instructions', 'attachments', 'freeVariables');
  reserve(document.slashCommandOptions, 'frontmatter', 'keepSubstitutions');
  reserve(document.mcpHooks, 'expect');
  for (const { action } of recordsOf(document.mcpHooks)) reserve(action, 'staleTools');
  for (const path of ACTION_TEXTS) rewrite(document.mcpHooks, ['action', ...path.split('.')], keepText);
  for (const flow of [document, ...recordsOf(document.subAgentFlows)]) {
    reserve(flow.connections ?? flow.edges, 'whenExhausted');
    for (const node of listOf(flow.nodes).filter(isRecord)) migrateNode(node);
  }
  if (free.size > 0) document.freeVariables = [...free];
}
