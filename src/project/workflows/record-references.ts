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
function needsRefersTo(holder: object, old: Fields = {}): boolean {
  return old.refersTo !== undefined || !isSame(mentionsIn(holder), mentionsIn(old));
}

/**
 * Adds a `refersTo` field with the id of each step that `texts` mention. It goes before the key `insertBefore`, because
 * at the end it would add a comma to a line that another branch may change.
 */
function withRefersTo<Holder extends object>(
  holder: Holder,
  { stepOf }: References,
  { texts, insertBefore }: { texts: string[]; insertBefore: keyof Holder },
): Holder {
  const steps = texts.flatMap(findVariables).flatMap((variable) => stepOf(variable) ?? []);
  if (steps.length === 0) return holder;
  const refersTo = Object.fromEntries(steps.map(({ name, id }) => [name, id]));
  const fields = Object.entries(holder);
  const index = fields.findIndex(([key]) => key === insertBefore);
  return Object.fromEntries(fields.toSpliced(index, 0, ['refersTo', refersTo])) as Holder;
}

const byId = (items: unknown): Map<unknown, Fields> => new Map(recordsOf(items).map((item) => [item.id, item]));

/** The flow with `refersTo` in each step that needs it. `old` is the flow as the earlier file has it. */
function flowWithRefersTo<Part extends Flow>(workflow: Workflow, flow: Part, old: Fields = {}): Part {
  const references = referencesIn(workflow, flow);
  const oldNodes = byId(old.nodes);
  const nodes = flow.nodes.map((node) => {
    if (!needsRefersTo(node, oldNodes.get(node.id))) return node;
    return withRefersTo(node, references, { texts: textsOf(node), insertBefore: 'data' });
  });
  return { ...flow, nodes };
}

/** A file with conflict markers is not JSON. All references then count as new. */
function parseFields(text: string): Fields {
  try {
    return recordOf(JSON.parse(text));
  } catch {
    return {};
  }
}

/** Returns the workflow as it is written over `oldText`, with `refersTo` in each part that needs it. */
export function withReferencesRecorded(workflow: Workflow, oldText: string): Workflow {
  const old = parseFields(oldText);
  const mainFlow = workflow;
  const references = referencesIn(workflow, mainFlow);

  const oldFlows = byId(old.subAgentFlows);
  const subAgentFlows = workflow.subAgentFlows?.map((flow) => flowWithRefersTo(workflow, flow, oldFlows.get(flow.id)));
  const oldHooks = byId(old.mcpHooks);
  const mcpHooks = workflow.mcpHooks?.map((hook) => {
    if (!needsRefersTo(hook, oldHooks.get(hook.id))) return hook;
    return withRefersTo(hook, references, { texts: textsOfHook(hook), insertBefore: 'action' });
  });
  const recorded = { ...flowWithRefersTo(workflow, mainFlow, old), subAgentFlows, mcpHooks };

  // The workflow's own `refersTo` covers only its instructions and results.
  const { instructions = '', results } = workflow;
  const oldTexts = { instructions: old.instructions, results: old.results, refersTo: old.refersTo };
  if (!needsRefersTo({ instructions, results }, oldTexts)) return recorded;
  const texts = [instructions, ...Object.values(results ?? {})];
  return withRefersTo(recorded, references, { texts, insertBefore: results ? 'results' : 'instructions' });
}
