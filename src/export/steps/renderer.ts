import type { KindName } from '../../workflow/kinds/index.ts';
import type { NodeOf } from '../../workflow/node.ts';
import type { Delegates } from '../delegates.ts';
import type { Block, Inline } from '../markdown/tree.ts';
import type { Plan } from '../plan.ts';
import type { Target } from '../targets.ts';

/** One line of a decision: it leaves by a port, or says what to do where no port fits. */
export type Choice = { when: Inline[] } & ({ port: string } | { instead: string });

export interface StepText {
  /** What to do. */
  body: Block[];
  /** Set by a step that picks its way on. */
  choices?: Choice[];
}

export interface RenderContext {
  target: Target;
  plan: Plan;
  delegates: Delegates;
}

export type Renderer<Name extends KindName> = (node: NodeOf<Name>, context: RenderContext) => StepText;
