// What the static build needs only for called workflows and templates. It loads on demand.
import { readWorkflow } from '../../../import/index.ts';
import { bringAlong } from '../../../storage/bring-along.ts';
import { asNew } from '../../../storage/names.ts';
import { findTemplate, scenariosOfCalled } from '../../../storage/templates.ts';
import { addTo, type CreatedWorkflow } from '../../../storage/workflows.ts';
import { collectCalled } from '../../../workflow/calls/called.ts';
import { checkWithCalls } from '../../../workflow/checks/calls.ts';
import type { Workflow } from '../../../workflow/document.ts';
import type { Problem } from '../../../workflow/problem.ts';
import type { BrowserStorage } from './storage.ts';

/** What stands for a called workflow that does not exist. One that exists but cannot be read would have a `cause`. */
const MISSING_WORKFLOW = {};

/** Checks a workflow together with those that it calls. `textsByStem` has the text of every stored workflow. */
export function checkStoredCalls(
  workflow: Workflow,
  textsByStem: Map<string, string>,
  checkOne: (one: Workflow) => Problem[],
): Problem[] {
  const called = collectCalled(workflow, (name) => {
    const text = textsByStem.get(name);
    return text ? readWorkflow(text).workflow : MISSING_WORKFLOW;
  });
  return checkWithCalls(workflow, called, checkOne);
}

async function addWithScenarios(
  storage: BrowserStorage,
  workflow: Workflow,
  scenarios: string,
): Promise<CreatedWorkflow> {
  const created = await addTo(storage, workflow);
  if (scenarios) storage.setScenarios(storage.entry(created.file), scenarios);
  return created;
}

/** Stores a new workflow from a template, with the workflows that it calls and the scenarios of each. */
export async function addTemplate(storage: BrowserStorage, id: string): Promise<CreatedWorkflow> {
  const template = findTemplate(id);
  // The called workflows are stored first, because the calls must name the files that they get.
  const workflow = await bringAlong(template.workflow, template.called, {
    async read(name) {
      const file = storage.fileWithStem(name);
      if (!storage.find(file)) return MISSING_WORKFLOW;
      const stored = await storage.read(file);
      return stored.workflow;
    },
    async add(callee, name) {
      const created = await addWithScenarios(storage, callee, scenariosOfCalled(name));
      return created.file;
    },
  });
  return addWithScenarios(storage, asNew(workflow), template.scenarios);
}
