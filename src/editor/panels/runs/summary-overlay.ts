import type { RevisionSummary, StepSummary } from '../../../server/contract.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { durationInWords } from '../../../workflow/run-status.ts';
import { tokensPerRun } from '../../../workflow/tokens.ts';
import type { Overlay, StepProgress } from '../../store/overlay.ts';
import { cardOf } from './overlay-of.ts';

export function timeOf({ medianMs }: { medianMs?: number }): string | undefined {
  return medianMs === undefined ? undefined : durationInWords(medianMs);
}

/** The text on a step's card: a line of counts, and a line with its time and tokens if either is known. */
function figuresOf(step: StepSummary): string {
  const counts = step.repeated > 0 ? `Ran ${step.ran} · repeated ${step.repeated}` : `Ran ${step.ran}`;
  const tokens = tokensPerRun(step);
  const costs = [timeOf(step), tokens && `${tokens} tokens`].filter(Boolean).join(' · ');
  return costs === '' ? counts : `${counts}\n${costs}`;
}

/** Marks each step that has run with its failures, and puts its figures on its card. */
export function overlayOfSummary(summary: RevisionSummary, workflow: Workflow): Overlay['run'] {
  const steps = new Map<string, StepProgress>();
  const counts = new Map<string, string>();
  const figures = new Map<string, string>();
  for (const step of summary.steps) {
    steps.set(step.nodeId, step.failed > 0 ? 'unreliable' : 'reliable');
    if (step.failed > 0) counts.set(step.nodeId, `${step.failed} of ${step.ran}`);
    figures.set(step.nodeId, figuresOf(step));
  }
  // When a step of a called workflow fails the run, the calling step gets no entry in the record. Only the calling step
  // has a card, so mark that card as well.
  for (const { nodeId, failed } of summary.steps) {
    if (failed > 0) steps.set(cardOf(nodeId, workflow), 'unreliable');
  }
  return { steps, counts, figures, wires: new Set(), hooks: new Map() };
}
