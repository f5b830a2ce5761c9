// A run follows its plan, so a user who fixes the workflow and asks for a retry must be told that the fix is not in use.
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { RunPlan } from '../engine/plan.ts';
import { runPlanOf } from '../export/hooks/run-plan.ts';
import { shellWord } from '../export/markdown/escape.ts';
import { planFlow } from '../export/plan.ts';
import { TARGETS } from '../export/targets.ts';
import { loadWorkflowFile } from '../project/read.ts';
import { withCalledSteps } from '../project/workflows/called.ts';
import { UserError } from '../workflow/errors.ts';
import { graphDigest } from './session.ts';
import type { OpenRun } from './store.ts';
import { workflowFileOf } from './workflow-file.ts';

/** The settings in a plan that Runsheet acts on itself, as a text to compare. */
function settingsText({ hooks, steps }: RunPlan): string {
  const hookSettings = hooks.map(({ id, required, when, call, expect, timeoutSeconds, agent }) => {
    return [id, required, when, call, expect, timeoutSeconds, agent?.failureCriteria];
  });
  const stepSettings = steps.map(({ command, outputs, forEach, exits, onlyIf, returns }) => {
    const { command: line, env, cwd, timeoutSeconds, required } = command ?? {};
    const rules = exits.map(({ rule }) => rule);
    const commandSettings = [line, env, cwd, timeoutSeconds, required];
    return [commandSettings, outputs, forEach?.list, forEach?.maxItems, rules, onlyIf, returns?.results];
  });
  return JSON.stringify([hookSettings, stepSettings]);
}

function currentPlanOf(root: string, file: string, name: string): RunPlan | undefined {
  try {
    const workflow = withCalledSteps(root, loadWorkflowFile(resolve(root, file)).workflow);
    const mainFlowPlan = planFlow(workflow, undefined);
    return runPlanOf(workflow, mainFlowPlan, name);
  } catch (error) {
    // The run does not need the workflow's file, so one that cannot be read must not stop it.
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** The workflow file that the run's export was made from. Undefined for a skill that came from elsewhere. */
function exportedFileOf({ root, skill: skillFolder, key, record }: OpenRun): string | undefined {
  // A run has a skill's folder only if its plan was found there, and not among the project's own exports.
  if (skillFolder === undefined) return workflowFileOf(root, key.name);
  const agentSkillsOfProject = resolve(root, TARGETS['agent-skill'].folder);
  const isExportedByProject = dirname(skillFolder) === agentSkillsOfProject;
  return isExportedByProject ? record.workflow.file : undefined;
}

/** Returns a message if the workflow's hooks, commands, rules or steps have been edited since its export. */
export function unexportedEdits(run: OpenRun): string | undefined {
  const file = exportedFileOf(run);
  if (!file || !existsSync(resolve(run.root, file))) return undefined;
  const current = currentPlanOf(run.root, file, run.key.name);
  if (!current) return undefined;
  const lead = 'Tell the user: the workflow was edited after its export, and this retry uses the exported version.';
  const command = `runsheet export ${shellWord(file)}`;
  // A run cannot continue with other steps or wires than it began with.
  const hasOtherGraph = graphDigest(current) !== run.graph;
  if (hasOtherGraph) return `${lead} To use the edits, run ${command} and start again.`;
  const hasOtherSettings = settingsText(current) !== settingsText(run.plan);
  if (hasOtherSettings) return `${lead} To use the edits, run ${command} before a retry.`;
}
