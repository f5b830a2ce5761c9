// What a Claude Code plugin has besides its workflows' own exports.
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { enabledNodes } from '../workflow/flows.ts';
import { enabledHooks, isTracked } from '../workflow/hooks.ts';
import { actionOf } from '../workflow/node.ts';
import { commandName, exportNameOf } from './file-names.ts';
import { type ExportFile, jsonFile, printMarkdown } from './markdown/print.ts';
import { type Block, code, codeList, heading, type Inline, list, paragraph, text } from './markdown/tree.ts';
import { externalSkillsAndAgents } from './servers.ts';
import { PLUGIN_FILES, pluginNameError } from './targets.ts';

interface PluginMember {
  workflow: Workflow;
  files: ExportFile[];
}

/** The section of the plugin's README that lists what its user must set up. It is empty if there is nothing. */
function needsList(workflows: Workflow[]): Block[] {
  const itemListing = (lead: string, namesOf: (workflow: Workflow) => string[]): Inline[][] => {
    const names = [...new Set(workflows.flatMap(namesOf))].filter((name) => name !== '').sort();
    return names.length > 0 ? [[lead, ...codeList(names), '.']] : [];
  };
  const runsheetItem = [
    'The `runsheet` command on your PATH. It runs no command and calls no hook until you trust it: the first run in a project stops, and gives you the line that does so.',
  ];
  const serverIdsOf = (workflow: Workflow): string[] => [
    ...enabledNodes(workflow).flatMap((node) => actionOf(node)?.serverId ?? []),
    ...enabledHooks(workflow).map(({ action }) => action.serverId),
  ];
  const items = [
    ...itemListing('MCP servers, set up under these names: ', serverIdsOf),
    ...itemListing('Skills and agents that are not included: ', externalSkillsAndAgents),
    ...(workflows.some(isTracked) ? [runsheetItem] : []),
  ];
  return items.length > 0 ? [heading(2, 'What it needs'), ...list(items)] : [];
}

function readme(name: string, workflows: Workflow[]): ExportFile {
  const itemOf = (workflow: Workflow): Inline[] => [
    code(`/${name}:${exportNameOf(workflow)}`),
    ...(workflow.description?.trim() ? [': ', text(workflow.description)] : []),
  ];
  const blocks: Block[] = [
    heading(1, name),
    paragraph('A Claude Code plugin with these workflows:'),
    ...list(workflows.map(itemOf)),
    heading(2, 'Installing'),
    paragraph('`SOURCE` is this folder, or a git repository that has it as its root.'),
    { type: 'command', text: `claude plugin marketplace add SOURCE\nclaude plugin install ${name}@${name}` },
    ...needsList(workflows),
  ];
  return { path: PLUGIN_FILES.readme, ...printMarkdown(blocks) };
}

/** Whether one file can serve in place of another that has the same path. */
function canShare(file: ExportFile, other: ExportFile): boolean {
  // Every tracked workflow writes the same hooks file.
  if (file.path === PLUGIN_FILES.hooks) return true;
  // Commands that were opened from one plugin share its scripts.
  return file.copy !== undefined && file.copy.source === other.copy?.source;
}

/** The members' files, each path once. Throws if two members would write different things to one path. */
function distinctFiles(members: PluginMember[]): ExportFile[] {
  const firstByPath = new Map<string, { workflow: Workflow; file: ExportFile }>();
  for (const { workflow, files } of members) {
    for (const file of files) {
      const first = firstByPath.get(file.path);
      if (!first) {
        firstByPath.set(file.path, { workflow, file });
      } else if (!canShare(first.file, file)) {
        const both = `"${first.workflow.name}" and "${workflow.name}"`;
        throw new UserError('conflict', `The workflows ${both} would both write ${file.path}. Rename one of them.`);
      }
    }
  }
  return [...firstByPath.values()].map(({ file }) => file);
}

/** All the files of a plugin, whatever the order of its members. */
export function pluginOf(name: string, members: PluginMember[]): ExportFile[] {
  const error = pluginNameError(name);
  if (error) throw new UserError('invalid', error);
  const keyOf = ({ workflow }: PluginMember): string => commandName(workflow.name);
  const sorted = members.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  const description = `The ${name} workflows.`;
  return [
    ...distinctFiles(sorted),
    jsonFile(PLUGIN_FILES.manifest, { name, description }),
    jsonFile(PLUGIN_FILES.marketplace, { name, description, owner: { name }, plugins: [{ name, source: './' }] }),
    readme(
      name,
      sorted.map(({ workflow }) => workflow),
    ),
  ];
}
