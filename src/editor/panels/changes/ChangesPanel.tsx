import { GitCompareArrows, Undo2 } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { type Change, emptyVersionOf } from '../../../changes/compare.ts';
import { compareWithCalls } from '../../../changes/compare-calls.ts';
import type { Words } from '../../../changes/details.ts';
import { revertStep } from '../../../changes/revert-step.ts';
import type { Reply } from '../../../server/contract.ts';
import type { CalledWorkflows } from '../../../workflow/calls/called.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { messageOf } from '../../../workflow/errors.ts';
import { localApp } from '../../backend/backend.ts';
import { useCalled } from '../../store/called.ts';
import { applyAndNotify, useDocument } from '../../store/document.ts';
import { useOverlay } from '../../store/overlay.ts';
import { useSettledWorkflow } from '../../store/settled.ts';
import { revealNode, showPanel } from '../../store/view.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Badge, Callout, EmptyState, Spinner } from '../../ui/Feedback.tsx';
import { Field, TextInput } from '../../ui/Field.tsx';
import { counted } from '../../ui/format.ts';
import { Panel } from '../../ui/Panel.tsx';
import styles from './Changes.module.css';

const PAGE_SIZE = 100;
const TYPING_PAUSE_MS = 250;
const TONES = { added: 'success', removed: 'danger', changed: 'warning', rewired: 'warning' } as const;

type Version = Partial<Reply<'GET versions'>> & { failure?: string };

/**
 * Loads the workflow as it was at the git revision `from`. It reloads when the window gets the focus, since commits are
 * made in a terminal.
 */
function useVersion(from: string): Version | undefined {
  const file = useDocument(({ path }) => path);
  const [version, setVersion] = useState<Version>();
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const load = (): unknown =>
      localApp()
        .versions.at({ file, from }, { signal })
        .then(setVersion, (error) => {
          // The list of commits is kept, so that the user can still pick one after a mistyped revision.
          if (!signal.aborted) setVersion((earlier) => ({ commits: earlier?.commits, failure: messageOf(error) }));
        });
    const timer = setTimeout(load, TYPING_PAUSE_MS);
    addEventListener('focus', load, { signal });
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [file, from]);
  return version;
}

export default function ChangesPanel(): ReactNode {
  const [from, setFrom] = useState('');
  const version = useVersion(from.trim() || 'HEAD');
  return (
    <Panel title="Changes" onClose={() => showPanel(undefined)}>
      <Field label="Since" hint="A branch, a tag or a commit.">
        <TextInput
          list="revisions"
          placeholder="The last commit"
          value={from}
          onChange={({ target }) => setFrom(target.value)}
        />
      </Field>
      <datalist id="revisions">
        {version?.commits?.map(({ id, subject }) => (
          <option key={id} value={id} label={subject} />
        ))}
      </datalist>
      {!version && <Spinner label="Asking git" />}
      {version?.failure && <Callout tone="warning">{version.failure}</Callout>}
      {version && !version.failure && <ChangeList earlier={version.workflow} earlierCalled={version.called} />}
    </Panel>
  );
}

/** `earlier` is undefined if the workflow did not exist at the chosen revision. */
function ChangeList({ earlier, earlierCalled }: { earlier?: Workflow; earlierCalled?: CalledWorkflows }): ReactNode {
  const workflow = useSettledWorkflow();
  const called = useCalled();
  const { changes, moved: movedCount } = useMemo(() => {
    const before = { workflow: earlier ?? emptyVersionOf(workflow), called: earlierCalled ?? {} };
    return compareWithCalls(before, { workflow, called });
  }, [earlier, earlierCalled, workflow, called]);
  const [shownCount, setShownCount] = useState(PAGE_SIZE);
  // The canvas marks the changes for as long as this list is shown.
  useEffect(() => {
    useOverlay.setState({ comparison: earlier && { earlier, changes } });
    return () => useOverlay.setState({ comparison: undefined });
  }, [earlier, changes]);

  const movedNote = movedCount > 0 && `${counted(movedCount, 'step')} moved.`;
  if (changes.length === 0) {
    return (
      <EmptyState icon={GitCompareArrows} title="No changes">
        {movedNote || 'The workflow is as it was then.'}
      </EmptyState>
    );
  }
  return (
    <>
      {!earlier && <Callout>The workflow did not exist then, so all of it is new.</Callout>}
      <ul className={styles.list}>
        {changes.slice(0, shownCount).map((change) => (
          <ChangeRow key={keyOf(change)} change={change} earlier={earlier} />
        ))}
      </ul>
      {changes.length > shownCount && (
        <Button onClick={() => setShownCount(shownCount + PAGE_SIZE)}>
          Show more ({changes.length - shownCount} left)
        </Button>
      )}
      {movedNote && <p className="note">{movedNote}</p>}
    </>
  );
}

export const keyOf = ({ subject, flowId, nodeId, name, change, sensitive, calledWorkflow }: Change): string =>
  [calledWorkflow, subject, flowId, nodeId ?? name, change, sensitive].join();

function subjectInWords({ subject, name }: Change): string {
  if (subject === 'step') return name;
  if (subject === 'settings') return 'Settings';
  // This subject is a whole phrase, so quotes show where the check's name begins.
  if (subject === 'way around the required check') return `${subject} “${name}”`;
  return `${subject} ${name}`;
}

/** With `earlier`, the row offers to revert its step to that version. */
export function ChangeRow({ change, earlier }: { change: Change; earlier?: Workflow }): ReactNode {
  const { change: kind, name, sensitive, details, nodeId, flowId, calledWorkflow } = change;
  const subject = subjectInWords(change);
  const title = calledWorkflow === undefined ? subject : `${subject}, in the called workflow ${calledWorkflow}`;
  const isOnCanvas = nodeId !== undefined && kind !== 'removed';
  return (
    <li data-sensitive={sensitive || undefined}>
      <div className={styles.head}>
        <Badge tone={TONES[kind]}>{kind}</Badge>
        {isOnCanvas ? (
          <button type="button" onClick={() => revealNode(nodeId, flowId)}>
            {title}
          </button>
        ) : (
          <strong>{title}</strong>
        )}
        {sensitive && <Badge title="This changes what may run">Sensitive</Badge>}
        {earlier && nodeId !== undefined && (
          <IconButton
            icon={Undo2}
            size="small"
            label={`Revert ${name}`}
            onClick={() => applyAndNotify(`Reverted ${name}`, (now) => revertStep(now, earlier, nodeId, flowId))}
          />
        )}
      </div>
      {details.map(({ field, words }) => (
        <p key={field}>
          <span>{field}</span> {markChanges(words)}
        </p>
      ))}
    </li>
  );
}

function markChanges(words: Words[]): ReactNode {
  // The position in the text gives each mark a unique key.
  let offset = 0;
  return words.map(({ text, change }) => {
    offset += text.length;
    if (!change) return text;
    return change === 'added' ? <ins key={offset}>{text}</ins> : <del key={offset}>{text}</del>;
  });
}
