import { Pencil, Zap } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { hasOutsideOutcome } from '../../../engine/plan.ts';
import { enclosingRound, itemPosition, takesAnyItem } from '../../../engine/run.ts';
import { usesArguments } from '../../../export/markdown/preprocessing.ts';
import { agentPromptOf } from '../../../rehearsal/agent-prompt.ts';
import type { Answer, Pending, PendingHook, PendingStep } from '../../../rehearsal/answers.ts';
import { answerMove, type Move, type Rehearsal } from '../../../rehearsal/rehearse.ts';
import { takeNextVisit } from '../../../rehearsal/run-to.ts';
import type { Simulation } from '../../../rehearsal/simulation.ts';
import { nodesById } from '../../../workflow/flows.ts';
import { triggerInWords } from '../../../workflow/hooks.ts';
import { focusInspector } from '../../commands/focus.ts';
import { CommandText } from '../../kinds/CommandText.tsx';
import { KindIcon } from '../../kinds/KindIcon.tsx';
import { MAIN_FLOW_ID, revealNode } from '../../store/view.ts';
import { IconButton } from '../../ui/Button.tsx';
import { Badge, Callout, CodeBlock } from '../../ui/Feedback.tsx';
import { Disclosure, Field, TextInput } from '../../ui/Field.tsx';
import { AgentActions } from './AgentActions.tsx';
import { AnswerForm, ConditionForm } from './AnswerForm.tsx';
import { type AnswerDraft, draftOfSample } from './answer-draft.ts';
import styles from './Rehearsal.module.css';
import { RunForReal } from './RunForReal.tsx';
import { makeMove, pendingKey, unplayedMoves, useRehearsal } from './session.ts';

export function titleOfPending(pending: Pending): string {
  return pending.kind === 'hook' ? pending.hook.name : pending.step.title;
}

/** Whether a check has passed that would have to run again if this step changed files. */
function mayUndoPassedCheck({ state }: Simulation, pending: Pending): boolean {
  const hasPassedCheck = state.progress.passes?.some(({ isAction }) => !isAction) ?? false;
  // A command with `recheck` is itself a check, so it does not count as changing files.
  const mayChangeFiles = pending.kind === 'step' || (pending.kind === 'command' && !pending.step.command?.recheck);
  return hasPassedCheck && mayChangeFiles;
}

/**
 * The contents of the answer form. Until the user types, it has the answer that they gave here before going back, or
 * else the step's sample.
 */
function useAnswerDraft(rehearsal: Rehearsal, pending: Pending): [AnswerDraft, (draft: AnswerDraft) => void] {
  const key = pendingKey(pending);
  const typedDraft = useRehearsal(({ drafts }) => drafts[key]);
  const { answer: earlierAnswer } = takeNextVisit(unplayedMoves(rehearsal), pending);
  const node = pending.kind === 'hook' ? undefined : nodesById(rehearsal.simulation.prepared.workflow).get(pending.id);
  const draft = typedDraft ?? earlierAnswer ?? draftOfSample(pending, node) ?? {};
  const setDraft = (next: AnswerDraft): void =>
    useRehearsal.setState(({ drafts }) => ({ drafts: { ...drafts, [key]: next } }));
  return [draft, setDraft];
}

/** Shows what a pending step or hook would do, and a form for its outcome. */
export function PendingCard({ rehearsal, pending }: { rehearsal: Rehearsal; pending: Pending }): ReactNode {
  const { simulation } = rehearsal;
  const [draft, setDraft] = useAnswerDraft(rehearsal, pending);
  const onMove = (move: Move): void => makeMove(rehearsal, pending, move);
  const onAnswer = (answer: Answer): void => onMove(answerMove(pending, answer));
  const isAgentStep = pending.kind !== 'hook' && !hasOutsideOutcome(pending.step);

  if (pending.kind === 'condition') {
    return (
      <section className={styles.card} aria-label={titleOfPending(pending)}>
        <StepHeading simulation={simulation} pending={pending} />
        <ConditionNote pending={pending} />
        <ConditionForm onAnswer={onAnswer} />
      </section>
    );
  }
  return (
    <section className={styles.card} aria-label={titleOfPending(pending)}>
      {pending.kind === 'hook' ? (
        <HookHeading simulation={simulation} pending={pending} />
      ) : (
        <StepHeading simulation={simulation} pending={pending} />
      )}
      <div className="stack">
        {pending.kind !== 'hook' && <ConditionNote pending={pending} />}
        <WorkPreview simulation={simulation} pending={pending} />
      </div>
      <AnswerForm
        pending={pending}
        draft={draft}
        asksAboutFiles={mayUndoPassedCheck(simulation, pending)}
        onChange={setDraft}
        onAnswer={onAnswer}
      >
        <RunForReal simulation={simulation} pending={pending} onResult={setDraft} />
      </AnswerForm>
      {isAgentStep && <AgentActions plan={simulation.prepared.plan} stepId={pending.id} onMove={onMove} />}
    </section>
  );
}

interface PartProps<Shown extends Pending> {
  simulation: Simulation;
  pending: Shown;
}

function ConditionNote({ pending }: { pending: PendingStep }): ReactNode {
  const condition = pending.step.onlyIf?.condition;
  return condition !== undefined && <p className="note">Only if: {condition}</p>;
}

const BY_RUNSHEET = 'Runsheet would do this itself';

/** Matches `$ARGUMENTS`, but not a single argument such as `$ARGUMENTS[0]`. */
const ALL_ARGUMENTS = /\$ARGUMENTS\b(?!\[)/g;

function withArguments(prompt: string, argumentsText: string): string {
  if (argumentsText === '') return prompt;
  // A function as the replacement keeps `$&` and the like in the user's text as they are.
  return prompt.replace(ALL_ARGUMENTS, () => argumentsText);
}

/** Shows the command or the call that Runsheet would run, or else what the agent would be told. */
function WorkPreview({ simulation, pending }: PartProps<Pending>): ReactNode {
  const { text, instructions, missing } = useMemo(() => agentPromptOf(simulation, pending), [simulation, pending]);
  const argumentsText = useRehearsal((session) => session.argumentsText);

  if (pending.kind !== 'hook' && pending.command) {
    return (
      <>
        <p className="note">{BY_RUNSHEET}</p>
        <CommandText command={pending.command} />
      </>
    );
  }

  // Only a hook that the agent carries out has an instruction.
  const isRunsheetCall = pending.kind === 'hook' ? pending.instruction === undefined : Boolean(pending.step.direct);
  const asksForArguments = pending.kind !== 'hook' && usesArguments(`${text} ${instructions}`);
  return (
    <>
      <p className="note">{isRunsheetCall ? BY_RUNSHEET : 'The agent would be told'}</p>
      <CodeBlock>{withArguments(text, argumentsText)}</CodeBlock>
      {instructions && (
        <Disclosure title="Instructions for every step">
          <CodeBlock>{withArguments(instructions, argumentsText)}</CodeBlock>
        </Disclosure>
      )}
      {asksForArguments && (
        <Field label="$ARGUMENTS" hint="What the user types after the workflow’s name.">
          <TextInput
            value={argumentsText}
            onChange={({ target }) => useRehearsal.setState({ argumentsText: target.value })}
          />
        </Field>
      )}
      {missing.length > 0 && <Callout tone="warning">No value yet: {missing.join(', ')}</Callout>}
    </>
  );
}

function HookHeading({ simulation, pending }: PartProps<PendingHook>): ReactNode {
  const { name, required, when } = pending.hook;
  const execution = simulation.record.hooks.find(({ number }) => number === pending.execution);
  return (
    <div className={styles.row}>
      <Zap className={styles.accent} />
      <h3 className={styles.title}>{name}</h3>
      <Badge>{required ? 'Required hook' : 'Optional hook'}</Badge>
      <p className={styles.detail}>{triggerInWords(when.event, execution?.subject)}</p>
    </div>
  );
}

function StepHeading({ simulation, pending: { id, step } }: PartProps<PendingStep>): ReactNode {
  const node = nodesById(simulation.prepared.workflow).get(id);
  const forEachRound = enclosingRound(simulation.run, id);
  const areItemsParallel = forEachRound !== undefined && takesAnyItem(forEachRound);
  const earlierVisits = simulation.historyWithoutSkips.filter(({ nodeId }) => nodeId === id).length;
  const isRecheck = simulation.state.progress.rechecking?.step === id;
  // For an item or a recheck, another badge already says why the step comes again.
  const showsVisitNumber = earlierVisits > 0 && !forEachRound && !isRecheck;
  function edit(): void {
    revealNode(id, MAIN_FLOW_ID);
    focusInspector();
  }
  return (
    <div className={styles.row}>
      {node && <KindIcon type={node.type} />}
      <h3 className={styles.title}>{step.title}</h3>
      {areItemsParallel && <Badge>In parallel</Badge>}
      {forEachRound && <Badge>Item {itemPosition(forEachRound)}</Badge>}
      {isRecheck && <Badge>Again, since files changed</Badge>}
      {showsVisitNumber && <Badge>Visit {earlierVisits + 1}</Badge>}
      <IconButton icon={Pencil} label="Edit this step" size="small" onClick={edit} />
    </div>
  );
}
