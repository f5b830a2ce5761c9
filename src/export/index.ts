import type { CalledWorkflows } from '../workflow/calls/called.ts';
import { expandCalls } from '../workflow/calls/expand.ts';
import { directSteps } from '../workflow/direct.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { actionOf } from '../workflow/node.ts';
import { isVerbatim } from '../workflow/opened.ts';
import { hasErrors, type Problem } from '../workflow/problem.ts';
import { withForeignAsText } from '../workflow/references.ts';
import { maskSecretsInMessages, projectSecretProblems } from '../workflow/secrets.ts';
import { validateWorkflow } from '../workflow/validate.ts';
import { createAgents } from './agents.ts';
import { type AttachedFiles, pathConflicts, shipAttachments, unreadableFileProblems } from './attachments.ts';
import { diagramFiles } from './diagram.ts';
import { commandName, exportNameOf } from './file-names.ts';
import type { ReportAndHookParts } from './hooks/parts.ts';
import { trackingOf } from './hooks/tracking.ts';
import { writtenMcpHooks } from './hooks/written.ts';
import type { ExportFile } from './markdown/print.ts';
import { type EntryParts, entryInOwnLayout } from './own-layout.ts';
import { type Permissions, permissionsOf } from './permissions.ts';
import { planFlow } from './plan.ts';
import { pluginOf } from './plugin.ts';
import { type RenderedFlow, renderFlow, type StepSection } from './sections.ts';
import { frontmatterOf } from './settings.ts';
import { renderSubFlows, type SubFlows } from './sub-flows.ts';
import { ALL_TARGETS, defaultTargetOf, type ExportTarget, entryPath, type Target, targetFor } from './targets.ts';
import { accidentalCommands, missingTrust, needsTrust } from './trust.ts';
import { verbatimEntry } from './verbatim/index.ts';
import { exportWarnings } from './warnings.ts';

export type { AttachedFiles, ExportFile };

export interface ExportOptions {
  /** Default: the form that the workflow was opened from, or else `claude-skill`. */
  target?: ExportTarget;
  /** Allow the shell hooks, and the `!` commands of an opened skill. A workflow that has any is refused without it. */
  trustShellHooks?: boolean;
  /** The workflow's attachments, as they were read. One that is not given is left out, with a warning. */
  attached?: AttachedFiles;
  /** The workflows that it calls, directly or not. A call to one that is not given is an error. */
  called?: CalledWorkflows;
  /** For the target `claude-plugin`. Default: the name of the workflow's command. */
  pluginName?: string;
  /** The workflow's file, from the project's root. The entry file names it. */
  source?: string;
  /** Values that are secret whatever they look like. One in the workflow or an attached file is an error. */
  knownSecrets?: readonly string[];
}

export interface ExportResult {
  /** The name of the skill or command, which runs as `/name`. */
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
  const member = { workflow: expandCalls(workflow, options.called ?? {}), files: result.files };
  return { ...result, files: pluginOf(options.pluginName ?? commandName(result.name), [member]) };
}

/**
 * Exports a workflow without the files that a plugin adds. It validates, plans the steps, renders them, and prints the
 * files.
 */
export function exportOwnFiles(written: Workflow, options: ExportOptions): ExportResult {
  const {
    target: targetName = defaultTargetOf(written),
    trustShellHooks = false,
    attached = {},
    called = {},
  } = options;
  if (!ALL_TARGETS.includes(targetName)) {
    throw new UserError('invalid', `There is no target "${targetName}". Use one of: ${ALL_TARGETS.join(', ')}.`);
  }
  const expanded = expandCalls(written, called);
  const workflow = withForeignAsText(expanded);
  const name = exportNameOf(workflow);
  // An opened skill may have any name, so command lines use a slug of it, which needs no quoting.
  const slug = commandName(name);
  const plugin = targetName === 'claude-plugin' ? (options.pluginName ?? slug) : undefined;
  const target = { ...targetFor(workflow, targetName), plugin };
  // The steps of called workflows are exported too, so they are searched for secrets.
  const secrets = projectSecretProblems(expanded, attached, options.knownSecrets ?? []);
  const validation = maskSecretsInMessages([
    ...unreadableFileProblems(attached),
    ...secrets,
    // The validator follows the calls itself, so it takes the workflow as it was written.
    ...validateWorkflow(written, called),
  ]);
  if (!trustShellHooks && needsTrust(workflow, target)) validation.push(missingTrust(options.source));
  if (hasErrors(validation)) return { name, files: [], problems: [], validation };

  const { files, errors, warnings } = renderFiles(workflow, target, { name, slug }, options);
  if (errors.length > 0) return { name, files: [], problems: [], validation: [...errors, ...validation] };
  return { name, files, problems: warnings, validation };
}

interface RenderedFiles {
  files: ExportFile[];
  /** If there are any, the files must not be written. */
  errors: Problem[];
  warnings: Problem[];
}

/** Renders the files of a valid workflow. */
function renderFiles(
  workflow: Workflow,
  target: Target,
  { name, slug }: { name: string; slug: string },
  { attached = {}, source }: ExportOptions,
): RenderedFiles {
  const path = entryPath(target, name);
  const rendered = renderAllFlows(workflow, target, { slug, entryFilePath: path });
  const { main, subFlows, sections, reportsAndHooks } = rendered;
  const shipped = shipAttachments(workflow, attached, target, name);
  const { permissions, needsPermissions } = permissionsFor(workflow, rendered);
  const claudeHooks = reportsAndHooks?.claudeHooks?.(permissions.allowed);

  const parts: EntryParts = {
    workflow,
    target,
    path,
    source,
    frontmatter: frontmatterOf(workflow, { name, target, permissions, claudeHooks }),
    main,
    passes: [...new Set(sections.flatMap((section) => section.passes ?? []))],
    reportAndHookBlocks: reportsAndHooks?.blocks ?? [],
    appendix: [...subFlows.inline, ...shipped.inline],
  };
  const entry = renderEntry(parts, needsPermissions);

  const agentFiles = sections.flatMap((section) => section.files ?? []);
  const takesDiagram = target.sideFiles && !isVerbatim(workflow);
  const diagram = takesDiagram ? diagramFiles(workflow, main.plan, path) : [];
  const files = [
    ...entry.files,
    ...subFlows.files,
    ...agentFiles,
    ...(reportsAndHooks?.files ?? []),
    ...shipped.files,
    ...diagram,
  ];
  const [entryFile] = files;
  const errors = [
    ...entry.errors,
    ...pathConflicts(files),
    ...accidentalCommands(workflow, target, entryFile?.text ?? ''),
  ];
  const writesPermissions = target.takesSettings && needsPermissions;
  const warnings = [
    ...exportWarnings(workflow, [main, ...subFlows.flows], target),
    ...(writesPermissions ? permissions.problems : []),
    ...(reportsAndHooks?.problems ?? []),
    ...shipped.warnings,
    ...entry.warnings,
  ];
  return { files, errors, warnings };
}

/** Renders the entry file: in its author's layout for an opened skill, and otherwise in Runsheet's. */
function renderEntry(parts: EntryParts, needsPermissions: boolean): RenderedFiles {
  const { opened } = parts.workflow;
  const keepsLayout = opened && isVerbatim(parts.workflow);
  const { files, problems } = keepsLayout ? verbatimEntry(parts, opened, needsPermissions) : entryInOwnLayout(parts);
  return {
    files,
    errors: problems.filter(({ severity }) => severity === 'error'),
    warnings: problems.filter(({ severity }) => severity !== 'error'),
  };
}

interface RenderedFlows {
  main: RenderedFlow;
  subFlows: SubFlows;
  /** Those of the main flow, and then those of the sub-flows. */
  sections: StepSection[];
  /** A target that cannot track runs still gets the hooks, written out for the agent. */
  reportsAndHooks: ReportAndHookParts | undefined;
  isTracked: boolean;
}

/** Renders the main flow and the sub-flows, with what the workflow's tracking and hooks add to them. */
function renderAllFlows(
  workflow: Workflow,
  target: Target,
  { slug, entryFilePath }: { slug: string; entryFilePath: string },
): RenderedFlows {
  const plan = planFlow(workflow, undefined);
  const agents = createAgents(workflow);
  const tracking = target.tracksRuns ? trackingOf(workflow, plan, slug, target) : undefined;
  const isTracked = tracking !== undefined;
  const hooksAsInstructions = target.tracksRuns ? undefined : writtenMcpHooks(workflow, plan, target);
  const reportsAndHooks = tracking ?? hooksAsInstructions;
  const main = renderFlow({ workflow, target, plan, agents, isTracked }, reportsAndHooks?.notes);
  const subFlows = renderSubFlows(workflow, target, agents, entryFilePath);
  const sections = [main, ...subFlows.flows].flatMap((flow) => flow.sections);
  return { main, subFlows, sections, reportsAndHooks, isTracked };
}

/** Only the calls that the agent makes need its permission, so those that Runsheet makes are left out. */
function permissionsFor(
  workflow: Workflow,
  { main, sections, reportsAndHooks, isTracked }: RenderedFlows,
): { permissions: Permissions; needsPermissions: boolean } {
  const calledByRunsheet = new Set(isTracked ? directSteps(workflow).map(({ id }) => id) : []);
  // Runsheet makes only the calls of the main flow, and a step of a sub-flow may have the same id as one of those.
  const isDirectCall = (section: StepSection): boolean =>
    calledByRunsheet.has(section.node.id) && main.sections.includes(section);
  const stepActions = sections.filter((section) => !isDirectCall(section)).flatMap(({ node }) => actionOf(node) ?? []);
  return {
    permissions: permissionsOf(workflow, [...stepActions, ...(reportsAndHooks?.actions ?? [])]),
    // An opened skill's pre-approvals stay as they are until the user adds something that needs more.
    needsPermissions: !isVerbatim(workflow) || isTracked || stepActions.length > 0,
  };
}
