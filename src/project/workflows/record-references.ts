// Texts name steps, and git merges lines. So a save writes down which step a new reference means, in `refersTo`.
// The reader takes the field out again: see import/recorded-references.ts.
import type { Flow, Workflow } from '../../workflow/document.ts';
import { textsOfHook } from '../../workflow/hooks.ts';
import { type Fields, recordsOf } from '../../workflow/migration-parts.ts';
import { textsOf } from '../../workflow/node.ts';
import { type References, referencesIn } from '../../workflow/references.ts';
import { isSame } from '../../workflow/three-way.ts';
import { recordOf } from '../../workflow/values.ts';
import { findVariables } from '../../workflow/variables.ts';

/** Lists each `steps.NAME` in a value. It searches the whole JSON, because the earlier file's shape is not checked. */
function mentionsIn(value: unknown): string[] {
  return JSON.stringify(value ?? '').match(/steps\.[\p{L}\p{M}\p{N}_-]+/gu) ?? [];
}

/**
 * Whether a step, hook or workflow gets a `refersTo` field: if it had one in the earlier file, or if the steps that it
 * mentions have changed. Others get none, so that a save changes only what was edited.
 */
function needsRecord(holder: object, old: Fields = {}): boolean {
  return old.refersTo !== undefined || !isSame(mentionsIn(holder), mentionsIn(old));
}

/** Adds `refersTo` before `nextKey`. At the end it would add a comma to a line that another branch may change. */
function withRecord<Holder extends object>(
  holder: Holder,
  nextKey: keyof Holder,
  texts: string[],
  { stepOf }: References,
): Holder {
  const steps = texts.flatMap(findVariables).flatMap((variable) => stepOf(variable) ?? []);
  if (steps.length === 0) return holder;
  const refersTo = Object.fromEntries(steps.map(({ name, id }) => [name, id]));
  const fields = Object.entries(holder);
  const index = fields.findIndex(([key]) => key === nextKey);
  return Object.fromEntries(fields.toSpliced(index, 0, ['refersTo', refersTo])) as Holder;
}

const byId = (items: unknown): Map<unknown, Fields> => new Map(recordsOf(items).map((item) => [item.id, item]));

/** The flow with `refersTo` in each step that needs it. `old` is the flow as the earlier file has it. */
function recordedFlow<Part extends Flow>(workflow: Workflow, flow: Part, old: Fields = {}): Part {
  const references = referencesIn(workflow, flow);
  const oldNodes = byId(old.nodes);
  const nodes = flow.nodes.map((node) =>
    needsRecord(node, oldNodes.get(node.id)) ? withRecord(node, 'data', textsOf(node), references) : node,
  );
  return { ...flow, nodes };
}

/** A file with conflict markers is not JSON. All references then count as new. */
function fieldsIn(text: string): Fields {
  try {
    return recordOf(JSON.parse(text));
  } catch {
    return {};
  }
}

/** The workflow as it is written over `oldText`. */
export function withReferencesRecorded(workflow: Workflow, oldText: string): Workflow {
  const old = fieldsIn(oldText);
  const references = referencesIn(workflow, workflow);
  const oldHooks = byId(old.mcpHooks);
  const oldFlows = byId(old.subAgentFlows);
  const recorded = {
    ...recordedFlow(workflow, workflow, old),
    subAgentFlows: workflow.subAgentFlows?.map((flow) => recordedFlow(workflow, flow, oldFlows.get(flow.id))),
    mcpHooks: workflow.mcpHooks?.map((hook) =>
      needsRecord(hook, oldHooks.get(hook.id)) ? withRecord(hook, 'action', textsOfHook(hook), references) : hook,
    ),
  };
  const { instructions = '', results } = workflow;
  const oldTexts = { instructions: old.instructions, results: old.results, refersTo: old.refersTo };
  if (!needsRecord({ instructions, results }, oldTexts)) return recorded;
  const texts = [instructions, ...Object.values(results ?? {})];
  return withRecord(recorded, results ? 'results' : 'instructions', texts, references);
}
