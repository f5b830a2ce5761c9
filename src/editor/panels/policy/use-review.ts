import { useCallback, useDeferredValue, useEffect, useMemo, useState } from 'react';
import { type Injection, inject } from '../../../policy/inject.ts';
import { changesWorkflow, type Review } from '../../../policy/review.ts';
import { availableHooks, type Rules } from '../../../policy/rules.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { messageOf } from '../../../workflow/errors.ts';
import { nodesById } from '../../../workflow/flows.ts';
import type { McpHook } from '../../../workflow/hooks.ts';
import { backend } from '../../backend/backend.ts';
import { nowAndOnFocus } from '../../backend/timing.ts';
import { applyEdit, currentWorkflow } from '../../store/document.ts';
import { useOverlay } from '../../store/overlay.ts';
import { useSettledWorkflow } from '../../store/settled.ts';
import { MAIN_FLOW_ID, openFlow, useView } from '../../store/view.ts';
import { counted } from '../../ui/format.ts';
import { toast } from '../../ui/notices.ts';
import { type Choices, clearAppliedInputs, useChoices } from './choices.ts';

/** Works out the workflow with the policy's hooks added, as the user has chosen. It does not change the document. */
function injectChoices(workflow: Workflow, rules: Rules, choices: Choices): Injection {
  const available = availableHooks(rules.plugins);
  // A manifest may have lost a hook since the user picked it.
  const add = choices.add.filter((key) => available.has(key));
  return inject(workflow, choices.task, rules, { ...choices, add });
}

/**
 * Returns the proposed hooks for the preview on the canvas. A step that Apply would add has no card yet, so its hooks
 * are moved to the nearest existing step before it.
 */
function proposedHooksOf({ added, workflow }: Injection, current: Workflow): McpHook[] {
  const existing = nodesById(current);
  const previousStep = new Map(workflow.connections.map(({ from, to }) => [to, from]));
  return added.map((hook) => {
    let { nodeId } = hook.when;
    while (nodeId !== undefined && !existing.has(nodeId)) nodeId = previousStep.get(nodeId);
    return { ...hook, when: { ...hook.when, nodeId } };
  });
}

/** Scrolls to a step without selecting it, because the inspector would crowd the review. */
export function showStep(nodeId: string): void {
  openFlow(MAIN_FLOW_ID);
  useView.setState({ reveal: { nodeId } });
}

/** Draws the hooks that Apply would add on the canvas, and scrolls to the step of the first one. */
function useHookPreview(injection: Injection | undefined, workflow: Workflow): void {
  const proposedHooks = useMemo(() => injection && proposedHooksOf(injection, workflow), [injection, workflow]);
  useEffect(() => {
    useOverlay.setState({ proposedHooks });
    return () => useOverlay.setState({ proposedHooks: undefined });
  }, [proposedHooks]);

  const firstStepId = proposedHooks?.[0]?.when.nodeId;
  useEffect(() => {
    if (firstStepId !== undefined) showStep(firstStepId);
  }, [firstStepId]);
}

interface LiveReview {
  review?: Review;
  failure?: string;
  canApply: boolean;
}

/** Reviews the task as it is typed, and previews the hooks on the canvas. */
export function useReview(rules: Rules | undefined): LiveReview {
  const workflow = useSettledWorkflow();
  const choices = useDeferredValue(useChoices());
  const { injection, failure } = useMemo(() => {
    try {
      return { injection: rules && injectChoices(workflow, rules, choices) };
    } catch (error) {
      return { failure: messageOf(error) };
    }
  }, [workflow, rules, choices]);
  useHookPreview(injection, workflow);
  const wouldChangeWorkflow = injection !== undefined && injection.workflow !== workflow;
  return { review: injection?.review, failure, canApply: wouldChangeWorkflow };
}

/** Applies the choices as one undo step. It uses the current document, which may be newer than the review. */
export function applyReview(rules: Rules): void {
  const before = currentWorkflow();
  const isApplied = applyEdit((workflow) => {
    const injection = injectChoices(workflow, rules, useChoices.getState());
    const count = injection.review.hooks.filter(changesWorkflow).length;
    // Even if no hook changes, the workflow may change, because it records which checks the policy requires.
    if (injection.workflow !== workflow) {
      toast(count > 0 ? `Applied ${counted(count, 'hook')}` : 'Recorded the required checks', { tone: 'success' });
    }
    return injection.workflow;
  });
  if (isApplied) clearAppliedInputs(before, currentWorkflow());
}

/**
 * The project's plugins and policies. The user edits their files outside Runsheet, so they are read again whenever the
 * window gets the focus.
 */
export function useRules(): { rules?: Rules; failure?: string; reload(): void } {
  const [state, setState] = useState<{ rules?: Rules; failure?: string }>({});
  const reload = useCallback(() => {
    backend.policyRules().then(
      (rules) => setState({ rules }),
      (error) => setState({ failure: messageOf(error) }),
    );
  }, []);
  useEffect(() => nowAndOnFocus(reload), [reload]);
  return { ...state, reload };
}
