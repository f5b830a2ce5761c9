import { create } from 'zustand';
import type { RunStep } from '../../../engine/plan.ts';
import type { Pending } from '../../../rehearsal/answers.ts';
import type { ExpandedCalls } from '../../../rehearsal/prepare.ts';
import type { Move, Rehearsal } from '../../../rehearsal/rehearse.ts';
import { type Renames, renamesBetween } from '../../../rehearsal/renames.ts';
import type { ScenarioResult } from '../../../rehearsal/run-scenario.ts';
import { runTo, takeNextVisit } from '../../../rehearsal/run-to.ts';
import type { Inputs } from '../../../rehearsal/simulation.ts';
import { isRecord, withKeysRenamed } from '../../../workflow/values.ts';
import { useDocument, wasOpened } from '../../store/document.ts';
import { useSettled } from '../../store/settled.ts';
import type { AnswerDraft } from './answer-draft.ts';

/** What the user has answered. The run is replayed from this after every change to it or to the workflow. */
interface RehearsalSession {
  tab: 'rehearsal' | 'scenarios';
  inputs: Inputs;
  /** The calls of other workflows that the rehearsal steps through. */
  expandedCalls: ExpandedCalls;
  /** The value of `$ARGUMENTS`. Only the agent reads it, so it is not saved in a scenario. */
  argumentsText: string;
  /** The user has confirmed the inputs. */
  hasBegun: boolean;
  moves: Move[];
  /** The moves that were taken back. They are offered again when the run comes to their steps. */
  undoneMoves: Move[];
  /** What is typed but not submitted, by `pendingKey`. */
  drafts: Record<string, AnswerDraft>;
  /** The scenario that was opened, or that the rehearsal was saved as. */
  scenarioName?: string;
  /** That scenario was failing when it was opened, so saving offers to replace it. */
  isFixingScenario: boolean;
  /** The title of a step that "Run to" could not reach. */
  unreachedStep?: string;
  /** Counts the user's actions. After each one, the focus moves to the next form. */
  actionCount: number;
}

const NO_ANSWERS = {
  inputs: {},
  hasBegun: false,
  moves: [],
  undoneMoves: [],
  drafts: {},
  scenarioName: undefined,
  isFixingScenario: false,
};

/** The session is kept when the panel closes, and is cleared when another workflow is opened. */
export const useRehearsal = create<RehearsalSession>(() => ({
  ...NO_ANSWERS,
  argumentsText: '',
  expandedCalls: [],
  tab: 'rehearsal',
  actionCount: 0,
}));

useDocument.subscribe((state, before) => {
  if (wasOpened(state, before)) useRehearsal.setState(useRehearsal.getInitialState(), true);
});

// When an input or a result field is renamed, the stored answers must use the new name. The panel shows the settled
// workflow, which changes only once typing pauses, so the answers follow that one.
useSettled.subscribe(({ workflow }, before) => {
  const renames = renamesBetween(before.workflow, workflow);
  if (renames) useRehearsal.setState((session) => renamedAnswers(session, renames));
});

export const pendingKey = ({ kind, id }: Pick<Pending, 'kind' | 'id'>): string =>
  kind === 'hook' ? `hook ${id}` : `step ${id}`;

/**
 * Returns the session's answers with the new names of inputs and result fields. Steps, hooks and branches are stored by
 * id, so renaming them changes nothing here.
 */
function renamedAnswers(session: RehearsalSession, renames: Renames): Partial<RehearsalSession> {
  const fieldChanges = new Map(renames.inSteps.map(({ id, fields }) => [pendingKey({ kind: 'step', id }), fields]));

  function withFieldsRenamed<T extends AnswerDraft>(key: string, answer: T): T {
    const changes = fieldChanges.get(key);
    if (!changes || !isRecord(answer.output)) return answer;
    return { ...answer, output: withKeysRenamed(answer.output, changes) };
  }
  function renameMove(move: Move): Move {
    if (move.isHook || !('answer' in move)) return move;
    return { ...move, answer: withFieldsRenamed(pendingKey({ kind: 'step', id: move.id }), move.answer) };
  }

  const drafts = Object.entries(session.drafts).map(([key, draft]) => [key, withFieldsRenamed(key, draft)]);
  return {
    inputs: withKeysRenamed(session.inputs, renames.inputs),
    moves: session.moves.map(renameMove),
    undoneMoves: session.undoneMoves.map(renameMove),
    drafts: Object.fromEntries(drafts),
  };
}

/** Stores a change that the user has made, and counts it so that the focus moves to the next form. */
function applyUserAction(change: Partial<RehearsalSession>): void {
  useRehearsal.setState(({ actionCount }) => ({ unreachedStep: undefined, ...change, actionCount: actionCount + 1 }));
}

const playedMoves = ({ played }: Rehearsal): Move[] => played.map(({ move }) => move);

/** Returns the moves that the run has not reached, because they were taken back or an edit put a step before them. */
export function unplayedMoves(rehearsal: Rehearsal): Move[] {
  const { moves, undoneMoves } = useRehearsal.getState();
  const played = new Set(playedMoves(rehearsal));
  return [...moves.filter((move) => !played.has(move)), ...undoneMoves];
}

export const beginRehearsal = (): void => applyUserAction({ hasBegun: true });

/** Adds a move. The unplayed moves are kept as undone, so changing one answer does not lose the later ones. */
export function makeMove(rehearsal: Rehearsal, pending: Pending, move: Move): void {
  const moves = [...playedMoves(rehearsal), move];
  const undoneMoves = unplayedMoves(rehearsal);
  if (!('answer' in move)) {
    applyUserAction({ moves, undoneMoves });
    return;
  }
  // The new answer replaces the undone one for this visit, along with the tool calls and stops that led up to it.
  const undoneInOtherVisits = takeNextVisit(undoneMoves, pending).remaining;
  const { [pendingKey(pending)]: _submitted, ...otherDrafts } = useRehearsal.getState().drafts;
  applyUserAction({ moves, undoneMoves: undoneInOtherVisits, drafts: otherDrafts });
}

/** Keeps the first `moveCount` moves, and takes back the others. */
export function goBackTo(rehearsal: Rehearsal, moveCount: number): void {
  const played = playedMoves(rehearsal);
  applyUserAction({
    moves: played.slice(0, moveCount),
    undoneMoves: [...played.slice(moveCount), ...unplayedMoves(rehearsal)],
    drafts: {},
    hasBegun: true,
  });
}

/** Takes back the last move. If there is none, it returns to the form for the inputs. */
export function stepBack(rehearsal: Rehearsal): void {
  const moveCount = rehearsal.played.length;
  if (moveCount > 0) goBackTo(rehearsal, moveCount - 1);
  else applyUserAction({ moves: [], undoneMoves: unplayedMoves(rehearsal), drafts: {}, hasBegun: false });
}

export function replayUnplayed(rehearsal: Rehearsal): void {
  applyUserAction({ moves: [...playedMoves(rehearsal), ...unplayedMoves(rehearsal)], undoneMoves: [], drafts: {} });
}

export function runToStep(rehearsal: Rehearsal, { id, title }: RunStep): void {
  const { moves, remaining, isReached } = runTo(rehearsal, id, unplayedMoves(rehearsal));
  applyUserAction({ moves, undoneMoves: remaining, drafts: {}, unreachedStep: isReached ? undefined : title });
}

/** Keeps the inputs, since they are tedious to type again. */
export function startOver(): void {
  applyUserAction({ ...NO_ANSWERS, inputs: useRehearsal.getState().inputs });
}

/**
 * Opens a scenario at its end, or at the step where it leaves the expected path. `isFailing` is given separately,
 * because a scenario may play as expected and still fail, such as by naming a step that the workflow lacks.
 */
export function openScenario(
  { name, rehearsal, mismatch }: ScenarioResult,
  { isFailing }: { isFailing: boolean },
): void {
  const played = playedMoves(rehearsal);
  const keptCount = mismatch?.movesBefore ?? played.length;
  applyUserAction({
    tab: 'rehearsal',
    inputs: rehearsal.inputs,
    expandedCalls: rehearsal.simulation.prepared.expandedCalls,
    hasBegun: true,
    moves: played.slice(0, keptCount),
    undoneMoves: played.slice(keptCount),
    drafts: {},
    scenarioName: name,
    isFixingScenario: isFailing,
  });
}
