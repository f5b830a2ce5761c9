import type { ToolCall } from '../engine/events.ts';
import { isAutomatic, needsBranch, type RunStep } from '../engine/plan.ts';
import { stepOf } from '../engine/run.ts';
import type { RunStatus } from '../engine/state.ts';
import { closestName } from '../workflow/names.ts';
import { isLive } from '../workflow/run-status.ts';
import { canonicalJson, groupBy, isRecord, patched } from '../workflow/values.ts';
import type { Answer } from './answers.ts';
import { branchName, branchNamed, hookName, hookNamed } from './names.ts';
import type { Rehearsal, Taken } from './rehearse.ts';
import type { Stage } from './stage.ts';
import type { Inputs } from './walk.ts';

export interface Visit extends Answer {
  /** The tools that the agent calls during the step, for the hooks on them. */
  calls?: ToolCall[];
  /** How often the agent then tries to end its turn, before it finishes the step. */
  stops?: number;
}

/** Steps and hooks go by name. Each has one entry for each visit, and the last repeats. */
export interface Scenario {
  name: string;
  inputs?: Inputs;
  steps?: Record<string, Visit[]>;
  hooks?: Record<string, Answer[]>;
  expect?: { status?: RunStatus; path?: string[] };
}

/** The keys that lead to a part of a scenario. */
export type Place = (string | number)[];

export interface Mistake {
  message: string;
  place: Place;
}

export function noSuch(kind: string, name: string, known: string[]): string {
  const closest = closestName(name, known);
  const some = known.length > 0 ? `Use one of: ${known.slice(0, 30).join(', ')}.` : 'Remove it.';
  return `There is no ${kind} "${name}". ${closest ? `Did you mean "${closest}"?` : some}`;
}

/** The first thing in a scenario that the workflow does not have. A disabled step or hook is still there. */
export function mistakeIn({ workflow, plan, stepIds: ids }: Stage, scenario: Scenario): Mistake | undefined {
  const { inputs = {}, steps = {}, hooks = {}, expect: { path = [] } = {} } = scenario;
  const noStep = (name: string): string =>
    workflow.nodes.some((node) => node.name === name)
      ? `"${name}" does no work, so a scenario does not name it. Remove it.`
      : noSuch('step', name, [...ids.keys()]);
  const inputNames = plan.inputs.map(({ name }) => name);
  for (const name of Object.keys(inputs)) {
    if (!inputNames.includes(name)) return { message: noSuch('input', name, inputNames), place: ['inputs', name] };
  }
  for (const [name, visits] of Object.entries(steps)) {
    if (!ids.has(name)) return { message: noStep(name), place: ['steps', name] };
    const step = stepOf(plan, ids.get(name));
    for (const [index, visit] of visits.entries()) {
      const message = step && misfitOf(step, visit);
      if (message) return { message, place: ['steps', name, index] };
    }
  }
  for (const name of Object.keys(hooks)) {
    if (hookNamed(workflow, name)) continue;
    const known = workflow.mcpHooks?.map((hook) => hookName(workflow, hook)) ?? [];
    return { message: noSuch('hook', name, known), place: ['hooks', name] };
  }
  const stray = path.findIndex((name) => !ids.has(name));
  return stray < 0 ? undefined : { message: noStep(path[stray] ?? ''), place: ['expect', 'path', stray] };
}

function misfitOf(step: RunStep, visit: Visit): string | undefined {
  const { name, exits, command } = step;
  const { branch, exitCode, stderr, output, failed } = visit;
  if (isAutomatic(step) && !command && Object.keys(visit).length > 0) {
    return `Runsheet does "${name}" itself, from the values that it reads. Give those in place of this entry.`;
  }
  if (!command && (exitCode ?? stderr) !== undefined) return `"${name}" is no command. Use "failed" and "output".`;
  const fields = step.outputs?.map((field) => field.name) ?? [];
  const given = !command && !failed && isRecord(output) ? Object.keys(output) : [];
  // A run lets a further field pass, but not one in place of its own.
  const stray = given.find((key) => !fields.includes(key));
  const missing = fields.filter((field) => !given.includes(field));
  if (stray !== undefined && missing.length > 0) return noSuch('result field', stray, missing);
  if (branch === undefined) return undefined;
  if (!needsBranch(step)) return `"${name}" has no branches. Remove "branch", or use "failed" for its failure path.`;
  if (branchNamed(step, branch)) return undefined;
  const known = exits.map((exit) => branchName(exits, exit));
  return noSuch('branch', branch, known);
}

/** The fewest entries that say the same, by name. */
export function shortened(visits: [name: string, visit: Visit][]): Record<string, Visit[]> | undefined {
  const entries = [...groupBy(visits, ([name]) => name)].flatMap(([name, all]) => {
    const texts = all.map(([, visit]) => canonicalJson(visit));
    const kept = all.slice(0, texts.findLastIndex((text) => text !== texts.at(-1)) + 2).map(([, visit]) => visit);
    return texts.every((text) => text === '{}') ? [] : [[name, kept] as const];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function stepVisits(taken: Taken[]): [string, Visit][] {
  const visits: [string, Visit][] = [];
  const open = new Map<string, Visit>();
  for (const { ask, move } of taken) {
    if (ask.kind === 'hook') continue;
    const { name, exits } = ask.step;
    const visit = open.get(name) ?? {};
    if (!open.has(name)) visits.push([name, visit]);
    open.set(name, visit);
    if ('call' in move) visit.calls = [...(visit.calls ?? []), move.call];
    if ('stop' in move) visit.stops = (visit.stops ?? 0) + 1;
    if (!('answer' in move)) continue;
    const exit = needsBranch(ask.step) && branchNamed(ask.step, move.answer.branch ?? '');
    Object.assign(visit, patched(move.answer, { branch: exit ? branchName(exits, exit) : undefined }));
    open.delete(name);
  }
  return visits;
}

/** A rehearsal as a scenario, which expects the same status and path. One that is not over expects nothing. */
export function scenarioOf(name: string, { inputs, walk, taken }: Rehearsal): Scenario {
  const { record } = walk.state;
  const hooks = taken.flatMap(({ ask, move }): [string, Visit][] =>
    ask.kind === 'hook' && 'answer' in move
      ? [[hookName(walk.stage.workflow, ask.hook), patched(move.answer, {})]]
      : [],
  );
  return patched<Scenario>(
    { name },
    {
      inputs: Object.keys(inputs).length > 0 ? inputs : undefined,
      steps: shortened(stepVisits(taken)),
      hooks: shortened(hooks),
      expect: isLive(record) ? undefined : { status: record.status, path: walk.path },
    },
  );
}
