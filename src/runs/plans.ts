// Reads the plan of a tracked export.
import { existsSync } from 'node:fs';
import { validate as isRunPlan } from 'virtual:run-plan-validator';
import { isUndecided, type RunPlan, type RunStep } from '../engine/plan.ts';
import { readJson } from '../project/json-file.ts';
import { isPlainlyACheck } from '../workflow/command-text.ts';
import { UserError } from '../workflow/errors.ts';
import { planFile, planPath, projectSkill } from './agents/plan-paths.ts';
import type { PlanLocation } from './run-paths.ts';

/** The first version of a plan that says which commands are checks. */
const RECHECK_VERSION = 3;

/** An old plan does not say which commands are checks. A well-known test runner or linter is marked as one. */
function withKnownCheck(step: RunStep): RunStep {
  const { command } = step;
  if (!command || !isUndecided(step) || !isPlainlyACheck(command.command)) return step;
  return { ...step, command: { ...command, recheck: true } };
}

/** Returns undefined if the file is missing, damaged or too new. */
export function planAt(path: string): RunPlan | undefined {
  const plan = readJson(path);
  if (!isRunPlan(plan)) return undefined;
  return plan.protocol < RECHECK_VERSION ? { ...plan, steps: plan.steps.map(withKnownCheck) } : plan;
}

/**
 * Makes the paths of a plan's attached files relative to the project's root. A plan inside a skill gives them relative
 * to the skill's folder, but a run of the project's own export looks for them from the root.
 */
function withAttachmentPathsFromRoot(plan: RunPlan, root: string): RunPlan {
  if (!plan.files) return plan;
  const folder = projectSkill(root, plan.name);
  const isPlanInSkill = planPath(root, plan.name).startsWith(`${folder}/`);
  if (!isPlanInSkill) return plan;
  const files = Object.entries(plan.files).map(([name, file]) => [name, `${folder}/${file}`]);
  return { ...plan, files: Object.fromEntries(files) };
}

function unreadablePlanError(planLocation: PlanLocation, name: string): UserError {
  const path = planFile(planLocation, name);
  const cause = existsSync(path) ? 'is damaged, or is from a newer Runsheet' : 'is missing';
  const isFromElsewhere = Boolean(planLocation.skill);
  if (isFromElsewhere) return new UserError('notFound', `${path} ${cause}. Update Runsheet, or get the skill again.`);
  const pathFromRoot = planPath(planLocation.root, name);
  return new UserError('notFound', `${pathFromRoot} ${cause}. Export the workflow into this project again.`);
}

/** Reads the plan from the skill's folder that the location gives, or else from the project's own export. */
export function readPlan(planLocation: PlanLocation, name: string): RunPlan {
  const { root, skill: skillFolder } = planLocation;
  const plan = planAt(planFile(planLocation, name));
  if (!plan) throw unreadablePlanError(planLocation, name);
  // A run looks for attached files in the skill's folder if it has one, and otherwise from the project's root.
  return skillFolder ? plan : withAttachmentPathsFromRoot(plan, root);
}

export const notExportedHere = (name: string): UserError =>
  new UserError('notFound', `No tracked export named ${name} is in this project. Export the workflow into it again.`);
