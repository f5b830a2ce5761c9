import { parseKeepingDigits } from '../../../workflow/numbers.ts';
import { recordOf } from '../../../workflow/values.ts';
import type { Fields } from '../../report.ts';
import type { Details } from './guide.ts';

/** This comment is the same in every language, unlike the headings around it. */
export const MCP_METADATA = /^<!-- MCP_NODE_METADATA: (.*) -->\s*$/;
const PARAMETER = /^- `([^`]+)` \((\w+)\)(?: \((required|optional)\))?(?:: ?(.*))?$/s;
const AFTER_LIST = /^\*\*(?:Available Parameters|Execution Method)\*\*|^This node invokes |^#{1,4} /;

function parseOrKeepText(text: string): unknown {
  try {
    return parseKeepingDigits(text);
  } catch {
    return text;
  }
}

/** A value or a description may run over several lines. */
function parametersIn(list = ''): string[][] {
  return list.split(/\n(?=- `[^`\n]+` \()/).flatMap((item) => {
    const match = PARAMETER.exec(item);
    return match ? [match] : [];
  });
}

/** Reads the data of an MCP step. The two natural-language modes also have it as JSON, in a comment. */
export function mcpData(details: Details, tool: string): Fields {
  const metadata = recordOf(parseOrKeepText(details.take(MCP_METADATA)?.[1] ?? ''));
  const toolDescription = details.takeRange(/^\*\*Description\*\*:/, /^\*\*MCP Server\*\*/) ?? '';
  // The visible text wins over the metadata comment, because where they differ, someone has edited the text.
  const intent = details.takeFenced(/^\*\*User Intent/) ?? metadata.userIntent;
  const serverId = details.takeField('MCP Server') ?? metadata.serverId ?? '';
  const toolName = details.takeField('Tool Name') ?? metadata.toolName ?? tool;
  const values = parametersIn(details.takeRange(/^\*\*Configured Parameters\*\*:/, AFTER_LIST));
  const listed = parametersIn(details.takeRange(/^\*\*(?:Available Parameters|Parameter Schema)\*\*.*/, AFTER_LIST));
  // These lines are removed, so that they do not count as added text.
  details.takeRange(/^\*\*Available Tools\*\*/, AFTER_LIST);
  details.takeAll(/^\*\*(?:Validation Status\*\*: \w+|Execution Method\*\*:)$/);
  details.take(
    /^This node invokes an MCP .* MCP server\.$|should (?:interpret|analyze) the .* (?:constraints|requirements)\.$/,
  );

  if (metadata.mode === 'aiToolSelection') {
    const fullNaturalLanguageConfig = { taskDescription: intent ?? '', availableTools: [] };
    return { serverId, mode: 'fullNaturalLanguage', fullNaturalLanguageConfig };
  }
  const parameters =
    metadata.parameterSchema ??
    listed.map(([, name, type, requirement, description]) => ({
      name,
      type,
      required: requirement === 'required',
      description,
    }));
  const common = { serverId, toolName, toolDescription, parameters };
  if (intent !== undefined) {
    return { ...common, mode: 'naturalLanguageParam', naturalLanguageParamConfig: { description: intent } };
  }
  const entries = values.map(([, name, type, , value = '']) => [
    name,
    type === 'string' ? value : parseOrKeepText(value),
  ]);
  return { ...common, mode: 'detailed', parameterValues: Object.fromEntries(entries) };
}
