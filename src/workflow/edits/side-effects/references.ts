import type { Flow, Workflow } from '../../document.ts';
import { countNodes } from '../../flows.ts';
import { textsOfHook } from '../../hooks.ts';
import { commandOf, textsOf } from '../../node.ts';
import { referencesIn } from '../../references.ts';
import { groupBy } from '../../values.ts';
import { findVariables, type Variable } from '../../variables.ts';
import { envNamesIn } from '../command-env.ts';
import {
  type EditComparison,
  type FlowPair,
  findNode,
  harmful,
  idsOf,
  namesOf,
  type Outcome,
  quoted,
  type SideEffect,
} from './comparison.ts';

/** A step, a hook or the instructions, with its texts after the edit and, unless it is new, before it. */
interface TextOwner {
  id: string;
  name: string;
  texts: string[];
  oldTexts: string[] | undefined;
}

/** Returns what a variable refers to, as a key that does not change on a rename. */
type ResolveTarget = (variable: Variable) => string | undefined;

function targetResolver(workflow: Workflow, flow: Flow): ResolveTarget {
  const { isOurs, stepOf } = referencesIn(workflow, flow);
  return (variable) => (isOurs(variable) ? (stepOf(variable)?.id ?? variable.path) : undefined);
}

function textOwnersIn({ before, after }: EditComparison, { was, now }: FlowPair): TextOwner[] {
  const oldHooks = new Map(before.mcpHooks?.map((hook) => [hook.id, textsOfHook(hook)]));
  const hooks = now === after ? (after.mcpHooks ?? []) : [];
  const instructions = {
    id: 'instructions',
    name: 'Instructions',
    texts: [after.instructions ?? ''],
    oldTexts: [before.instructions ?? ''],
  };
  const results = {
    id: 'results',
    name: 'Results',
    texts: Object.values(after.results ?? {}),
    oldTexts: Object.values(before.results ?? {}),
  };
  return [
    ...(now === after ? [instructions, results] : []),
    ...now.nodes.map((node) => {
      const earlier = findNode(was, node.id);
      const texts = textsOf(node);
      return { id: node.id, name: node.name, texts, oldTexts: earlier === node ? texts : earlier && textsOf(earlier) };
    }),
    ...hooks.map((hook) => ({
      id: hook.id,
      name: hook.name,
      texts: textsOfHook(hook),
      oldTexts: oldHooks.get(hook.id),
    })),
  ];
}

const variablesIn = (texts: string[]): Variable[] =>
  texts.flatMap(findVariables).filter(({ scope }) => scope !== 'free');

/** For each variable that changed, yields how it was written and what happened to it. */
function* changesIn(
  { texts, oldTexts }: TextOwner,
  oldTarget: ResolveTarget,
  newTarget: ResolveTarget,
): Iterable<[string, Outcome]> {
  const variables = variablesIn(texts);
  const old = variablesIn(oldTexts ?? []);
  // A variable also gains a meaning when its step gains the field, which needs no notice.
  function isOtherStep(variable: Variable): boolean {
    return variable.scope === 'steps' && oldTarget({ ...variable, field: undefined }) !== newTarget(variable);
  }
  // Old and new variables can be paired by position only if none was added or removed.
  const canPair = old.length === variables.length;
  for (const [index, variable] of variables.entries()) {
    const earlier = canPair ? old[index] : variable;
    const isNew = !oldTexts || !earlier;
    if (isNew) {
      if (!newTarget(variable) && !variable.afterDollar) yield [variable.raw, harmful('refers to nothing here')];
      continue;
    }
    const keptItsMeaning = newTarget(earlier) === oldTarget(earlier);
    if (keptItsMeaning) continue;
    const hasTarget = newTarget(variable) !== undefined;
    if (earlier.path !== variable.path) yield [earlier.raw, { words: `is now ${variable.raw}`, isHarmless: hasTarget }];
    else if (!hasTarget) yield [variable.raw, harmful('refers to nothing now')];
    else if (isOtherStep(variable)) yield [variable.raw, harmful('now means the step that took this name')];
  }
}

export function* changedReferences(comparison: EditComparison): Iterable<SideEffect> {
  for (const pair of comparison.flows) {
    const oldTarget = targetResolver(comparison.before, pair.was);
    const newTarget = targetResolver(comparison.after, pair.now);
    const changes = textOwnersIn(comparison, pair).flatMap((owner) =>
      Array.from(changesIn(owner, oldTarget, newTarget), ([raw, { words, isHarmless }]) => ({
        owner,
        words: `${raw} ${words}`,
        isHarmless,
      })),
    );
    for (const [words, group] of groupBy(changes, (change) => change.words)) {
      const owners = [...new Set(group.map(({ owner }) => owner))];
      yield {
        message: `In ${namesOf(owners)}, ${words}.`,
        ids: idsOf(owners),
        isHarmless: group.every(({ isHarmless }) => isHarmless),
      };
    }
  }
}

/**
 * Reports environment variables that a command still uses but no longer sets. The shell would silently read them
 * as empty.
 */
export function* unsetVariables({ flows }: EditComparison): Iterable<SideEffect> {
  for (const { was, now } of flows) {
    for (const node of now.nodes.filter((one, index) => one !== was.nodes[index])) {
      const script = commandOf(node);
      const earlier = findNode(was, node.id);
      if (!script || !earlier) continue;
      for (const name of Object.keys(commandOf(earlier)?.env ?? {})) {
        if (Object.hasOwn(script.env ?? {}, name) || !envNamesIn(script.command).includes(name)) continue;
        yield {
          message: `The command of ${quoted(node.name)} still uses $${name}, which it no longer sets.`,
          ids: [node.id],
        };
      }
    }
  }
}

/** Reports the inputs and files that were added with pasted steps. */
export function* addedInputsAndFiles({ before, after }: EditComparison): Iterable<SideEffect> {
  if (countNodes(after) <= countNodes(before)) return;
  for (const [key, noun] of [
    ['inputs', 'input'],
    ['attachments', 'attached file'],
  ] as const) {
    for (const { name } of after[key]?.slice(before[key]?.length) ?? [])
      yield { message: `The ${noun} ${quoted(name)} was added with the steps that use it.`, ids: [], isHarmless: true };
  }
}
