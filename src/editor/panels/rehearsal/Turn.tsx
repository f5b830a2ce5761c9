import { Pencil, Zap } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { isGuarded } from '../../../engine/guard.ts';
import { itemInWords, roundAround } from '../../../engine/run.ts';
import { parsed } from '../../../engine/variables.ts';
import { usesArguments } from '../../../export/markdown/preprocessing.ts';
import type { Ask, StepAsk } from '../../../rehearsal/answers.ts';
import { briefingOf } from '../../../rehearsal/briefing.ts';
import type { Move, Rehearsal } from '../../../rehearsal/rehearse.ts';
import { nextVisitIn } from '../../../rehearsal/run-to.ts';
import { nodesById } from '../../../workflow/flows.ts';
import { isToolEvent, triggerInWords } from '../../../workflow/hooks.ts';
import { focusInspector } from '../../commands/focus.ts';
import { CommandText } from '../../kinds/CommandText.tsx';
import { KindIcon } from '../../kinds/KindIcon.tsx';
import { revealNode } from '../../store/view.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Badge, Callout, CodeBlock } from '../../ui/Feedback.tsx';
import { Disclosure, Field, TextArea, TextInput } from '../../ui/Field.tsx';
import { AnswerForm, submitOnEnter } from './AnswerForm.tsx';
import type { Draft } from './draft.ts';
import styles from './Rehearsal.module.css';
import { RunForReal } from './RunForReal.tsx';
import { keyOf, makeMove, movesAhead, useRehearsal } from './session.ts';

export const titleOfAsk = (ask: Ask): string => (ask.kind === 'hook' ? ask.hook.name : ask.step.title);

/** One step or hook that the run waits for: what would be done, and the form that says how it went. */
export function Turn({ rehearsal, ask }: { rehearsal: Rehearsal; ask: Ask }): ReactNode {
  const { walk } = rehearsal;
  const { text, instructions, missing } = useMemo(() => briefingOf(walk, ask), [walk, ask]);
  const typed = useRehearsal(({ drafts }) => drafts[keyOf(ask)]);
  const draft: Draft = typed ?? nextVisitIn(movesAhead(rehearsal), ask).answer ?? {};
  const setDraft = (next: Draft): void =>
    useRehearsal.setState(({ drafts }) => ({ drafts: { ...drafts, [keyOf(ask)]: next } }));
  const request = useRehearsal((session) => session.request);
  const told = (words: string): string => (request ? words.replace(/\$ARGUMENTS\b(?!\[)/g, () => request) : words);
  const isHook = ask.kind === 'hook';
  const order = isHook ? undefined : ask.order;
  const isAgents = isHook ? ask.instruction !== undefined : !order;
  const onMove = (move: Move): void => makeMove(rehearsal, ask, move);

  return (
    <section className={styles.turn} aria-label={titleOfAsk(ask)}>
      <TurnHeading rehearsal={rehearsal} ask={ask} />
      <div className="stack">
        <p className="note">{isAgents ? 'The agent would be told' : 'Runsheet would do this itself'}</p>
        {order ? <CommandText command={order} /> : <CodeBlock>{told(text)}</CodeBlock>}
        {instructions && !order && (
          <Disclosure title="Instructions for every step">
            <CodeBlock>{told(instructions)}</CodeBlock>
          </Disclosure>
        )}
        {!isHook && isAgents && usesArguments(`${text} ${instructions}`) && (
          <Field label="$ARGUMENTS" hint="What the user types after the workflow’s name.">
            <TextInput value={request} onChange={({ target }) => useRehearsal.setState({ request: target.value })} />
          </Field>
        )}
        {missing.length > 0 && !order && <Callout tone="warning">No value yet: {missing.join(', ')}</Callout>}
      </div>
      <AnswerForm
        ask={ask}
        draft={draft}
        onChange={setDraft}
        onAnswer={(answer) => onMove({ id: ask.id, isHook, answer })}
      >
        <RunForReal walk={walk} ask={ask} onSample={setDraft} />
      </AnswerForm>
      {!isHook && isAgents && <Sidesteps rehearsal={rehearsal} ask={ask} onMove={onMove} />}
    </section>
  );
}

function TurnHeading({ rehearsal: { walk }, ask }: { rehearsal: Rehearsal; ask: Ask }): ReactNode {
  const { workflow } = walk.stage;
  if (ask.kind === 'hook') {
    const { name, required, when } = ask.hook;
    const subject = walk.record.hooks.find(({ number }) => number === ask.execution)?.subject;
    return (
      <div className={styles.row}>
        <Zap className={styles.accent} />
        <h3 className={styles.title}>{name}</h3>
        <Badge>{required ? 'Required hook' : 'Optional hook'}</Badge>
        <p className={styles.detail}>{triggerInWords(when.event, subject)}</p>
      </div>
    );
  }
  const node = nodesById(workflow).get(ask.id);
  const round = roundAround(walk.run, ask.id);
  const visits = walk.steps.filter(({ nodeId }) => nodeId === ask.id).length;
  function edit(): void {
    revealNode(ask.id, undefined);
    focusInspector();
  }
  return (
    <div className={styles.row}>
      {node && <KindIcon type={node.type} />}
      <h3 className={styles.title}>{ask.step.title}</h3>
      {round?.isOpen && <Badge>In parallel</Badge>}
      {round ? <Badge>Item {itemInWords(round)}</Badge> : visits > 0 && <Badge>Visit {visits + 1}</Badge>}
      <IconButton icon={Pencil} label="Edit this step" size="small" onClick={edit} />
    </div>
  );
}

interface SidestepsProps {
  rehearsal: Rehearsal;
  ask: StepAsk;
  onMove(move: Move): void;
}

/** What else an agent may do during a step, where the workflow has something that would notice. */
function Sidesteps({ rehearsal, ask: { id }, onMove }: SidestepsProps): ReactNode {
  const { plan } = rehearsal.walk.stage;
  const patterns = plan.hooks.flatMap(({ when }) => (isToolEvent(when.event) && when.tool) || []);
  const [call, setCall] = useState({ tool: patterns.find((one) => /^[\w-]+$/.test(one)) ?? '', input: '', output: '' });
  const textField = (label: string, key: 'input' | 'output', placeholder?: string): ReactNode => (
    <Field label={label}>
      <TextArea
        rows={1}
        mono
        placeholder={placeholder}
        value={call[key]}
        onChange={({ target }) => setCall({ ...call, [key]: target.value })}
      />
    </Field>
  );
  function callTool(): void {
    const { tool, input, output } = call;
    onMove({
      id,
      call: { tool: tool.trim(), ...(input && { input: parsed(input) }), ...(output && { output: parsed(output) }) },
    });
  }
  return (
    <>
      {patterns.length > 0 && (
        <Disclosure title="If the agent calls a tool">
          <form className={styles.form} onSubmit={(event) => event.preventDefault()} onKeyDown={submitOnEnter}>
            <Field label="Tool" hint={`Hooks watch ${[...new Set(patterns)].join(', ')}.`}>
              <TextInput mono value={call.tool} onChange={({ target }) => setCall({ ...call, tool: target.value })} />
            </Field>
            {textField('Its input, as JSON', 'input', '{"command": "git commit"}')}
            {textField('Its output', 'output')}
            <div>
              <Button type="submit" disabled={!call.tool.trim()} onClick={callTool}>
                Rehearse the call
              </Button>
            </div>
          </form>
        </Disclosure>
      )}
      {isGuarded(plan) && (
        <Disclosure title="If the agent stops early">
          <div>
            <Button onClick={() => onMove({ id, stop: true })}>Try to stop here</Button>
          </div>
        </Disclosure>
      )}
    </>
  );
}
