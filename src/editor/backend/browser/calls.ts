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

/** Checks a workflow together with those that it calls. `texts` has every stored workflow, by the name of its file. */
export function checkStoredCalls(
  workflow: Workflow,
  texts: Map<string, string>,
  checkOne: (one: Workflow) => Problem[],
): Problem[] {
  const called = collectCalled(workflow, (name) => {
    const text = texts.get(name);
    return text ? readWorkflow(text).workflow : {};
  });
  return checkWithCalls(workflow, called, checkOne);
}

/** Stores a new workflow from a template, with the workflows that it calls and the scenarios of each. */
export async function addTemplate(storage: BrowserStorage, id: string): Promise<CreatedWorkflow> {
  async function add(workflow: Workflow, scenarios: string): Promise<CreatedWorkflow> {
    const created = await addTo(storage, workflow);
    if (scenarios) storage.setScenarios(storage.entry(created.file), scenarios);
    return created;
  }
  const template = findTemplate(id);
  const workflow = await bringAlong(template.workflow, template.called, {
    async read(name) {
      const file = storage.fileWithStem(name);
      return storage.find(file) ? (await storage.read(file)).workflow : {};
    },
    add: async (callee, name) => (await add(callee, scenariosOfCalled(name))).file,
  });
  return add(asNew(workflow), template.scenarios);
}
