// Converts the nodes of a Studio chart that refer to an agent's file: sub-agents and sub-flows.
import { withoutUndefined } from '../../../workflow/values.ts';
import { type Fields, type Log, quoted, setAside } from '../../report.ts';
import { type Markdown, withoutBlankEdges } from '../parse.ts';
import { settingAsText } from '../settings.ts';
import type { Details } from './guide.ts';
import { type ChartStep, type NodeSource, splitPluginName } from './source.ts';

/** Reads a step's settings from its agent's frontmatter. */
function agentSettings({ frontmatter }: Markdown, log: Log): Fields {
  // `name` is taken out only so that it is not reported as unsupported.
  const { name, description, tools, model, color, memory, ...unsupported } = frontmatter;
  const known = Object.entries({ description, tools, model, color, memory });
  const settings = withoutUndefined(Object.fromEntries(known.map(([key, value]) => [key, settingAsText(value)])));
  for (const [key, value] of Object.entries(unsupported)) {
    setAside(settings, key, value);
    log.note('VALUE_SET_ASIDE', `A step cannot set ${quoted(key)} for its agent. It is kept in "originalValues".`);
  }
  return settings;
}

/** What a node's section says about its agent. */
interface AgentSection {
  prompt: string;
  /** Such as `explore`, `reviewer` or `plugin:reviewer`. */
  agentType: string | undefined;
  settings: Fields;
}

function takeAgentSection(details: Details): AgentSection {
  const prompt = details.takeFenceAfter(/^\*\*Prompt\*\*:/) ?? '';
  const agentType = details.takeField('subagent_type');
  const settings = withoutUndefined({
    description: details.takeField('Description'),
    model: details.takeField('Model'),
    tools: details.takeField('Tools'),
  });
  // Studio writes this standard text for every built-in agent.
  if (details.takeField('Parallel Execution') !== undefined) {
    details.takeAll(/^(?:When executing this node, assess|If so, launch multiple) .*\.$|^Guidelines:$/);
    details.takeAll(
      /^- (?:Single area|Multiple independent|Wait for all agents|Consolidate all) .*(?:agent|parallel|node)$/,
    );
  }
  return { prompt, agentType, settings };
}

export function agentStep(source: NodeSource, name: string): ChartStep {
  const section = takeAgentSection(source.details);
  const data = { description: '', prompt: section.prompt, ...agentFields(source, name, section) };
  return { type: 'subAgent', name, data, textField: 'prompt' };
}

const BUILT_IN_AGENT = /^(?:general-purpose|explore|plan)$/i;

function fileNameOf(agentName: string): string {
  const withHyphens = agentName.toLowerCase().replace(/\s+/g, '-');
  return withHyphens.replace(/[^\w-]/g, '');
}

/** The fields that say which agent a step uses: one of a plugin, a built-in one, or one with a file of its own. */
function agentFields({ agentFile, log }: NodeSource, name: string, section: AgentSection): Fields {
  const { agentType, settings } = section;
  const { name: agentName, pluginName } = agentType === undefined ? { name } : splitPluginName(agentType);
  if (pluginName) return { ...settings, pluginName, commandFilePath: `${agentName}.md` };
  if (agentType && BUILT_IN_AGENT.test(agentType)) return { ...settings, builtInType: agentType.toLowerCase() };

  const fileName = fileNameOf(agentName);
  const file = agentFile(fileName);
  return file ? fieldsFromFile(file, section, log) : fieldsWithoutFile(fileName, section, log);
}

function fieldsFromFile(file: Markdown, { prompt, settings }: AgentSection, log: Log): Fields {
  const agentDefinition = withoutBlankEdges(file.text.slice(file.bodyStart));
  // If the section only repeats the text of the agent's file, the step has no task of its own.
  const ownPrompt = prompt === agentDefinition ? '' : prompt;
  return { ...agentSettings(file, log), ...settings, agentDefinition, prompt: ownPrompt };
}

function fieldsWithoutFile(fileName: string, { prompt, agentType, settings }: AgentSection, log: Log): Fields {
  const path = `.claude/agents/${fileName}.md`;
  log.note('AGENT_FILE_MISSING', `Its agent file, ${path}, was not found. Restore it, or define the agent.`);
  // A prompt is enough for a step, unless the section asks for a particular agent, which only that file defines.
  const canRunWithoutFile = prompt !== '' && !agentType;
  if (canRunWithoutFile) return settings;
  // The step refers to the file by its path, so that validation keeps reporting whether the file exists.
  return { ...settings, commandFilePath: path };
}

/** If the agent's file is missing or has no chart, the step is an ordinary sub-agent. */
export function subFlowStep(source: NodeSource, fileName: string): ChartStep {
  const { label, details, log } = source;
  const file = source.agentFile(fileName);
  const isSubFlow = file !== undefined && source.addSubFlow(file, fileName);
  if (!isSubFlow) return { ...agentStep(source, fileName), name: label };
  const data = { label: details.title || label, subAgentFlowId: fileName, ...agentSettings(file, log) };
  return { type: 'subAgentFlow', name: label, data };
}
