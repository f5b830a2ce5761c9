import type { ToolCall } from '../engine/events.ts';
import type { RunStep } from '../engine/plan.ts';
import type { RunStatus } from '../engine/record.ts';
import { isLive } from '../workflow/run-status.ts';
import { canonicalJson, groupBy, patched } from '../workflow/values.ts';
import { type Answer, chosenBranch, type PendingStep } from './answers.ts';
import { branchName, hookName } from './names.ts';
import type { Move, PlayedMove, Rehearsal } from './rehearse.ts';
import type { Inputs } from './simulation.ts';

/** All that happens on one visit to a step. */
export interface Visit extends Answer {
  /** The tools that the agent calls during the step. They may trigger hooks. */
  calls?: ToolCall[];
  /** How often the agent tries to end its turn before it finishes the step. */
  stops?: number;
}

/** Steps and hooks are listed by name, with one entry for each visit. The last entry is used for any further visits. */
export interface Scenario {
  name: string;
  inputs?: Inputs;
  steps?: Record<string, Visit[]>;
  hooks?: Record<string, Answer[]>;
  expect?: { status?: RunStatus; path?: string[] };
}

/** The keys that lead to a value in a scenario or in its file. */
export type KeyPath = (string | number)[];

export type NamedVisit = [name: string, visit: Visit];

/** Groups visits by name, and leaves out the entries that a scenario would assume anyway. */
export function groupVisits(namedVisits: NamedVisit[]): Record<string, Visit[]> | undefined {
  const entries: [string, Visit[]][] = [];
  for (const [name, group] of groupBy(namedVisits, ([name]) => name)) {
    const visits = group.map(([, visit]) => visit);
    // A scenario repeats its last entry, so equal entries at the end are needed only once.
    while (visits.length > 1 && canonicalJson(visits.at(-1)) === canonicalJson(visits.at(-2))) visits.pop();
    const isPlainSuccess = canonicalJson(visits) === '[{}]';
    if (!isPlainSuccess) entries.push([name, visits]);
  }
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Names the branch as a scenario does. At a question the branch is the whole answer, so no `output` is stored. */
function storedAnswer(step: RunStep, answer: Answer): Answer {
  const branch = chosenBranch(step, answer);
  return patched(answer, {
    branch: branch && branchName(step.exits, branch),
    output: branch && step.asksUser ? undefined : answer.output,
  });
}

function addMove(visit: Visit, step: RunStep, move: Move): void {
  if ('call' in move) visit.calls = [...(visit.calls ?? []), move.call];
  else if ('stop' in move) visit.stops = (visit.stops ?? 0) + 1;
  else Object.assign(visit, storedAnswer(step, move.answer));
}

/**
 * Whether the move only says that a step's condition holds. A scenario assumes that, so the move needs no entry. A call
 * whose steps are rehearsed is the exception: it gets no other answer, so this move is the entry for its visit.
 */
function isAssumed({ kind, step }: PendingStep, move: Move): boolean {
  const conditionHolds = kind === 'condition' && 'answer' in move && !move.answer.skipped;
  return conditionHolds && !step.call;
}

/**
 * Gathers the moves into one entry for each visit to a step. A visit stays open until its answer. Moves at hooks, which
 * a scenario lists separately, and moves that it assumes anyway are left out.
 */
function stepVisits(played: PlayedMove[]): NamedVisit[] {
  const visits: NamedVisit[] = [];
  const unanswered = new Map<string, Visit>();
  for (const { pending, move } of played) {
    if (pending.kind === 'hook' || isAssumed(pending, move)) continue;
    const { step } = pending;
    let visit = unanswered.get(step.id);
    if (!visit) {
      visit = {};
      visits.push([step.name, visit]);
      unanswered.set(step.id, visit);
    }
    addMove(visit, step, move);
    if ('answer' in move) unanswered.delete(step.id);
  }
  return visits;
}

function hookVisits({ simulation, played }: Rehearsal): NamedVisit[] {
  const { mcpHooks } = simulation.prepared.workflow;
  const visits: NamedVisit[] = [];
  for (const { pending, move } of played) {
    if (pending.kind === 'hook' && 'answer' in move) visits.push([hookName(mcpHooks, pending.hook), move.answer]);
  }
  return visits;
}

/** Turns a rehearsal into a scenario that expects the same status and path. One that has not ended expects nothing. */
export function scenarioOf(name: string, rehearsal: Rehearsal): Scenario {
  const { inputs, simulation, played } = rehearsal;
  const { record } = simulation.state;
  return patched<Scenario>(
    { name },
    {
      inputs: Object.keys(inputs).length > 0 ? inputs : undefined,
      steps: groupVisits(stepVisits(played)),
      hooks: groupVisits(hookVisits(rehearsal)),
      expect: isLive(record) ? undefined : { status: record.status, path: simulation.path },
    },
  );
}
