import { onNode } from './checks/context.ts';
import type { FlowId, Workflow } from './document.ts';
import { allFlows, isDisabled } from './flows.ts';
import type { LibraryReference } from './kinds/kind.ts';
import { closestName } from './names.ts';
import { libraryReferenceOf, type WorkflowNode } from './node.ts';
import { type Finding, finding, type Problem } from './problem.ts';

export interface LibraryItem {
  /** What Claude Code calls it: a skill's folder or an agent's `name`, after `PLUGIN:` if it has one. */
  name: string;
  /** A skill's `name`, if it differs. It also runs the skill, unless another skill's folder has that name. */
  alias?: string;
  description: string;
  scope: 'project' | 'user' | 'plugin';
  /** With forward slashes: relative to the project, or starting with `~`. */
  path: string;
  /** Why Claude Code will not let the model run it, with the remedy. */
  refusal?: string;
  /** Claude Code does not load it, so it hides no other item with the same name. */
  isSkipped?: boolean;
}

interface LibraryItems {
  skills: LibraryItem[];
  agents: LibraryItem[];
}

/**
 * The skills and sub-agents that the model may run, with the project's first. `refused` has those that it may not
 * run.
 */
export interface Library extends LibraryItems {
  refused: LibraryItems;
}

/** These come with Claude Code, and have no file. */
const BUNDLED_SKILLS =
  'batch claude-api code-review dataviz debug deep-research init loop review run security-review simplify update-config verify'.split(
    ' ',
  );

interface LibraryUse {
  flowId: FlowId;
  node: WorkflowNode;
  reference: LibraryReference;
}

/** The enabled steps that name a skill or an agent. */
function stepsUsingLibrary(workflow: Workflow): LibraryUse[] {
  const uses: LibraryUse[] = [];
  for (const { flowId, flow } of allFlows(workflow)) {
    for (const node of flow.nodes) {
      const reference = libraryReferenceOf(node);
      if (reference?.name.trim() && !isDisabled(flow, node)) uses.push({ flowId, node, reference });
    }
  }
  return uses;
}

export const usesLibrary = (workflow: Workflow): boolean => stepsUsingLibrary(workflow).length > 0;

export const isLibraryProblem = ({ code }: Finding): boolean =>
  code === 'LIBRARY_REFUSED' || code === 'LIBRARY_UNKNOWN';

/** The steps whose skill or agent Claude Code would not run on this computer. */
export function libraryProblems(workflow: Workflow, library: Library): Problem[] {
  return stepsUsingLibrary(workflow).flatMap(({ flowId, node, reference }) => {
    const found = findingOf(reference, library);
    if (!found) return [];
    const problem = onNode(node, found);
    return flowId === undefined ? problem : { ...problem, flowId };
  });
}

/** Says why Claude Code would not run the skill or agent. Returns undefined if it would. */
function findingOf({ kind, name, path }: LibraryReference, library: Library): Finding | undefined {
  const offered = library[`${kind}s`];
  const refused = library.refused[`${kind}s`];
  const all = [...offered, ...refused];
  const named = (item: LibraryItem): boolean => item.name === name || item.alias === name;
  // The best match has the same path. Failing that, a real name wins over an alias.
  const atSamePath = all.find((one) => one.path === path && named(one));
  const item = atSamePath ?? all.find((one) => one.name === name) ?? all.find(named);
  if (item) return item.refusal ? finding('LIBRARY_REFUSED', { kind, name, cause: item.refusal }) : undefined;
  if (kind === 'skill' && BUNDLED_SKILLS.includes(name)) return undefined;
  // The item may have been renamed, or have moved into a plugin.
  const moved = offered.find((one) => one.path === path || one.name.endsWith(`:${name}`));
  const offeredNames = offered.map((one) => one.name);
  const closest = moved?.name ?? closestName(name, offeredNames);
  return finding('LIBRARY_UNKNOWN', { kind, name, closest });
}
