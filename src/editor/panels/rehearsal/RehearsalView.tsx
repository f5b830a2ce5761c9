import { Save } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import type { Pending } from '../../../rehearsal/answers.ts';
import type { PreparedWorkflow } from '../../../rehearsal/prepare.ts';
import { isMoveFor, type Rehearsal } from '../../../rehearsal/rehearse.ts';
import { scenarioOf } from '../../../rehearsal/scenario.ts';
import type { Simulation } from '../../../rehearsal/simulation.ts';
import { isLive } from '../../../workflow/run-status.ts';
import { drawRun } from '../../store/overlay.ts';
import { useView } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { Callout } from '../../ui/Feedback.tsx';
import { announce } from '../../ui/notices.ts';
import { overlayOf } from '../runs/overlay-of.ts';
import { STATUSES } from '../runs/statuses.ts';
import { InputsForm } from './InputsForm.tsx';
import { PendingCard, titleOfPending } from './PendingCard.tsx';
import styles from './Rehearsal.module.css';
import { RehearsalHistory } from './RehearsalHistory.tsx';
import { SaveScenarioDialog } from './SaveScenarioDialog.tsx';
import { pendingKey, unplayedMoves, useRehearsal } from './session.ts';

/** What gets the focus after an action, in order of preference. */
const FOCUS_TARGETS = ['form > * > :is(textarea, input, select)', '[data-default]', 'form button'];

interface RehearsalViewProps {
  prepared: PreparedWorkflow;
  rehearsal: Rehearsal | undefined;
}

export function RehearsalView({ prepared, rehearsal }: RehearsalViewProps): ReactNode {
  const actionCount = useRehearsal((session) => session.actionCount);
  const container = useRef<HTMLDivElement>(null);
  // The focus moves after each action in the rehearsal, but never because the workflow was edited.
  useEffect(() => {
    const frame = requestAnimationFrame(() => {
      const targets = FOCUS_TARGETS.map((selector) => container.current?.querySelector<HTMLElement>(selector));
      targets.find(Boolean)?.focus();
    });
    return () => cancelAnimationFrame(frame);
  }, [actionCount]);
  return (
    <div ref={container} className={styles.sections}>
      {rehearsal ? <Progress rehearsal={rehearsal} /> : <InputsForm prepared={prepared} />}
    </div>
  );
}

/** Chooses among parallel steps: the one that the user selected, or else the one that the next unplayed move is for. */
function pendingToShow(rehearsal: Rehearsal, allPending: Pending[], selectedKey?: string): Pending | undefined {
  const selected = allPending.find((pending) => pendingKey(pending) === selectedKey);
  const [nextMove] = unplayedMoves(rehearsal);
  const ofNextMove = nextMove && allPending.find((pending) => isMoveFor(pending, nextMove));
  return selected ?? ofNextMove ?? allPending[0];
}

/** Draws the run so far on the canvas, with its current steps marked as waiting for the user's answer. */
function useRunOnCanvas(simulation: Simulation): void {
  useEffect(() => {
    drawRun('rehearsed', overlayOf(simulation.record, simulation.prepared.original, 'upNext'));
    return () => drawRun('rehearsed', undefined);
  }, [simulation]);
}

/** Scrolls the canvas to the step that is next, and announces it to screen readers. */
function useFollowPending(pending: Pending | undefined): void {
  const nodeId = pending?.kind === 'hook' ? pending.hook.when.nodeId : pending?.id;
  const announcement = pending ? `Up next: ${titleOfPending(pending)}` : 'The rehearsal is over.';
  useEffect(() => {
    // A rehearsal walks only the main flow, so its steps are not on the canvas while a sub-flow is open.
    const showsMainFlow = useView.getState().flowId === undefined;
    if (nodeId !== undefined && showsMainFlow) useView.setState({ reveal: { nodeId } });
    announce(announcement);
  }, [nodeId, announcement]);
}

interface ParallelStepsProps {
  allPending: Pending[];
  shown: Pending | undefined;
  onSelect(key: string): void;
}

function ParallelSteps({ allPending, shown, onSelect }: ParallelStepsProps): ReactNode {
  return (
    <fieldset className={styles.buttons} aria-label="Parallel steps">
      <span className="note">In parallel</span>
      {allPending.map((pending) => (
        <Button
          key={pendingKey(pending)}
          variant="ghost"
          size="small"
          aria-pressed={pending === shown}
          onClick={() => onSelect(pendingKey(pending))}
        >
          {titleOfPending(pending)}
        </Button>
      ))}
    </fieldset>
  );
}

function Progress({ rehearsal }: { rehearsal: Rehearsal }): ReactNode {
  const { simulation, played, error } = rehearsal;
  const unreachedStep = useRehearsal((session) => session.unreachedStep);
  const allPending = useMemo(() => simulation.pending(), [simulation]);
  const [selectedKey, setSelectedKey] = useState<string>();
  const shown = pendingToShow(rehearsal, allPending, selectedKey);
  const guardRefusal = played.at(-1)?.guardRefusal;
  useRunOnCanvas(simulation);
  useFollowPending(shown);

  return (
    <>
      {unreachedStep && <Callout tone="warning">With these answers, the run does not reach “{unreachedStep}”.</Callout>}
      {guardRefusal && <Callout tone="warning">The guard refuses the stop. {guardRefusal}</Callout>}
      {error && <Callout tone="danger">{error}</Callout>}
      {allPending.length > 1 && <ParallelSteps allPending={allPending} shown={shown} onSelect={setSelectedKey} />}
      {shown && <PendingCard key={pendingKey(shown)} rehearsal={rehearsal} pending={shown} />}
      {!isLive(simulation.state.record) && <Ending rehearsal={rehearsal} />}
      <RehearsalHistory rehearsal={rehearsal} />
    </>
  );
}

function Ending({ rehearsal }: { rehearsal: Rehearsal }): ReactNode {
  const { status, reason } = rehearsal.simulation.state.record;
  const scenarioToFix = useRehearsal((session) => (session.isFixingScenario ? session.scenarioName : undefined));
  const [isSaving, setSaving] = useState(false);
  return (
    <>
      <Callout tone={STATUSES[status].tone}>
        <strong>The run would {status === 'completed' ? 'complete' : 'fail'}.</strong> {reason}
      </Callout>
      <div>
        <Button variant="primary" icon={Save} data-default onClick={() => setSaving(true)}>
          Save as scenario
        </Button>
      </div>
      {isSaving && (
        <SaveScenarioDialog
          replaces={scenarioToFix}
          createScenario={(name) => scenarioOf(name, rehearsal)}
          onSaved={(scenarioName) => useRehearsal.setState({ scenarioName, isFixingScenario: false })}
          onClose={() => setSaving(false)}
        />
      )}
    </>
  );
}
