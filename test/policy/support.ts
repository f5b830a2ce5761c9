import { onTestFinished } from 'vitest';
import { inject } from '../../src/policy/inject.ts';
import { loadRules } from '../../src/project/policy-rules.ts';
import { createSandbox } from '../support/sandbox.ts';
import { step, workflowOf } from '../support/workflows.ts';

export const UI_TASK = 'implement product listing UI';
export const DATABASE_TASK = 'create migration add_users_table';
export const BROWSER_CHECKS = ['ui-validation', 'console-check', 'network-check'];

export const inPhase = (name, phase) => step(name, 'prompt', {}, { phase });

export const phased = () =>
  workflowOf('start>build build>check check>end', [inPhase('build', 'execute'), inPhase('check', 'validate')]);

/** A scratch project that holds `files`, with the injector bound to it. */
export function projectWith(files = {}) {
  const project = createSandbox();
  onTestFinished(project.remove);
  for (const [path, content] of Object.entries(files)) project.write(path, content);
  return { ...project, inject: (workflow, task, options) => inject(workflow, task, loadRules(project.root), options) };
}

/** A workflow's hooks in list order, each as `step hook`. */
export const placed = ({ mcpHooks = [] }) => mcpHooks.map(({ when, origin }) => `${when.nodeId} ${origin.hook}`);

export const requiredOf = ({ hooks }) =>
  hooks.filter(({ required }) => required).map(({ phase, hook }) => `${phase} ${hook}`);

export const codesOf = (problems) => problems.map(({ code }) => code);
