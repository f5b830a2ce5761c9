import { parseKeepingDigits } from '../../../workflow/numbers.ts';
import { recordOf } from '../../../workflow/values.ts';
import type { Fields } from '../../report.ts';
import type { Details } from './guide.ts';

/** This comment is the same in every language, unlike the headings around it. */
export const MCP_METADATA = /^<!-- MCP_NODE_METADATA: (.*) -->\s*$/;
const PARAMETER = /^- `([^`]+)` \((\w+)\)(?: \((required|optional)\))?(?:: ?(.*))?$/s;
const BEFORE_PARAMETER = /\n(?=- `[^`\n]+` \()/;
const AFTER_LIST = /^\*\*(?:Available Parameters|Execution Method)\*\*|^This node invokes |^#{1,4} /;

function parseOrKeepText(text: string): unknown {
  try {
    return parseKeepingDigits(text);
  } catch {
    return text;
  }
}

interface ListedParameter {
  name: string;
  type: string;
  required: boolean;
  /** The text after the colon: a value in the list of configured parameters, and a description in the other list. */
  text: string | undefined;
}

/** An item of the list may run over several lines. */
function parametersIn(list = ''): ListedParameter[] {
  return list.split(BEFORE_PARAMETER).flatMap((item) => {
    const match = PARAMETER.exec(item);
    if (!match) return [];
    const [, name = '', type = '', requirement, text] = match;
    return [{ name, type, required: requirement === 'required', text }];
  });
}

function valuesOf(configured: ListedParameter[]): Fields {
  const entries = configured.map(({ name, type, text = '' }) => [
    name,
    type === 'string' ? text : parseOrKeepText(text),
  ]);
  return Object.fromEntries(entries);
}

/** Removes the lines that give the step no field, so that they do not count as added text. */
function dropUnusedLines(details: Details): void {
  details.takeRange(/^\*\*Available Tools\*\*/, AFTER_LIST);
  details.takeAll(/^\*\*(?:Validation Status\*\*: \w+|Execution Method\*\*:)$/);
  details.take(
    /^This node invokes an MCP .* MCP server\.$|should (?:interpret|analyze) the .* (?:constraints|requirements)\.$/,
  );
}

/** Reads the data of an MCP step. The two natural-language modes also have it as JSON, in a comment. */
export function mcpData(details: Details, toolInLabel: string): Fields {
  const metadata = recordOf(parseOrKeepText(details.take(MCP_METADATA)?.[1] ?? ''));
  const toolDescription = details.takeRange(/^\*\*Description\*\*:/, /^\*\*MCP Server\*\*/) ?? '';
  // The visible text wins over the metadata comment, because where they differ, someone has edited the text.
  const intent = details.takeFenceAfter(/^\*\*User Intent/) ?? metadata.userIntent;
  const serverId = details.takeField('MCP Server') ?? metadata.serverId ?? '';
  const toolName = details.takeField('Tool Name') ?? metadata.toolName ?? toolInLabel;
  const configured = parametersIn(details.takeRange(/^\*\*Configured Parameters\*\*:/, AFTER_LIST));
  const available = parametersIn(details.takeRange(/^\*\*(?:Available Parameters|Parameter Schema)\*\*.*/, AFTER_LIST));
  dropUnusedLines(details);

  if (metadata.mode === 'aiToolSelection') {
    const fullNaturalLanguageConfig = { taskDescription: intent ?? '', availableTools: [] };
    return { serverId, mode: 'fullNaturalLanguage', fullNaturalLanguageConfig };
  }
  const described = available.map(({ name, type, required, text }) => ({ name, type, required, description: text }));
  const common = { serverId, toolName, toolDescription, parameters: metadata.parameterSchema ?? described };
  if (intent !== undefined) {
    return { ...common, mode: 'naturalLanguageParam', naturalLanguageParamConfig: { description: intent } };
  }
  return { ...common, mode: 'detailed', parameterValues: valuesOf(configured) };
}
