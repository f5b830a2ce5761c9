import type { ToolCall } from '../engine/events.ts';
import type { Environment } from '../engine/run.ts';
import { UserError } from '../workflow/errors.ts';
import type { Answer, Pending } from './answers.ts';
import type { PreparedWorkflow } from './prepare.ts';
import { type Inputs, Simulation } from './simulation.ts';

/**
 * One action at the step or hook with this id: an answer, a tool call by the agent, or an attempt to stop early.
 * Only an answer ends the visit.
 */
export type Move = { id: string; isHook?: boolean } & ({ answer: Answer } | { call: ToolCall } | { stop: true });

export interface PlayedMove {
  move: Move;
  pending: Pending;
  /** The length of the path before the move. */
  pathLength: number;
  /** Why the guard refused a stop. */
  guardRefusal?: string;
}

export interface Rehearsal {
  inputs: Inputs;
  simulation: Simulation;
  played: PlayedMove[];
  /** Why the run could not start, or why the next move was refused. */
  error?: string;
}

/** Chooses a move for one of the pending steps or hooks. Returning undefined ends the rehearsal. */
export type Player = (pending: Pending[]) => { pending: Pending; move: Move } | undefined;

export function isMoveFor(pending: Pending, { id, isHook = false }: Move): boolean {
  return pending.id === id && (pending.kind === 'hook') === isHook;
}

export function answerMove({ id, kind }: Pending, answer: Answer): Move {
  return { id, isHook: kind === 'hook', answer };
}

function playMove(simulation: Simulation, pending: Pending, move: Move): PlayedMove {
  const played: PlayedMove = { pending, move, pathLength: simulation.nextPathIndex };
  if ('answer' in move) simulation.answer(pending, move.answer);
  else if ('call' in move) simulation.callTool(move.call);
  else played.guardRefusal = simulation.stop();
  return played;
}

/** Starts the simulation, and plays moves until the player has no more or one is refused. */
export function play(simulation: Simulation, inputs: Inputs, player: Player): Rehearsal {
  const played: PlayedMove[] = [];
  try {
    simulation.start(inputs);
    for (let next = player(simulation.pending()); next; next = player(simulation.pending())) {
      played.push(playMove(simulation, next.pending, next.move));
    }
    return { inputs, simulation, played };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { inputs, simulation, played, error: error.message };
  }
}

/**
 * Replays `moves` until the run reaches a step or hook that has no move left. Each step and hook takes its own moves in
 * order, so later moves still apply after the user changes an earlier answer or edits the workflow.
 */
export function rehearse(
  prepared: PreparedWorkflow,
  inputs: Inputs,
  moves: Move[],
  environment?: Environment,
): Rehearsal {
  const unused = new Map(moves.entries());
  return play(new Simulation(prepared, environment), inputs, (allPending) => {
    for (const [index, move] of unused) {
      const pending = allPending.find((one) => isMoveFor(one, move));
      if (!pending) continue;
      unused.delete(index);
      return { pending, move };
    }
    return undefined;
  });
}
