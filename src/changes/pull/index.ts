// Turns hand edits of an export into the sides of a merge. It loads the markdown parser, so it is imported only on need.
import type { ExportFile } from '../../export/index.ts';
import { permissionsOf, splitRules } from '../../export/permissions.ts';
import type { Target } from '../../export/targets.ts';
import { namingFile } from '../../import/index.ts';
import { type ReadDocument, readExport } from '../../import/markdown/own/document.ts';
import { parseMarkdown } from '../../import/markdown/parse.ts';
import { placeNodes } from '../../import/positions.ts';
import { createReport } from '../../import/report.ts';
import type { Workflow } from '../../workflow/document.ts';
import { UserError } from '../../workflow/errors.ts';
import { allFlows, findFlow, nodesById } from '../../workflow/flows.ts';
import type { McpAction } from '../../workflow/mcp/action.ts';
import { stringsIn } from '../../workflow/mcp/server-text.ts';
import { actionOf } from '../../workflow/node.ts';
import { assertWorkflow } from '../../workflow/shape.ts';
import { isSame, mergeValues } from '../../workflow/three-way.ts';
import { alignByContent, alignByNumber } from './align.ts';
import { type Leftover, leftoversOf, wordsIn } from './leftovers.ts';

export type { Leftover };

/** The markdown of one version of an export, by path, with the entry file first. */
type Texts = Map<string, string>;

export interface EditedExport {
  workflow: Workflow;
  target: Target;
  /** The workflow's name when it was exported. */
  name: string;
  /** A file is absent where its text is not known. */
  exported: Texts;
  edited: Texts;
  /** Gives no files for a workflow that has errors. */
  filesOf(workflow: Workflow): ExportFile[];
}

export interface Pull {
  /** For `mergeWorkflows`: `ours` is the workflow, and `theirs` is what the edited export says. */
  sides: { base?: Workflow; ours: Workflow; theirs: Workflow };
  leftovers: Leftover[];
}

/** What a server said of its tools decides what is pre-approved, so it never comes from an edited file. */
function forgetTools(action: McpAction): void {
  const told = ['annotations', 'inputSchema', 'parameters', 'toolDescription', 'validationStatus', 'preApprovedTools'];
  for (const field of told) Reflect.deleteProperty(action, field);
  if (action.fullNaturalLanguageConfig) action.fullNaturalLanguageConfig.availableTools = [];
}

/** The id that is read for a step whose number an earlier one has. */
const SECOND_ID = /^s(\d+)-/;

/** All that a pull may change. Hooks, attachments and the lists of allowed tools are not among it. */
function read(texts: Texts, name: string, { workflow, target }: EditedExport): ReadDocument {
  const [path = '', text = ''] = [...texts][0] ?? [];
  const { log } = createReport();
  const readFile = (other: string): string | undefined =>
    texts.get(new URL(other, `file:///${path}`).pathname.slice(1));
  const live = workflow.slashCommandOptions?.keepSubstitutions ? 'all' : 'arguments';
  const document = namingFile(path, () => {
    const skill = { ...parseMarkdown(text, log), name, folder: '', readFile, hasOwnFolder: false, sideFiles: [] };
    const found = readExport(skill, log, target.preprocesses ? live : undefined, name);
    if (!found) throw new UserError('failed', 'It has lost its "Steps" heading or its "Start" line. Put those back.');
    const twice = allFlows(found.document).flatMap(({ flow }) =>
      flow.nodes.flatMap(({ id }) => SECOND_ID.exec(id)?.[1] ?? []),
    );
    if (twice.length === 0) return found.document;
    throw new UserError(
      'failed',
      `Two steps have the number ${twice[0]}. Give the new one an unused number, and make a step lead to it.`,
    );
  });
  const { attachments, slashCommandOptions: { hooks, allowedTools, frontmatter, ...options } = {}, ...rest } = document;
  const { 'disallowed-tools': _, ...further } = frontmatter ?? {};
  for (const { flow } of allFlows(document))
    for (const action of flow.nodes.flatMap((node) => actionOf(node) ?? [])) forgetTools(action);
  return {
    ...rest,
    id: '',
    name: '',
    slashCommandOptions: { ...options, ...(Object.keys(further).length > 0 && { frontmatter: further }) },
  };
}

/** Makes in a workflow the changes that lead from one reading to another. What neither has stays as it is. */
function withChanges(workflow: Workflow, from: Workflow, to: Workflow): Workflow {
  const merged = mergeValues(
    // Without settings of its own, it would take all of the export's, also those that are derived.
    { base: from, ours: { ...workflow, slashCommandOptions: workflow.slashCommandOptions ?? {} }, theirs: to },
    {
      isWhole: (_, { base, theirs }) => isSame(base, theirs),
      reordered: (_, { ours }) => ours,
      clash: (_, { theirs }) => theirs,
    },
  );
  const result: Workflow = JSON.parse(JSON.stringify(merged));
  if (!workflow.slashCommandOptions && isSame(result.slashCommandOptions, {})) delete result.slashCommandOptions;
  const callOf = ({ serverId, toolName, mode }: Partial<McpAction> = {}): unknown => [serverId, toolName, mode];
  for (const { flow, flowId } of allFlows(result)) {
    const earlier = nodesById(findFlow(workflow, flowId) ?? { nodes: [] });
    for (const node of flow.nodes) {
      const [action, old] = [actionOf(node), earlier.get(node.id)];
      if (action && !isSame(callOf(action), callOf(old && actionOf(old)))) forgetTools(action);
    }
    const added = flow.nodes.filter(({ id }) => !earlier.has(id));
    if (added.length > 0) placeNodes(flow, added);
  }
  return result;
}

/** An allowed tool that a step held back must not come into force because the edit took that step away. */
function withoutNewApprovals(theirs: Workflow, ours: Workflow): Workflow {
  const allowedIn = (workflow: Workflow): string[] =>
    permissionsOf(
      workflow,
      allFlows(workflow).flatMap(({ flow }) => flow.nodes.flatMap((node) => actionOf(node) ?? [])),
    ).allowed;
  const before = new Set(allowedIn(ours));
  const gained = new Set(allowedIn(theirs).filter((rule) => !before.has(rule)));
  const rules = splitRules(theirs.slashCommandOptions?.allowedTools);
  if (!rules.some((rule) => gained.has(rule))) return theirs;
  const allowedTools = rules.filter((rule) => !gained.has(rule)).join(', ');
  return { ...theirs, slashCommandOptions: { ...theirs.slashCommandOptions, allowedTools } };
}

export function pullEdits(request: EditedExport): Pull {
  const { workflow, name, exported, edited, filesOf } = request;
  const textsOf = (version: Workflow): Texts => new Map(filesOf(version).map(({ path, text }) => [path, text]));
  const current = textsOf(workflow);
  if (current.size === 0) throw new UserError('failed', 'The workflow has errors. Fix those, then pull again.');
  const earlier = new Map([...edited].map(([path, text]) => [path, exported.get(path) ?? current.get(path) ?? text]));

  const now = alignByNumber(read(current, workflow.name, request), workflow);
  const then = alignByContent(read(earlier, name, request), now, true);
  const reading = read(edited, name, request);
  const meaning = JSON.stringify(reading);
  const base = withChanges(workflow, now.workflow, then.workflow);
  const theirs = withoutNewApprovals(
    withChanges(base, then.workflow, alignByContent(reading, then).workflow),
    workflow,
  );
  namingFile('The edits do not make a workflow', () => assertWorkflow(theirs));

  const pulled = textsOf(theirs);
  const words = new Set([...pulled.values(), ...stringsIn(theirs)].flatMap(wordsIn));
  function meansTheSame(path: string, text: string): boolean {
    try {
      return JSON.stringify(read(new Map(edited).set(path, text), name, request)) === meaning;
    } catch (error) {
      if (error instanceof UserError) return false;
      throw error;
    }
  }
  const leftovers = [...edited].flatMap(([path, text]) =>
    leftoversOf({
      path,
      exported: exported.get(path),
      current: earlier.get(path) ?? '',
      edited: text,
      pulled: pulled.get(path),
      words,
      meansTheSame: (other) => meansTheSame(path, other),
    }),
  );
  return { sides: { base: exported.size === edited.size ? base : undefined, ours: workflow, theirs }, leftovers };
}
