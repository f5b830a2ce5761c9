// Converts a node of a Studio chart into a step. Its shape and label give the kind, and its section gives the rest.
import { isValidName } from '../../../workflow/names.ts';
import { singleSpaced, withoutUndefined } from '../../../workflow/values.ts';
import type { Fields } from '../../report.ts';
import { withoutBlankEdges } from '../parse.ts';
import { agentStep, subFlowStep } from './agents.ts';
import type { ChartEdge } from './chart.ts';
import type { Details } from './guide.ts';
import { MCP_METADATA, mcpData } from './mcp.ts';
import { type ChartChoice, type ChartStep, type NodeSource, splitPluginName } from './source.ts';

/** The brackets with which Mermaid opens a shape. */
const SHAPES = { rounded: '([', diamond: '{', box: '[' };

const CHOICE = /^- \*\*(.+?)\*\*: ?(.*)$/;
const KIND = /^(AskUserQuestion|If\/Else|Switch|Branch|Skill|MCP Task|MCP|Codex|Sub-Agent):\s*(.*)$/s;

/** Chooses the kind of step by the node's shape, its label's first word and its section. The default is a prompt. */
export function stepOf(source: NodeSource): ChartStep {
  const { shape, label, details, leaving, isEntered } = source;
  const [, kind, subject = label] = KIND.exec(label) ?? [];
  // A rounded node with wires both in and out can be neither the start nor an end, so it is read as an ordinary step.
  const isBetweenSteps = isEntered && leaving.length > 0;
  if (shape === SHAPES.rounded && !isBetweenSteps) return startOrEnd(source);
  if (kind === 'AskUserQuestion') return questionStep(source, subject);
  if (shape === SHAPES.diamond) return decisionStep(source, kind);
  if (kind === 'Skill') return skillStep(details, subject);
  if (kind?.startsWith('MCP') || details.has(MCP_METADATA)) return { type: 'mcp', data: mcpData(details, subject) };
  if (kind === 'Codex') return codexStep(details, subject);
  const flowFile = details.take(/^@Sub-Agent: (\S+)$/)?.[1];
  if (flowFile) return subFlowStep(source, flowFile);
  if (kind === 'Sub-Agent' || isAgentInOldChart(source)) return agentStep(source, subject);
  return promptStep(source);
}

/**
 * The start and the ends have the same shape, so the wires tell them apart: the start has wires out and none in. A node
 * with no wires at all is the start only if its id or label says so.
 */
function startOrEnd({ id, label, leaving, isEntered }: NodeSource): ChartStep {
  const isNamedStart = /^start/i.test(id) || /^start/i.test(label);
  const isStart = !isEntered && (leaving.length > 0 || isNamedStart);
  return { type: isStart ? 'start' : 'end', data: { label } };
}

/**
 * The oldest charts show an agent by its name alone, and give it no section. A prompt's label can look the same, so the
 * node must also have an agent's id, or there must be an agent file of that name.
 */
function isAgentInOldChart({ id, shape, label, details, agentFile }: NodeSource): boolean {
  const isBareName = shape === SHAPES.box && !details.title && isValidName(label);
  if (!isBareName) return false;
  return /^agent|^sub.?agent/i.test(id) || agentFile(label) !== undefined;
}

/** Studio labels a prompt with its first words and three dots. In such a label, the dots become an ellipsis. */
function promptLabel(label: string, prompt: string | undefined): string {
  if (prompt === undefined || !label.endsWith('...')) return label;
  const firstWords = label.slice(0, -'...'.length);
  const isExcerpt = singleSpaced(prompt).startsWith(singleSpaced(firstWords));
  return isExcerpt ? `${firstWords}…` : label;
}

function promptStep({ label, details }: NodeSource): ChartStep {
  const prompt = details.takeOpeningFence();
  const hasSection = details.title !== '';
  const fallbackPrompt = hasSection ? '' : label;
  const data = {
    label: promptLabel(label, prompt),
    prompt: prompt ?? fallbackPrompt,
    variables: takeVariables(details),
  };
  return { type: 'prompt', data: withoutUndefined(data), textField: 'prompt' };
}

function takeVariables(details: Details): Record<string, string> | undefined {
  if (details.takeField('Available variables') === undefined) return undefined;
  const declared = details.takeAll(/^- `\{\{(.+?)\}\}`: ?(.*)$/);
  return Object.fromEntries(declared.map(([, name, value]) => [name, value === '(not set)' ? '' : value]));
}

/** Reads the listed choices, and adds one for each label of the `wires` that is not listed. */
function takeChoices(details: Details, wires: ChartEdge[], idPrefix: string): (ChartChoice & { text: string })[] {
  const choices = details.takeAll(CHOICE).map(([, label = '', text = '']) => ({ label: label.trim(), text }));
  const labels = new Set(choices.map(({ label }) => label));
  for (const { label } of wires) {
    if (label && !labels.has(label)) choices.push({ label, text: label });
    labels.add(label);
  }
  return choices.map((choice, index) => ({ ...choice, id: `${idPrefix}-${index + 1}` }));
}

function questionStep({ details, leaving }: NodeSource, questionText: string): ChartStep {
  const mode = details.takeField('Selection mode') ?? '';
  const multiSelect = /multi/i.test(mode) || details.takeField('Multi-select') !== undefined;
  const useAiSuggestions = /\bAI\b/.test(mode);
  // The "Options" line has no value. It is removed so that it does not count as added text.
  details.takeField('Options');
  const hasPortPerChoice = !multiSelect && !useAiSuggestions;
  const wiresOfChoices = hasPortPerChoice ? leaving : [];
  const choices = takeChoices(details, wiresOfChoices, 'option');
  const options = choices.map(({ id, label, text }) => ({
    id,
    label,
    description: text === '(no description)' ? '' : text,
  }));
  const data: Fields = { questionText, options };
  if (multiSelect) data.multiSelect = true;
  if (useAiSuggestions) data.useAiSuggestions = true;
  return { type: 'askUserQuestion', data, choices: hasPortPerChoice ? options : undefined };
}

/** `kind` is the word that begins a label such as "Switch: Conditional Branch". A label added by hand may have none. */
export function decisionStep({ details, label, leaving }: NodeSource, kind?: string): ChartStep {
  const target = details.takeField('(?:Evaluation Target|評価対象|평가 대상|评估目标|評估目標)');
  // Studio's standard lines, in each of its languages, are removed so that they do not count as added text.
  details.takeAll(/^\*\*(?:Branch conditions|\P{ASCII}+)[:：]\*\*$/u);
  details.take(/^\*\*Execution method\*\*: .* conditions above\.$|^\*\*(?:実行方法|실행 방법|[执執]行方[法式])\*\*/);
  const choices = takeChoices(details, leaving, 'branch');
  const isIfElse = choices.length === 2 && kind !== 'Switch';
  const branches = choices.map((choice, index) => {
    // Only a switch has a default branch, and it comes last. The chart marks it by nothing but its label.
    const isDefault = !isIfElse && index === choices.length - 1 && choice.label === 'default';
    const branch = { id: choice.id, label: choice.label, condition: choice.text };
    return isDefault ? { ...branch, isDefault } : branch;
  });
  // A label that begins with a kind is Studio's standard one, so it is not kept as the step's title.
  const title = kind ? undefined : label.replaceAll('\n', ' ');
  const data = withoutUndefined({ label: title, evaluationTarget: target, branches });
  return { type: isIfElse ? 'ifElse' : 'switch', data, choices, textField: 'evaluationTarget' };
}

/** Such as `skill "plugin:name" load-… "the prompt"`. Any text after it was added by hand. */
const SKILL_CALL = /^skill "([^"]*)"( load-\S+)?(?: "(.*)"$)?(.*)/ms;

/** Reads the "Prompt" item of a skill's section, which runs up to the next heading. */
function takeSkillCall(details: Details): { skill?: string; onlyLoads: boolean; prompt: string } {
  const call = details.takeRange(/^- \*\*Prompt\*\*: (?=skill ")/, /^#{1,4} /) ?? '';
  const [, skill, loadFlag, quotedPrompt = '', addedText = ''] = SKILL_CALL.exec(call) ?? [];
  return { skill, onlyLoads: loadFlag !== undefined, prompt: withoutBlankEdges(quotedPrompt + addedText) };
}

function skillStep(details: Details, label: string): ChartStep {
  const call = takeSkillCall(details);
  const { name, pluginName } = splitPluginName(call.skill ?? label);
  const data = {
    name,
    pluginName,
    // For a description of several lines, Studio writes only the YAML block marker.
    description: details.takeField('Description')?.replace(/^[|>][+-]?$/, ''),
    scope: details.takeField('Scope')?.replace('personal', 'user'),
    allowedTools: details.takeField('Allowed Tools'),
    skillPath: details.takeField('Skill Path')?.replaceAll('`', ''),
    executionMode: call.onlyLoads ? 'load' : 'execute',
    executionPrompt: call.prompt || undefined,
  };
  // These lines are removed, so that they do not count as added text.
  details.takeField('Validation Status');
  details.take(/^This node executes .* shown above\.$/);
  return { type: 'skill', name, data: withoutUndefined(data), textField: 'executionPrompt' };
}

/** The name with which a text begins, such as `read-only`, without any remark that follows it. */
const leadingName = (text: string): string | undefined => /^[\w-]+/.exec(text)?.[0];

function codexStep(details: Details, label: string): ChartStep {
  const prompt = details.takeFenceAfter(/^\*\*Prompt\*\*/);
  if (prompt === undefined) {
    // The section is not in the expected form. Its lines are left as added text, which goes into this step's prompt.
    return { type: 'prompt', data: { label: `Codex: ${label}`, prompt: '' }, textField: 'prompt' };
  }
  const command = details.takeFenceAfter(/^\*\*Execution Command\*\*/);
  const data = {
    label,
    prompt,
    model: details.takeField('Model'),
    reasoningEffort: details.takeField('Reasoning Effort'),
    sandbox: leadingName(details.takeField('Sandbox Mode') ?? ''),
    skipGitRepoCheck: command?.includes('--skip-git-repo-check') || undefined,
  };
  return { type: 'codex', data: withoutUndefined(data), textField: 'prompt' };
}
