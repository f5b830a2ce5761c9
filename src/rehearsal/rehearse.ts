import type { ToolCall } from '../engine/events.ts';
import type { Environment } from '../engine/run.ts';
import { UserError } from '../workflow/errors.ts';
import type { Answer, Ask } from './answers.ts';
import type { Stage } from './stage.ts';
import { type Inputs, Walk } from './walk.ts';

/** One thing that is done at the step or hook with this id. Only an answer ends the visit. */
export type Move = { id: string; isHook?: boolean } & ({ answer: Answer } | { call: ToolCall } | { stop: true });

export interface Taken {
  move: Move;
  ask: Ask;
  /** How many steps the path had before it. */
  at: number;
  /** What the guard said to a stop. */
  guard?: string;
}

export interface Rehearsal {
  inputs: Inputs;
  /** Has the `record`, the `path` and the `asks()`. */
  walk: Walk;
  /** The moves that were used, in order. */
  taken: Taken[];
  /** Why it could not begin, or why the next move does not fit. */
  refusal?: string;
}

export const isMoveFor = (ask: Ask, { id, isHook = false }: Move): boolean =>
  ask.id === id && (ask.kind === 'hook') === isHook;

/** Runs the workflow for as long as `next` has a move for one of the things that are asked. */
export function play(
  walk: Walk,
  inputs: Inputs,
  next: (asks: Ask[]) => { ask: Ask; move: Move } | undefined,
): Rehearsal {
  const taken: Taken[] = [];
  try {
    walk.start(inputs);
    for (let chosen = next(walk.asks()); chosen; chosen = next(walk.asks())) {
      const { ask, move } = chosen;
      const at = walk.steps.length - 1;
      if ('answer' in move) walk.answer(ask, move.answer);
      if ('call' in move) walk.callTool(move.call);
      taken.push({ ask, move, at, guard: 'stop' in move ? walk.stop() : undefined });
    }
    return { inputs, walk, taken };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { inputs, walk, taken, refusal: error.message };
  }
}

/**
 * Replays the moves so far, up to the first thing that none of them answers. Each step and hook takes its own moves in
 * order, so those after a changed answer or an edit still count wherever the run comes to them.
 */
export function rehearse(stage: Stage, inputs: Inputs, moves: Move[], environment?: Environment): Rehearsal {
  const left = new Set(moves.entries());
  return play(new Walk(stage, environment), inputs, (asks) => {
    for (const entry of left) {
      const [, move] = entry;
      const ask = asks.find((one) => isMoveFor(one, move));
      if (ask && left.delete(entry)) return { ask, move };
    }
  });
}
