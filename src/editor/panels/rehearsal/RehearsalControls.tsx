import { FastForward, RotateCcw, StepBack, StepForward } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { isMoveFor, type Rehearsal } from '../../../rehearsal/rehearse.ts';
import { keyOf, shortcutOf } from '../../commands/command.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Menu, MenuItem } from '../../ui/Menu.tsx';
import { Tooltip } from '../../ui/Tooltip.tsx';
import styles from './Rehearsal.module.css';
import { replayUnplayed, runToStep, startOver, stepBack, unplayedMoves } from './session.ts';

const BACK_KEY = 'alt+arrowup';

function StepBackButton({ disabled, onClick }: { disabled: boolean; onClick(): void }): ReactNode {
  const backButton = useRef<HTMLButtonElement>(null);

  // The shortcut works anywhere in the panel, not only in these controls.
  useEffect(() => {
    const panel = backButton.current?.closest<HTMLElement>('[data-side-panel]');
    function onKeyDown(event: KeyboardEvent): void {
      if (keyOf(event) !== BACK_KEY) return;
      event.preventDefault();
      backButton.current?.click();
    }
    panel?.addEventListener('keydown', onKeyDown);
    return () => panel?.removeEventListener('keydown', onKeyDown);
  }, []);

  // `data-repeats` lets a double click count as two clicks, so that the user can go back quickly.
  return (
    <Tooltip text={shortcutOf({ keys: [BACK_KEY] }) ?? ''}>
      <Button ref={backButton} size="small" icon={StepBack} disabled={disabled} data-repeats onClick={onClick}>
        Step back
      </Button>
    </Tooltip>
  );
}

export function RehearsalControls({ rehearsal }: { rehearsal: Rehearsal }): ReactNode {
  const { simulation, played, error } = rehearsal;
  const { steps, inputs } = simulation.prepared.plan;
  const allPending = simulation.pending();
  const stepsAfterStart = steps.slice(1);
  // Before the first move, Step back returns to the form for the inputs, if the workflow has any.
  const canGoBack = played.length > 0 || inputs.length > 0;
  const hasEarlierAnswer = unplayedMoves(rehearsal).some((move) => allPending.some((one) => isMoveFor(one, move)));

  return (
    <>
      <StepBackButton disabled={!canGoBack} onClick={() => stepBack(rehearsal)} />
      <Menu
        align="start"
        trigger={
          <Button size="small" icon={StepForward} disabled={allPending.length === 0}>
            Run to…
          </Button>
        }
      >
        {stepsAfterStart.map((step) => (
          <MenuItem key={step.id} onSelect={() => runToStep(rehearsal, step)}>
            {step.title}
          </MenuItem>
        ))}
      </Menu>
      {hasEarlierAnswer && !error && (
        <Tooltip text="Continue with your earlier answers">
          <Button size="small" icon={FastForward} onClick={() => replayUnplayed(rehearsal)}>
            Replay
          </Button>
        </Tooltip>
      )}
      <IconButton className={styles.last} icon={RotateCcw} label="Start over" size="small" onClick={startOver} />
    </>
  );
}
