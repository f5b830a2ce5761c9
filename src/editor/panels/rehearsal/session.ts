import { create } from 'zustand';
import type { RunStep } from '../../../engine/plan.ts';
import type { Ask } from '../../../rehearsal/answers.ts';
import type { Move, Rehearsal } from '../../../rehearsal/rehearse.ts';
import type { ScenarioResult } from '../../../rehearsal/run-scenario.ts';
import { nextVisitIn, runTo } from '../../../rehearsal/run-to.ts';
import type { Inputs } from '../../../rehearsal/walk.ts';
import { useDocument, wasOpened } from '../../store/document.ts';
import type { Draft } from './draft.ts';

/** What the user has answered. The run itself is replayed from this, on the workflow as it stands. */
interface Session {
  tab: 'rehearsal' | 'scenarios';
  inputs: Inputs;
  /** Stands for `$ARGUMENTS`. Only the agent reads that, so it is no part of a scenario. */
  request: string;
  /** The inputs are given. */
  hasBegun: boolean;
  moves: Move[];
  /** Those that were taken back. They are offered again when the run comes to their steps. */
  ahead: Move[];
  /** What is typed and not yet answered, by step or hook. */
  drafts: Record<string, Draft>;
  /** The name under which it was opened or saved. */
  scenario?: string;
  /** The title of a step that "Run to" did not come to. */
  unreached?: string;
  /** Counts the user's turns, after each of which the focus goes to what is asked next. */
  turns: number;
}

const BLANK = { inputs: {}, hasBegun: false, moves: [], ahead: [], drafts: {}, scenario: undefined };

/** It outlasts the panel, and ends with the workflow. */
export const useRehearsal = create<Session>(() => ({ ...BLANK, request: '', tab: 'rehearsal', turns: 0 }));

useDocument.subscribe((state, before) => {
  if (wasOpened(state, before)) useRehearsal.setState(useRehearsal.getInitialState(), true);
});

export function takeTurn(change: Partial<Session>): void {
  useRehearsal.setState(({ turns }) => ({ unreached: undefined, ...change, turns: turns + 1 }));
}

const movesOf = ({ taken }: Rehearsal): Move[] => taken.map(({ move }) => move);

export const keyOf = ({ kind, id }: Ask): string => `${kind} ${id}`;

/** The moves that the run has not come to, whether they were taken back or an edit has put something before them. */
export function movesAhead(rehearsal: Rehearsal): Move[] {
  const { moves, ahead } = useRehearsal.getState();
  const used = new Set(movesOf(rehearsal));
  return [...moves.filter((move) => !used.has(move)), ...ahead];
}

export function makeMove(rehearsal: Rehearsal, ask: Ask, move: Move): void {
  const [ahead, moves] = [movesAhead(rehearsal), [...movesOf(rehearsal), move]];
  const { [keyOf(ask)]: _answered, ...drafts } = useRehearsal.getState().drafts;
  takeTurn('answer' in move ? { moves, ahead: nextVisitIn(ahead, ask).rest, drafts } : { moves, ahead });
}

/** Keeps the first `count` moves. Before the first come the inputs. */
export function goBackTo(rehearsal: Rehearsal, count: number): void {
  const [moves, kept] = [movesOf(rehearsal), Math.max(0, count)];
  const ahead = [...moves.slice(kept), ...movesAhead(rehearsal)];
  takeTurn({ moves: moves.slice(0, kept), ahead, drafts: {}, hasBegun: count >= 0 });
}

export function replayAhead(rehearsal: Rehearsal): void {
  takeTurn({ moves: [...movesOf(rehearsal), ...movesAhead(rehearsal)], ahead: [], drafts: {} });
}

export function goOnTo(rehearsal: Rehearsal, { id, title }: RunStep): void {
  const { moves, rest, isReached } = runTo(rehearsal, id, movesAhead(rehearsal));
  takeTurn({ moves, ahead: rest, drafts: {}, unreached: isReached ? undefined : title });
}

/** The inputs stay, as they are tedious to type again. */
export const startOver = (): void => takeTurn({ ...BLANK, inputs: useRehearsal.getState().inputs });

/** A scenario that passes opens at its end, and one that fails where it departs. */
export function openScenario({ name, rehearsal, departure }: ScenarioResult): void {
  const moves = movesOf(rehearsal);
  const ahead = moves.splice(departure?.moves ?? moves.length);
  takeTurn({ ...BLANK, tab: 'rehearsal', scenario: name, inputs: rehearsal.inputs, hasBegun: true, moves, ahead });
}
