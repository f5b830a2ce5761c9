// Converts a node of a Studio chart into a step. Its shape and label give the kind, and its section gives the
// rest.
import { isValidName } from '../../../workflow/names.ts';
import { type Fields, type Log, quoted, setAside } from '../../report.ts';
import { type Markdown, withoutBlankEdges } from '../parse.ts';
import { asText, withoutUnset } from '../settings.ts';
import type { ChartNode, Edge } from './chart.ts';
import type { Details } from './guide.ts';
import { MCP_METADATA, mcpData } from './mcp.ts';

export interface Step {
  type: string;
  name?: string;
  data: Fields;
  choices?: Choice[];
  /** The field that receives any text that someone added to the section. */
  textField?: string;
}

interface Choice {
  id: string;
  label: string;
}

export interface NodeSource extends ChartNode {
  details: Details;
  leaving: Edge[];
  isEntered: boolean;
  log: Log;
  agentFile(name: string): Markdown | undefined;
  /** Returns the id of the sub-flow in an agent's file, if the file has a chart. */
  subFlowIn(file: Markdown, name: string): string | undefined;
}

const CHOICE = /^- \*\*(.+?)\*\*: ?(.*)$/;
const KIND = /^(AskUserQuestion|If\/Else|Switch|Branch|Skill|MCP Task|MCP|Codex|Sub-Agent):\s*(.*)$/s;

export function stepOf(source: NodeSource): Step {
  const { id, shape, label, details, leaving, isEntered } = source;
  const [, kind, subject = label] = KIND.exec(label) ?? [];
  // Mermaid opens a rounded box with `([`, a diamond with `{` and a plain box with `[`.
  const isBetweenSteps = isEntered && leaving.length > 0;
  if (shape === '([' && !isBetweenSteps) {
    const isNamedStart = /^start/i.test(id) || /^start/i.test(label);
    const isStart = !isEntered && (leaving.length > 0 || isNamedStart);
    return { type: isStart ? 'start' : 'end', data: { label } };
  }
  if (kind === 'AskUserQuestion') return question(source, subject);
  if (shape === '{') return decision(source, kind);
  if (kind === 'Skill') return skill(details, subject);
  if (kind?.startsWith('MCP') || details.has(MCP_METADATA)) return { type: 'mcp', data: mcpData(details, subject) };
  if (kind === 'Codex') return codex(details, subject);
  const flowFile = details.take(/^@Sub-Agent: (\S+)$/)?.[1];
  if (flowFile) return subFlow(source, flowFile);
  if (kind === 'Sub-Agent') return agent(source, subject);
  // The oldest charts show an agent by its name alone, and give it no section.
  const isBareName = shape === '[' && !details.title && isValidName(label);
  const hasAgentId = /^agent|^sub.?agent/i.test(id);
  if (isBareName && (hasAgentId || source.agentFile(label))) return agent(source, subject);
  return prompt(source);
}

function prompt({ label, details }: NodeSource): Step {
  const text = details.fenced();
  const hasVariables = details.field('Available variables') !== undefined;
  const declared = hasVariables ? details.takeAll(/^- `\{\{(.+?)\}\}`: ?(.*)$/) : [];
  const variables = Object.fromEntries(declared.map(([, name, value]) => [name, value === '(not set)' ? '' : value]));
  // Studio labels a prompt with its first words, which are not a title.
  const normalized = (words: string): string => words.replace(/\s+/g, ' ').trim();
  const isExcerpt = text !== undefined && normalized(text).startsWith(normalized(label.replace(/\.{3}$/, '')));
  const data = {
    label: isExcerpt ? label.replace(/\.{3}$/, '…') : label,
    prompt: text ?? (details.title ? '' : label),
  };
  return { type: 'prompt', data: { ...data, ...(hasVariables && { variables }) }, textField: 'prompt' };
}

/** The listed choices, plus one for each wire label that is not listed. */
function choicesOf(
  { details, leaving }: NodeSource,
  prefix: string,
  hasPortPerChoice = true,
): (Choice & { text: string })[] {
  const listed = details.takeAll(CHOICE).map(([, label = '', text = '']) => ({ label: label.trim(), text }));
  const unlisted = new Set(hasPortPerChoice ? leaving.map(({ label }) => label) : []);
  for (const label of ['', ...listed.map((one) => one.label)]) unlisted.delete(label);
  const all = [...listed, ...Array.from(unlisted, (label) => ({ label, text: label }))];
  return all.map((choice, index) => ({ ...choice, id: `${prefix}-${index + 1}` }));
}

function question(source: NodeSource, questionText: string): Step {
  const { details } = source;
  const mode = details.field('Selection mode') ?? '';
  const multiSelect = /multi/i.test(mode) || details.field('Multi-select') !== undefined;
  const useAiSuggestions = /\bAI\b/.test(mode);
  // Reading the line marks it as used. The options themselves are read below.
  details.field('Options');
  const hasPortPerChoice = !multiSelect && !useAiSuggestions;
  const options = choicesOf(source, 'option', hasPortPerChoice).map(({ id, label, text }) => {
    return { id, label, description: text === '(no description)' ? '' : text };
  });
  const data = {
    questionText,
    options,
    ...(multiSelect && { multiSelect }),
    ...(useAiSuggestions && { useAiSuggestions }),
  };
  return { type: 'askUserQuestion', data, choices: hasPortPerChoice ? options : undefined };
}

export function decision(source: NodeSource, kind?: string): Step {
  const { details, label } = source;
  const target = details.field('(?:Evaluation Target|評価対象|평가 대상|评估目标|評估目標)');
  details.takeAll(/^\*\*(?:Branch conditions|\P{ASCII}+)[:：]\*\*$/u);
  details.take(/^\*\*Execution method\*\*: .* conditions above\.$|^\*\*(?:実行方法|실행 방법|[执執]行方[法式])\*\*/);
  const choices = choicesOf(source, 'branch');
  const isIfElse = choices.length === 2 && kind !== 'Switch';
  const branches = choices.map(({ id, label, text }, index) => {
    const isDefault = !isIfElse && index === choices.length - 1 && label === 'default';
    return { id, label, condition: text, ...(isDefault && { isDefault }) };
  });
  const data = { label: kind ? undefined : label.replaceAll('\n', ' '), evaluationTarget: target, branches };
  return { type: isIfElse ? 'ifElse' : 'switch', data: withoutUnset(data), choices, textField: 'evaluationTarget' };
}

function skill(details: Details, label: string): Step {
  const call = details.takeRange(/^- \*\*Prompt\*\*: (?=skill ")/, /^#{1,4} /) ?? '';
  const [, called = label, load, quotedPrompt, added] =
    /^skill "([^"]*)"( load-\S+)?(?: "(.*)"$)?(.*)/ms.exec(call) ?? [];
  const [name, pluginName] = called.split(':').reverse();
  const data = {
    name,
    pluginName,
    // For a description of several lines, Studio writes only the YAML block marker.
    description: details.field('Description')?.replace(/^[|>][+-]?$/, ''),
    scope: details.field('Scope')?.replace('personal', 'user'),
    allowedTools: details.field('Allowed Tools'),
    skillPath: details.field('Skill Path')?.replaceAll('`', ''),
    executionMode: load ? 'load' : 'execute',
    executionPrompt: withoutBlankEdges((quotedPrompt ?? '') + (added ?? '')) || undefined,
  };
  details.field('Validation Status');
  details.take(/^This node executes .* shown above\.$/);
  return { type: 'skill', name, data: withoutUnset(data), textField: 'executionPrompt' };
}

/** A section that is not in the expected form is kept whole, as a prompt step. */
function codex(details: Details, label: string): Step {
  const prompt = details.fenced(/^\*\*Prompt\*\*/);
  if (prompt === undefined)
    return { type: 'prompt', data: { label: `Codex: ${label}`, prompt: '' }, textField: 'prompt' };
  const command = details.fenced(/^\*\*Execution Command\*\*/);
  const data = {
    label,
    prompt,
    model: details.field('Model'),
    reasoningEffort: details.field('Reasoning Effort'),
    sandbox: /^[\w-]+/.exec(details.field('Sandbox Mode') ?? '')?.[0],
    skipGitRepoCheck: command?.includes('--skip-git-repo-check') || undefined,
  };
  return { type: 'codex', data: withoutUnset(data), textField: 'prompt' };
}

/** Reads a step's settings from its agent's frontmatter. */
function agentSettings({ frontmatter }: Markdown, log: Log): Fields {
  const { name, description, tools, model, color, memory, ...unsupported } = frontmatter;
  const known = Object.entries({ description, tools, model, color, memory });
  const settings = withoutUnset(Object.fromEntries(known.map(([key, value]) => [key, asText(value)])));
  for (const [key, value] of Object.entries(unsupported)) {
    setAside(settings, key, value);
    log.note('VALUE_SET_ASIDE', `A step cannot set ${quoted(key)} for its agent. It is kept in "originalValues".`);
  }
  return settings;
}

/** Refers to the missing agent file by its path, so that validation keeps reporting whether the file exists. */
function withoutFile(name: string, log: Log): Fields {
  const commandFilePath = `.claude/agents/${name}.md`;
  log.note('AGENT_FILE_MISSING', `Its agent file, ${commandFilePath}, was not found. Restore it, or define the agent.`);
  return { commandFilePath };
}

function agent({ details, agentFile, log }: NodeSource, name: string): Step {
  const prompt = details.fenced(/^\*\*Prompt\*\*:/) ?? '';
  const type = details.field('subagent_type');
  const stated = withoutUnset({
    description: details.field('Description'),
    model: details.field('Model'),
    tools: details.field('Tools'),
  });
  // Studio writes this standard text for every built-in agent.
  if (details.field('Parallel Execution') !== undefined) {
    details.takeAll(/^(?:When executing this node, assess|If so, launch multiple) .*\.$|^Guidelines:$/);
    details.takeAll(
      /^- (?:Single area|Multiple independent|Wait for all agents|Consolidate all) .*(?:agent|parallel|node)$/,
    );
  }
  const step = (data: Fields): Step => ({
    type: 'subAgent',
    name,
    data: { description: '', prompt, ...data },
    textField: 'prompt',
  });
  const [agentName = name, pluginName] = type?.split(':').reverse() ?? [];
  if (pluginName) return step({ ...stated, pluginName, commandFilePath: `${agentName}.md` });
  if (type && /^(?:general-purpose|explore|plan)$/i.test(type))
    return step({ ...stated, builtInType: type.toLowerCase() });
  const fileName = agentName
    .toLowerCase()
    .replace(/\s+/g, '-')
    .replace(/[^\w-]/g, '');
  const file = agentFile(fileName);
  if (!file) {
    const fileReference = withoutFile(fileName, log);
    // If the step has its own task, any agent can do the work.
    return step(prompt && !type ? stated : { ...stated, ...fileReference });
  }
  const agentDefinition = withoutBlankEdges(file.text.slice(file.bodyStart));
  return step({
    ...agentSettings(file, log),
    ...stated,
    agentDefinition,
    prompt: prompt === agentDefinition ? '' : prompt,
  });
}

function subFlow(source: NodeSource, name: string): Step {
  const { label, details, log } = source;
  const file = source.agentFile(name);
  const subAgentFlowId = file && source.subFlowIn(file, name);
  if (!file || !subAgentFlowId) return { ...agent(source, name), name: label };
  const data = { label: details.title || label, subAgentFlowId, ...agentSettings(file, log) };
  return { type: 'subAgentFlow', name: label, data };
}
