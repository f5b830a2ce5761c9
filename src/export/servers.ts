import { agentActionsOf } from '../workflow/agent-actions.ts';
import { directSteps, directStepsAsHooks } from '../workflow/direct.ts';
import type { Workflow } from '../workflow/document.ts';
import { enabledNodes, isDisabled } from '../workflow/flows.ts';
import { isTracked, type McpHook } from '../workflow/hooks.ts';
import type { Command } from '../workflow/kinds/kind.ts';
import { libraryReferenceOf } from '../workflow/node.ts';
import { bangCommandsOf } from '../workflow/opened-text.ts';
import { commandsIn, type StepCommand } from '../workflow/trust.ts';

/** The parts of a workflow that say what its export needs on the machine that runs it. */
export interface Needs extends Pick<Workflow, 'mcpHooks' | 'slashCommandOptions'> {
  serverIds: string[];
  tracked: boolean;
  /** The commands that Runsheet runs, if the export is tracked. */
  commands?: StepCommand[];
  /** Each direct step in the form of a hook, because both are trusted in the same way. */
  directSteps?: McpHook[];
  /** The `!` commands of an opened skill. */
  bangCommands?: Command[];
}

export const needsOf = (workflow: Workflow): Needs => ({
  serverIds: serversUsedBy(workflow),
  tracked: isTracked(workflow),
  commands: commandsIn({ nodes: workflow.nodes.filter((node) => !isDisabled(workflow, node)) }),
  directSteps: directStepsAsHooks({ nodes: directSteps(workflow) }),
  bangCommands: bangCommandsOf(workflow),
  mcpHooks: workflow.mcpHooks,
  slashCommandOptions: { hooks: workflow.slashCommandOptions?.hooks },
});

/** The skills and agents that the workflow's steps run, and that no export includes. */
export const externalSkillsAndAgents = (workflow: Workflow): string[] =>
  enabledNodes(workflow).flatMap((node) => libraryReferenceOf(node)?.name ?? []);

/**
 * The servers that the agent itself will call. Those of direct steps are left out, so a caller must add them if the
 * target does not track runs.
 */
function serversUsedBy(workflow: Workflow): string[] {
  return [...new Set(agentActionsOf(workflow).map(({ serverId }) => serverId))];
}
