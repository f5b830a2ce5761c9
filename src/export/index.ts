import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { hasErrors, type Problem, warning } from '../workflow/problem.ts';
import { validateWorkflow } from '../workflow/validate.ts';
import { agentFile, type ExportFile, flowAgentFile } from './agent-files.ts';
import { createDelegates, type Delegates } from './delegates.ts';
import { diagramBlocks } from './diagram.ts';
import { slugOf } from './file-names.ts';
import { trackingOf } from './hooks/tracking.ts';
import { writtenHooksOf } from './hooks/written.ts';
import { printFrontmatter } from './markdown/frontmatter.ts';
import { usesArguments } from './markdown/preprocessing.ts';
import { printMarkdown } from './markdown/print.ts';
import { type Block, code, heading, paragraph, quote, text } from './markdown/tree.ts';
import { estimateTokens, KEPT_TOKENS, outlineOf } from './outline.ts';
import { permissionsOf } from './permissions.ts';
import { planFlow } from './plan.ts';
import { guideBlocks, type Section, sectionsOf, wholeSection } from './sections.ts';
import { frontmatterOf } from './settings.ts';
import { DEFAULT_TARGET, EXPORT_TARGETS, type ExportTarget, entryPath, TARGETS, type Target } from './targets.ts';
import { valueBlocks } from './values.ts';
import { exportWarnings } from './warnings.ts';

export type { ExportFile };

export interface ExportOptions {
  target?: ExportTarget;
  /** Include `slashCommandOptions.hooks`, which run shell commands. */
  trustShellHooks?: boolean;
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

/** Graph, then plan, then markdown tree, then files. The same workflow always gives the same bytes. */
export function exportWorkflow(workflow: Workflow, options: ExportOptions = {}): ExportResult {
  const { target: targetName = DEFAULT_TARGET, trustShellHooks = false } = options;
  if (!EXPORT_TARGETS.includes(targetName)) {
    throw new UserError('invalid', `There is no target "${targetName}". Use one of: ${EXPORT_TARGETS.join(', ')}.`);
  }
  const target = TARGETS[targetName];
  const name = slugOf(workflow.name, 'workflow');
  const validation = validateWorkflow(workflow);
  if (hasErrors(validation)) return { name, files: [], problems: [], validation };

  const plan = planFlow(workflow, undefined);
  const delegates = createDelegates(workflow);
  const hooks = target.claudeCode ? trackingOf(workflow, plan, name) : writtenHooksOf(workflow, plan);
  const sections = sectionsOf({ target, plan, delegates }, hooks?.notes);
  const subFlows = renderSubFlows(workflow, target, delegates);
  const plans = new Map([plan, ...[...delegates.flows.values()].map((flow) => flow.plan)].map((p) => [p.flowId, p]));
  const nodes = [...plans.values()].flatMap(({ steps }) => steps.map(({ node }) => node));
  const actions = nodes.flatMap((node) => (node.type === 'mcp' ? [node.data] : []));
  const permissions = permissionsOf(workflow, [...actions, ...(hooks?.actions ?? [])]);
  const frontmatter = frontmatterOf(workflow, {
    name,
    target: targetName,
    permissions,
    trustShellHooks,
    events: hooks?.events,
  });

  const entry = layOut(target, {
    path: entryPath(target, name),
    frontmatter: frontmatter && printFrontmatter(frontmatter),
    head: [
      heading(1, text(workflow.name)),
      ...(!frontmatter && workflow.description?.trim() ? [quote(workflow.description)] : []),
      ...valueBlocks(workflow, plan, target, passesArguments(delegates)),
      ...(hooks?.blocks ?? []),
      heading(2, 'Steps'),
      ...guideBlocks(plan),
    ],
    sections,
    tail: [...subFlows.inline, ...diagramBlocks(plan)],
  });
  const beside = subFlows.beside.map((file) => sideFile(entryPath(target, name), file));
  return {
    name,
    files: [...entry.files, ...beside, ...subFlows.agents, ...delegates.agents.map(agentFile), ...(hooks?.files ?? [])],
    problems: [
      ...exportWarnings(workflow, [...plans.values()], target, trustShellHooks),
      ...(target.claudeCode ? permissions.problems : []),
      ...(hooks?.problems ?? []),
      ...entry.problems,
    ],
    validation,
  };
}

function passesArguments({ agents, flows }: Delegates): boolean {
  const definitions = agents.map(({ node }) => node.data.agentDefinition ?? '');
  return [...definitions, ...[...flows.values()].flatMap(({ placeholders }) => placeholders)].some(usesArguments);
}

interface SideFile {
  name: string;
  blocks: Block[];
}

function sideFile(entry: string, { name, blocks }: SideFile): ExportFile {
  return { path: entry.replace(/[^/]+$/, name), ...printMarkdown(blocks, false) };
}

/** A sub-flow is an agent, a side file or a part of the entry file, whichever the target has. */
function renderSubFlows(
  workflow: Workflow,
  target: Target,
  delegates: Delegates,
): { agents: ExportFile[]; beside: SideFile[]; inline: Block[] } {
  const [agents, beside, inline]: [ExportFile[], SideFile[], Block[][]] = [[], [], []];
  // Rendering a sub-flow may add another to the map, and the loop then reaches it too.
  for (const flow of delegates.flows.values()) {
    const { name, plan, placeholders } = flow;
    const blocks = [
      heading(target.claudeCode || target.sideFiles ? 1 : 2, 'Sub-flow ', code(name)),
      ...(target.claudeCode ? [] : [paragraph('Follow this only when a step says so. Its step numbers are its own.')]),
      ...(target.claudeCode && placeholders.length > 0
        ? [paragraph('Your task gives the values of placeholders.')]
        : []),
      ...guideBlocks(plan),
      ...sectionsOf({ target, plan, delegates }).flatMap(wholeSection),
      ...valueBlocks(workflow, plan, target, false),
    ];
    if (target.claudeCode) agents.push(flowAgentFile(flow, blocks));
    else if (target.sideFiles) beside.push({ name: `${name}.md`, blocks });
    else inline.push(blocks);
  }
  return { agents, beside, inline: inline.flat() };
}

interface EntryParts {
  path: string;
  frontmatter: string | undefined;
  head: Block[];
  sections: Section[];
  tail: Block[];
}

/** Whole steps while they fit in what an agent keeps; past that, an outline first and the details after or beside it. */
function layOut(target: Target, parts: EntryParts): { files: ExportFile[]; problems: Problem[] } {
  const { path, frontmatter, head, sections, tail } = parts;
  const print = (blocks: Block[]): ExportFile => ({ path, ...printMarkdown(blocks, target.claudeCode, frontmatter) });
  const whole = print([...head, ...sections.flatMap(wholeSection), ...tail]);
  const fitsUpTo = ({ text }: ExportFile, next: string): boolean => {
    const end = text.lastIndexOf(`\n## ${next}\n`);
    return estimateTokens(end < 0 ? text : text.slice(0, end)) <= KEPT_TOKENS;
  };
  if (target === TARGETS.prompt || fitsUpTo(whole, 'Overview')) return { files: [whole], problems: [] };

  const { steps, details, sideFiles } = outlineOf(sections, target);
  const entry = print([...head, ...steps, ...details, ...tail]);
  const remedy = target.sideFiles ? 'Move some steps into sub-flows.' : 'Export it as a skill, which has side files.';
  const message = `The entry file passes ${KEPT_TOKENS} tokens, which is all that an agent may keep of it in a long conversation. ${remedy}`;
  return {
    files: [entry, ...sideFiles.map((file) => sideFile(path, file))],
    problems: fitsUpTo(entry, 'Overview') ? [] : [warning('EXPORT_LONG', message)],
  };
}
