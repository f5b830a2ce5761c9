import { FastForward, RotateCcw, Save, StepBack, StepForward } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import type { Environment } from '../../../engine/run.ts';
import { isMoveFor, type Rehearsal, rehearse } from '../../../rehearsal/rehearse.ts';
import { scenarioOf } from '../../../rehearsal/scenario.ts';
import type { Stage } from '../../../rehearsal/stage.ts';
import { NOWHERE } from '../../../rehearsal/walk.ts';
import { isLive } from '../../../workflow/run-status.ts';
import { backend } from '../../backend/backend.ts';
import { keyOf as keyOfEvent, shortcutOf } from '../../commands/command.ts';
import { currentSession } from '../../files/session.ts';
import { drawRun } from '../../store/overlay.ts';
import { useView } from '../../store/view.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Callout } from '../../ui/Feedback.tsx';
import { Menu, MenuItem } from '../../ui/Menu.tsx';
import { announce } from '../../ui/notices.ts';
import { Tooltip } from '../../ui/Tooltip.tsx';
import { overlayOf } from '../runs/overlay-of.ts';
import { STATUSES } from '../runs/statuses.ts';
import { InputsForm, lackingInputs } from './InputsForm.tsx';
import styles from './Rehearsal.module.css';
import { SaveScenarioDialog } from './SaveScenarioDialog.tsx';
import { goBackTo, goOnTo, keyOf, movesAhead, replayAhead, startOver, useRehearsal } from './session.ts';
import { Trail } from './Trail.tsx';
import { Turn, titleOfAsk } from './Turn.tsx';

const BACK_KEY = 'alt+arrowup';

/** The project's own folder, branch and user, so that "Run for real" sends what a run would. */
function useEnvironment(): Environment {
  const [facts, setFacts] = useState<{ user?: string; branch?: string }>();
  // Without an answer, the stand-ins serve.
  useEffect(() => void backend.local?.git({}).then(setFacts, () => undefined), []);
  return useMemo(
    () => ({
      ...NOWHERE,
      now: new Date().toISOString(),
      root: backend.local && currentSession()?.root,
      git: (fact) => facts?.[fact] ?? NOWHERE.git(fact),
    }),
    [facts],
  );
}

/** The rehearsal on the workflow as it stands. There is none while inputs are to be given. */
export function useReplayed(stage: Stage | undefined): Rehearsal | undefined {
  const environment = useEnvironment();
  const [inputs, moves] = [useRehearsal((session) => session.inputs), useRehearsal((session) => session.moves)];
  const hasBegun = useRehearsal((session) => session.hasBegun);
  return useMemo(() => {
    if (!stage || (stage.plan.inputs.length > 0 && (!hasBegun || lackingInputs(stage, inputs).length > 0))) return;
    const given = Object.entries(inputs).filter(([name]) => stage.plan.inputs.some((input) => input.name === name));
    return rehearse(stage, Object.fromEntries(given), moves, environment);
  }, [stage, hasBegun, inputs, moves, environment]);
}

export function Walkthrough({ stage, rehearsal }: { stage: Stage; rehearsal: Rehearsal | undefined }): ReactNode {
  const turns = useRehearsal((session) => session.turns);
  const place = useRef<HTMLDivElement>(null);
  // The focus moves on each turn, and never for an edit
  useEffect(() => {
    const find = (selector: string): HTMLElement | null | undefined => place.current?.querySelector(selector);
    const frame = requestAnimationFrame(() => {
      (find('form > * > :is(textarea, input, select)') ?? find('[data-default]') ?? find('form button'))?.focus();
    });
    return () => cancelAnimationFrame(frame);
  }, [turns]);
  return (
    <div ref={place} className={styles.parts}>
      {rehearsal ? <Progress rehearsal={rehearsal} /> : <InputsForm stage={stage} />}
    </div>
  );
}

function Progress({ rehearsal }: { rehearsal: Rehearsal }): ReactNode {
  const { walk, taken, refusal } = rehearsal;
  const unreached = useRehearsal((session) => session.unreached);
  const asks = useMemo(() => walk.asks(), [walk]);
  const [chosen, setChosen] = useState<string>();
  const [next] = movesAhead(rehearsal);
  const ask = asks.find((one) => keyOf(one) === chosen) ?? asks.find((one) => next && isMoveFor(one, next)) ?? asks[0];
  const nodeId = ask?.kind === 'hook' ? ask.hook.when.nodeId : ask?.id;
  const news = ask && `Up next: ${titleOfAsk(ask)}`;
  const guard = taken.at(-1)?.guard;

  useEffect(() => {
    drawRun('rehearsed', overlayOf(walk.record, walk.stage.workflow, 'asked'));
    return () => drawRun('rehearsed', undefined);
  }, [walk]);
  useEffect(() => {
    if (nodeId !== undefined && useView.getState().flowId === undefined) useView.setState({ reveal: { nodeId } });
    announce(news ?? 'The rehearsal is over.');
  }, [nodeId, news]);

  return (
    <>
      {unreached && <Callout tone="warning">With these answers, the run does not come to “{unreached}”.</Callout>}
      {guard && <Callout tone="warning">The guard refuses the stop. {guard}</Callout>}
      {refusal && <Callout tone="danger">{refusal}</Callout>}
      {asks.length > 1 && (
        <fieldset className={styles.buttons} aria-label="Parallel steps">
          <span className="note">In parallel</span>
          {asks.map((one) => (
            <Button
              key={keyOf(one)}
              variant="ghost"
              size="small"
              aria-pressed={one === ask}
              onClick={() => setChosen(keyOf(one))}
            >
              {titleOfAsk(one)}
            </Button>
          ))}
        </fieldset>
      )}
      {ask && <Turn key={keyOf(ask)} rehearsal={rehearsal} ask={ask} />}
      {!isLive(walk.state.record) && <Ending rehearsal={rehearsal} />}
      <Trail rehearsal={rehearsal} />
    </>
  );
}

function Ending({ rehearsal }: { rehearsal: Rehearsal }): ReactNode {
  const { status, reason } = rehearsal.walk.state.record;
  const scenario = useRehearsal((session) => session.scenario);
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
          replaces={scenario}
          scenarioNamed={(name) => scenarioOf(name, rehearsal)}
          onSaved={(name) => useRehearsal.setState({ scenario: name })}
          onClose={() => setSaving(false)}
        />
      )}
    </>
  );
}

export function Controls({ rehearsal }: { rehearsal: Rehearsal }): ReactNode {
  const { walk, taken } = rehearsal;
  const { steps, inputs } = walk.stage.plan;
  const asks = walk.asks();
  const canGoBack = taken.length + inputs.length > 0;
  const canReplay =
    !rehearsal.refusal && movesAhead(rehearsal).some((move) => asks.some((ask) => isMoveFor(ask, move)));
  const back = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    const panel = back.current?.closest<HTMLElement>('[data-side-panel]');
    function onKeyDown(event: KeyboardEvent): void {
      if (keyOfEvent(event) !== BACK_KEY) return;
      event.preventDefault();
      back.current?.click();
    }
    panel?.addEventListener('keydown', onKeyDown);
    return () => panel?.removeEventListener('keydown', onKeyDown);
  }, []);

  return (
    <>
      <Tooltip text={shortcutOf({ keys: [BACK_KEY] }) ?? ''}>
        <Button
          ref={back}
          size="small"
          icon={StepBack}
          disabled={!canGoBack}
          data-repeats
          onClick={() => goBackTo(rehearsal, taken.length - 1)}
        >
          Step back
        </Button>
      </Tooltip>
      <Menu
        align="start"
        trigger={
          <Button size="small" icon={StepForward} disabled={asks.length === 0}>
            Run to…
          </Button>
        }
      >
        {steps.slice(1).map((step) => (
          <MenuItem key={step.id} onSelect={() => goOnTo(rehearsal, step)}>
            {step.title}
          </MenuItem>
        ))}
      </Menu>
      {canReplay && (
        <Tooltip text="Go on with the answers that you gave before">
          <Button size="small" icon={FastForward} onClick={() => replayAhead(rehearsal)}>
            Replay
          </Button>
        </Tooltip>
      )}
      <IconButton className={styles.last} icon={RotateCcw} label="Start over" size="small" onClick={startOver} />
    </>
  );
}
