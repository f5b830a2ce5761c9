import type { Workflow } from '../../workflow/document.ts';
import type { KindName } from '../../workflow/kinds/index.ts';
import type { NodeOf } from '../../workflow/node.ts';
import type { Finding } from '../../workflow/problem.ts';
import type { Agents } from '../agents.ts';
import type { ExportFile } from '../markdown/print.ts';
import type { Block, Inline } from '../markdown/tree.ts';
import type { Plan, PlannedStep } from '../plan.ts';
import type { Target } from '../targets.ts';

/** One line of a decision: it leaves by a port, or says what to do where no port fits. */
export type BranchLine = { when: Inline[] } & ({ port: string } | { instead: string });

/** All that one step adds to an export. */
export interface RenderedStep {
  /** What to do. */
  body: Block[];
  /** Set by a step that has branches. */
  choices?: BranchLine[];
  /** What it calls, which an agent with a list of tools must be given. */
  tools?: string[];
  /** The placeholders whose values it hands to an agent. */
  passes?: string[];
  files?: ExportFile[];
  /** What the target cannot express of it. */
  warnings?: Finding[];
}

export interface RenderContext {
  workflow: Workflow;
  target: Target;
  plan: Plan;
  agents: Agents;
  /** Runsheet follows this flow, and so runs its commands and applies its rules. */
  isTracked: boolean;
}

export interface StepContext extends RenderContext {
  /**
   * `step.node` is as the author wrote it. In the node that a renderer receives, `{{literal:…}}` marks are already
   * resolved.
   */
  step: PlannedStep;
}

export type Renderer<Name extends KindName> = (node: NodeOf<Name>, context: StepContext) => RenderedStep;
