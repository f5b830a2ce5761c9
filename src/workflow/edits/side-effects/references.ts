import { envNamesIn } from '../../command-text.ts';
import type { Flow, Workflow } from '../../document.ts';
import { countNodes } from '../../flows.ts';
import { textsOfHook } from '../../hooks.ts';
import { commandOf, textsOf } from '../../node.ts';
import { referencesIn } from '../../references.ts';
import { groupBy, idsOf } from '../../values.ts';
import { findVariables, type Variable } from '../../variables.ts';
import {
  type ComparedFlow,
  type Consequence,
  changedNodesOf,
  type EditComparison,
  findNode,
  harmful,
  harmless,
  namesOf,
  quoted,
  type SideEffect,
  sideEffect,
} from './comparison.ts';

/** A step, a hook, the instructions or the results, with its texts after the edit and, unless it is new, before it. */
interface TextOwner {
  id: string;
  name: string;
  texts: string[];
  oldTexts: string[] | undefined;
}

/** Returns the id of the step that a variable names, the path of an input or file, or undefined if it names nothing. */
type Resolve = (variable: Variable) => string | undefined;

function resolverFor(workflow: Workflow, flow: Flow): Resolve {
  const { isDefined, stepOf } = referencesIn(workflow, flow);
  return (variable) => {
    if (!isDefined(variable)) return undefined;
    return stepOf(variable)?.id ?? variable.path;
  };
}

/** The owners of one flow's texts. The instructions, the results and the hooks count as part of the main flow. */
function textOwnersIn({ before, after }: EditComparison, { kind, was, now }: ComparedFlow): TextOwner[] {
  const steps = now.nodes.map((node): TextOwner => {
    const earlier = findNode(was, node.id);
    const texts = textsOf(node);
    const { id, name } = node;
    const isUnchanged = earlier === node;
    if (isUnchanged) return { id, name, texts, oldTexts: texts };
    return { id, name, texts, oldTexts: earlier && textsOf(earlier) };
  });
  if (kind !== 'main') return steps;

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
  const oldHookTexts = new Map(before.mcpHooks?.map((hook) => [hook.id, textsOfHook(hook)]));
  const hooks = (after.mcpHooks ?? []).map((hook) => ({
    id: hook.id,
    name: hook.name,
    texts: textsOfHook(hook),
    oldTexts: oldHookTexts.get(hook.id),
  }));
  return [instructions, results, ...steps, ...hooks];
}

const variablesIn = (texts: string[]): Variable[] =>
  texts.flatMap(findVariables).filter(({ scope }) => scope !== 'free');

/** Finds the step, input or file that a variable refers to, before the edit and after it. */
interface Resolvers {
  resolveBefore: Resolve;
  resolveAfter: Resolve;
}

/**
 * Says what happened to each variable that no longer refers to the same step, input or file. In a new step or hook, it
 * reports the variables that refer to nothing, except those written `${{…}}`, which belong to another tool.
 */
function changesIn({ texts, oldTexts }: TextOwner, resolvers: Resolvers): Consequence[] {
  const variables = variablesIn(texts);
  if (!oldTexts) {
    const unresolved = variables.filter((variable) => !resolvers.resolveAfter(variable) && !variable.afterDollar);
    return unresolved.map(({ raw }) => harmful(`${raw} refers to nothing here`));
  }
  const oldVariables = variablesIn(oldTexts);
  // Old and new variables are paired by position. If their numbers differ, each is assumed to be written as before.
  const canPairByPosition = oldVariables.length === variables.length;
  const asWrittenBefore = canPairByPosition ? oldVariables : variables;
  return variables.flatMap(
    (variable, index) => changeOf(asWrittenBefore[index] ?? variable, variable, resolvers) ?? [],
  );
}

/** `oldVariable` was at the position of `variable` before the edit. Returns undefined if there is nothing to report. */
function changeOf(oldVariable: Variable, variable: Variable, resolvers: Resolvers): Consequence | undefined {
  const { resolveBefore, resolveAfter } = resolvers;
  const isUnaffectedByEdit = resolveBefore(oldVariable) === resolveAfter(oldVariable);
  if (isUnaffectedByEdit) return undefined;

  const isDefinedNow = resolveAfter(variable) !== undefined;
  const wasRewritten = oldVariable.path !== variable.path;
  if (wasRewritten) return { words: `${oldVariable.raw} is now ${variable.raw}`, isHarmless: isDefinedNow };
  if (!isDefinedNow) return harmful(`${variable.raw} refers to nothing now`);
  // Otherwise the edit may just have added the input, file or result field that it names, which needs no notice.
  return namesAnotherStepNow(variable, resolvers)
    ? harmful(`${variable.raw} now means the step that took this name`)
    : undefined;
}

function namesAnotherStepNow(variable: Variable, { resolveBefore, resolveAfter }: Resolvers): boolean {
  if (variable.scope !== 'steps') return false;
  // The field is left out, because the step that had the name may have lacked it.
  const oldStepId = resolveBefore({ ...variable, field: undefined });
  return oldStepId !== resolveAfter(variable);
}

/** Reports the variables that were rewritten, that refer to nothing now, or that now mean another step. */
export function* changedReferences(comparison: EditComparison): Iterable<SideEffect> {
  for (const pair of comparison.flows) {
    const resolvers = {
      resolveBefore: resolverFor(comparison.before, pair.was),
      resolveAfter: resolverFor(comparison.after, pair.now),
    };
    const changes = textOwnersIn(comparison, pair).flatMap((owner) =>
      changesIn(owner, resolvers).map((consequence) => ({ owner, ...consequence })),
    );
    // A change that several texts share is reported once.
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
  for (const { earlier, node } of flows.flatMap(changedNodesOf)) {
    const { command = '', env = {} } = commandOf(node) ?? {};
    const removedNames = Object.keys(commandOf(earlier)?.env ?? {}).filter((name) => !Object.hasOwn(env, name));
    for (const name of removedNames) {
      if (!envNamesIn(command).includes(name)) continue;
      yield {
        message: `The command of ${quoted(node.name)} still uses $${name}, which it no longer sets.`,
        ids: [node.id],
      };
    }
  }
}

/** Reports the inputs and files that were added with pasted steps. */
export function* addedInputsAndFiles({ before, after }: EditComparison): Iterable<SideEffect> {
  // An edit that adds no node is not a paste, so a new input or file is not a side effect of it.
  if (countNodes(after) <= countNodes(before)) return;
  const report = (subject: string): SideEffect =>
    sideEffect(subject, harmless('was added with the steps that use it'), []);
  // A paste adds them at the end of their list.
  const addedInputs = after.inputs?.slice(before.inputs?.length) ?? [];
  const addedFiles = after.attachments?.slice(before.attachments?.length) ?? [];
  for (const { name } of addedInputs) yield report(`The input ${quoted(name)}`);
  for (const { name } of addedFiles) yield report(`The attached file ${quoted(name)}`);
}
