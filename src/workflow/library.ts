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
    const found = checkReference(reference, library);
    if (!found) return [];
    const problem = onNode(node, found);
    return [flowId === undefined ? problem : { ...problem, flowId }];
  });
}

/** Says why Claude Code would not run the skill or agent. Returns undefined if it would. */
function checkReference(reference: LibraryReference, library: Library): Finding | undefined {
  const { kind, name } = reference;
  const runnable = library[`${kind}s`];
  const refused = library.refused[`${kind}s`];
  const item = findItem(reference, [...runnable, ...refused]);
  if (item?.refusal) return finding('LIBRARY_REFUSED', { kind, name, cause: item.refusal });
  const isBundled = kind === 'skill' && BUNDLED_SKILLS.includes(name);
  if (item || isBundled) return undefined;
  return finding('LIBRARY_UNKNOWN', { kind, name, closest: suggestName(reference, runnable) });
}

/** The best match has the same path. Failing that, a real name wins over an alias. */
function findItem({ name, path }: LibraryReference, items: LibraryItem[]): LibraryItem | undefined {
  const matches = items.filter((item) => item.name === name || item.alias === name);
  return matches.find((item) => item.path === path) ?? matches.find((item) => item.name === name) ?? matches[0];
}

/** The name that the author probably wants, for a reference that matches no item. */
function suggestName({ name, path }: LibraryReference, items: LibraryItem[]): string | undefined {
  // The item may have been renamed, or have moved into a plugin.
  const moved = items.find((item) => item.path === path || item.name.endsWith(`:${name}`));
  if (moved) return moved.name;
  const names = items.map((item) => item.name);
  return closestName(name, names);
}
