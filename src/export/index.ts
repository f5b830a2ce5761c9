import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { actionOf } from '../workflow/node.ts';
import { hasErrors, type Problem } from '../workflow/problem.ts';
import { withForeignAsText } from '../workflow/references.ts';
import { projectSecretProblems } from '../workflow/secrets.ts';
import { validateWorkflow } from '../workflow/validate.ts';
import { staysInside } from '../workflow/values.ts';
import { type Agents, agentFrontmatter, createAgents } from './agents.ts';
import { type AttachedFiles, shipAttachments, takenPlaces, unreadable } from './attachments.ts';
import { diagramBlocks } from './diagram.ts';
import { commandName, fileName } from './file-names.ts';
import { trackingOf } from './hooks/tracking.ts';
import { writtenMcpHooks } from './hooks/written.ts';
import { instructionBlocks } from './instructions.ts';
import { printFrontmatter } from './markdown/frontmatter.ts';
import { type ExportFile, printMarkdown } from './markdown/print.ts';
import { type Block, code, heading, ofWorkflow, paragraph, quote, text, withAllLive } from './markdown/tree.ts';
import { layOut, sideFile } from './outline.ts';
import { permissionsOf } from './permissions.ts';
import { planFlow } from './plan.ts';
import { pluginOf } from './plugin.ts';
import { guideBlocks, type RenderedFlow, renderFlow, wholeSection } from './sections.ts';
import { frontmatterOf } from './settings.ts';
import { ALL_TARGETS, DEFAULT_TARGET, type ExportTarget, entryPath, TARGETS, type Target } from './targets.ts';
import { valueBlocks } from './values.ts';
import { exportWarnings } from './warnings.ts';
import { FRAME, HEADINGS, say } from './wording.ts';

export type { AttachedFiles, ExportFile };

export interface ExportOptions {
  target?: ExportTarget;
  /** Include `slashCommandOptions.hooks`, which run shell commands. */
  trustShellHooks?: boolean;
  /** The workflow's attachments, as they were read. One that is not given is left out, with a warning. */
  attached?: AttachedFiles;
  /** For the target `claude-plugin`. Default: the name of the workflow's command. */
  pluginName?: string;
  /** The workflow's file, from the project's root. The entry file names it. */
  source?: string;
  /** Values that are secret whatever they look like. One in the workflow or an attached file is an error. */
  knownSecrets?: readonly string[];
}

export interface ExportResult {
  /** Of the skill or command: it runs as `/name`. */
  name: string;
  /** The entry file first. Empty when the workflow has errors. */
  files: ExportFile[];
  /** The target's warnings. */
  problems: Problem[];
  /** What the validator found. An error here blocks the export. */
  validation: Problem[];
}

/** The same workflow always gives the same bytes. As a plugin, it is that plugin's only workflow. */
export function exportWorkflow(workflow: Workflow, options: ExportOptions = {}): ExportResult {
  const result = exportOwnFiles(workflow, options);
  if (options.target !== 'claude-plugin' || result.files.length === 0) return result;
  return { ...result, files: pluginOf(options.pluginName ?? result.name, [{ workflow, files: result.files }]) };
}

/** Graph, then plan, then markdown tree, then files. */
export function exportOwnFiles(written: Workflow, options: ExportOptions): ExportResult {
  const { target: targetName = DEFAULT_TARGET, trustShellHooks = false, attached = {} } = options;
  if (!ALL_TARGETS.includes(targetName)) {
    throw new UserError('invalid', `There is no target "${targetName}". Use one of: ${ALL_TARGETS.join(', ')}.`);
  }
  const workflow = withForeignAsText(written);
  const name = commandName(workflow.name);
  const plugin = targetName === 'claude-plugin' ? (options.pluginName ?? name) : undefined;
  const target = { ...TARGETS[targetName], plugin };
  const secrets = projectSecretProblems(written, attached, options.knownSecrets ?? []);
  const validation = [...unreadable(attached), ...secrets, ...validateWorkflow(workflow)];
  if (hasErrors(validation)) return { name, files: [], problems: [], validation };

  const path = entryPath(target, name);
  const plan = planFlow(workflow, undefined);
  const agents = createAgents(workflow);
  const tracking = target.tracksRuns
    ? trackingOf(workflow, plan, name, target)
    : writtenMcpHooks(workflow, plan, target);
  const isTracked = Boolean(target.tracksRuns && tracking);
  const main = renderFlow({ workflow, target, plan, agents, isTracked }, tracking?.notes);
  const subFlows = renderSubFlows(workflow, target, agents, path);
  const flows = [main, ...subFlows.flows];
  const steps = flows.flatMap(({ sections }) => sections);
  const passes = [...new Set(steps.flatMap((section) => section.passes ?? []))];
  const shipped = shipAttachments(workflow, attached, target, name);
  const asMeant = (blocks: Block[]): Block[] =>
    workflow.slashCommandOptions?.keepSubstitutions ? blocks.map(withAllLive) : blocks;
  const actions = steps.flatMap(({ node }) => actionOf(node) ?? []);
  const permissions = permissionsOf(workflow, [...actions, ...(tracking?.actions ?? [])]);
  const claudeHooks = tracking?.claudeHooks?.(permissions.allowed);
  const frontmatter = frontmatterOf(workflow, { name, target, permissions, trustShellHooks, claudeHooks });

  const entry = layOut(target, {
    path,
    frontmatter: frontmatter && printFrontmatter(frontmatter),
    head: [
      heading(1, text(workflow.name)),
      ...sourceBlocks(options.source),
      ...(!frontmatter && workflow.description?.trim() ? [quote(workflow.description, ofWorkflow('description'))] : []),
      ...valueBlocks(workflow, plan, target, passes),
      ...asMeant(instructionBlocks(workflow)),
      ...(tracking?.blocks ?? []),
      heading(2, HEADINGS.steps),
      ...guideBlocks(plan),
    ],
    sections: main.sections.map((section) => ({ ...section, body: asMeant(section.body) })),
    tail: [...subFlows.inline, ...shipped.inline, ...diagramBlocks(plan)],
  });
  const agentFiles = steps.flatMap((step) => step.files ?? []);
  const files = [...entry.files, ...subFlows.files, ...agentFiles, ...(tracking?.files ?? []), ...shipped.files];
  const clashes = takenPlaces(files);
  if (clashes.length > 0) return { name, files: [], problems: [], validation: [...clashes, ...validation] };
  return {
    name,
    files,
    problems: [
      ...exportWarnings(workflow, flows, target, trustShellHooks),
      ...(target.takesSettings ? permissions.problems : []),
      ...(tracking?.problems ?? []),
      ...shipped.warnings,
      ...entry.problems,
    ],
    validation,
  };
}

/** A path outside the project differs from machine to machine, so only the file's name is given. */
const sourceBlocks = (source: string | undefined): Block[] =>
  source
    ? [{ type: 'comments', lines: [say(FRAME.source, text(staysInside(source) ? source : fileName(source)))] }]
    : [];

interface SubFlows {
  flows: RenderedFlow[];
  files: ExportFile[];
  inline: Block[];
}

/** A sub-flow is an agent, a side file or a part of the entry file, whichever the target has. */
function renderSubFlows(workflow: Workflow, target: Target, agents: Agents, entry: string): SubFlows {
  const { agentsFolder, sideFiles } = target;
  const subFlows: SubFlows = { flows: [], files: [], inline: [] };
  // Rendering a sub-flow may add another to the map, and the loop then reaches it too.
  for (const { name, description, options, plan, placeholders } of agents.flows.values()) {
    const flow = renderFlow({ workflow, target, plan, agents, isTracked: false });
    const blocks = [
      heading(agentsFolder || sideFiles ? 1 : 2, ...say(HEADINGS.subFlow, code(name))),
      ...(agentsFolder ? [] : [paragraph(FRAME.subFlow)]),
      ...(agentsFolder && placeholders.length > 0 ? [paragraph(FRAME.subFlowValues)] : []),
      ...guideBlocks(plan),
      ...flow.sections.flatMap(wholeSection),
      ...(agentsFolder ? instructionBlocks(workflow) : []),
      ...valueBlocks(workflow, plan, target),
    ];
    subFlows.flows.push(flow);
    if (agentsFolder) {
      const needed = flow.sections.flatMap(({ tools = [] }) => tools);
      const frontmatter = agentFrontmatter(name, description, options, needed);
      subFlows.files.push({ path: `${agentsFolder}/${name}.md`, ...printMarkdown(blocks, false, frontmatter) });
    } else if (sideFiles) subFlows.files.push(sideFile(entry, `${name}.md`, blocks));
    else subFlows.inline = subFlows.inline.concat(blocks);
  }
  return subFlows;
}
