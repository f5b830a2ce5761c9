import { type ReactNode, useMemo, useState } from 'react';
import { type Change, compareWorkflows } from '../../../changes/compare.ts';
import { leadingSide, type Resolution } from '../../../changes/merge/conflict.ts';
import {
  applyPull,
  fieldToMoveTo,
  MOVE_TARGETS,
  type MoveTarget,
  type PullChoices,
} from '../../../changes/pull/apply.ts';
import type { UnmatchedEdit } from '../../../changes/pull/unmatched-edits.ts';
import { fileName } from '../../../export/file-names.ts';
import type { Input, Reply } from '../../../server/contract.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { capitalized } from '../../../workflow/values.ts';
import { localApp } from '../../backend/backend.ts';
import { saveNow } from '../../files/autosave.ts';
import { ConflictChoices } from '../../files/ConflictDialog.tsx';
import { currentWorkflow, replaceDocument } from '../../store/document.ts';
import { Dialog } from '../../ui/Dialog.tsx';
import { Badge, Callout } from '../../ui/Feedback.tsx';
import { Select } from '../../ui/Field.tsx';
import { counted } from '../../ui/format.ts';
import { toast, toastError } from '../../ui/notices.ts';
import { useOneAtATime } from '../../ui/use-one-at-a-time.ts';
import changeStyles from '../changes/Changes.module.css';
import { ChangeRow, keyOf } from '../changes/ChangesPanel.tsx';
import styles from './PullDialog.module.css';

type HandEdits = NonNullable<Reply<'POST exports/edits'>['edits']>;

interface PullDialogProps {
  request: Input<'POST exports/edits'>;
  edits: HandEdits;
  onClose(): void;
}

const MAX_ROWS = 200;
const TITLES = { ours: 'The workflow', theirs: 'The export' };

interface UnmatchedEditRowProps {
  workflow: Workflow;
  unmatchedEdit: UnmatchedEdit;
  move: MoveTarget | undefined;
  onMove(to: MoveTarget | undefined): void;
}

/** Shows a hand edit that matches no field of the workflow. The user may move its text into one. */
function UnmatchedEditRow({ workflow, unmatchedEdit, move, onMove }: UnmatchedEditRowProps): ReactNode {
  const { path, section, removed, added, isMovable } = unmatchedEdit;
  const place = section ? `${section} in ${fileName(path)}` : fileName(path);
  return (
    <li className={styles.unmatchedEdit}>
      <div className={styles.head}>
        <Badge tone={move ? 'accent' : 'warning'}>{move ? 'moved' : 'not pulled'}</Badge>
        <strong>{place}</strong>
        {isMovable && (
          <Select
            aria-label={`What to do with the text added at ${place}`}
            value={move ?? ''}
            onChange={({ target }) => onMove(MOVE_TARGETS.find((to) => to === target.value))}
          >
            <option value="">Leave in the file</option>
            {fieldToMoveTo(workflow, unmatchedEdit, 'step') && <option value="step">Move into this step</option>}
            <option value="instructions">Move into the instructions</option>
          </Select>
        )}
      </div>
      {removed && <del>{removed}</del>}
      {added && <ins>{added}</ins>}
    </li>
  );
}

interface UnmatchedEditRowsProps {
  workflow: Workflow;
  unmatchedEdits: UnmatchedEdit[];
  moves: PullChoices['moves'];
  onMove(index: number, to: MoveTarget | undefined): void;
}

function UnmatchedEditRows({ workflow, unmatchedEdits, moves, onMove }: UnmatchedEditRowsProps): ReactNode {
  return (
    <>
      {unmatchedEdits.slice(0, MAX_ROWS).map((unmatchedEdit, index) => (
        <UnmatchedEditRow
          key={index}
          workflow={workflow}
          unmatchedEdit={unmatchedEdit}
          move={moves[index]}
          onMove={(to) => onMove(index, to)}
        />
      ))}
      {unmatchedEdits.length > MAX_ROWS && (
        <li>And {counted(unmatchedEdits.length - MAX_ROWS, 'more edit')} not pulled.</li>
      )}
    </>
  );
}

function ChangeRows({ changes }: { changes: Change[] }): ReactNode {
  return (
    <>
      {changes.slice(0, MAX_ROWS).map((change) => (
        <ChangeRow key={keyOf(change)} change={change} />
      ))}
      {changes.length > MAX_ROWS && <li>And {counted(changes.length - MAX_ROWS, 'more change')}.</li>}
    </>
  );
}

function descriptionOf({ paths, edits }: HandEdits): string {
  const place = `In ${paths.join(', ')}.`;
  const isExportedTextKnown = edits.every(({ base }) => base !== undefined);
  if (isExportedTextKnown) return place;
  return `${place} What was last exported is not known, so any difference may come from either side.`;
}

/** Saves the workflow with the pulled edits, then tells the server which edits were dealt with. */
async function pullEdits(pulled: Workflow, review: Input<'POST exports/settle'>): Promise<void> {
  const before = review.workflow;
  if (currentWorkflow() !== before) throw new Error('The workflow changed meanwhile. Review the edits again.');
  // The pulled text was not typed in the editor, so it is applied as a change from outside. A command or a hook that it
  // changes must then be trusted again.
  if (pulled !== before) replaceDocument(pulled);
  const isSaved = await saveNow();
  if (!isSaved) throw new Error('The workflow is not saved yet. Once it is, review the edits again.');
  await localApp().exports.settle(review);
  const outcome = pulled === before ? 'The workflow is unchanged' : 'Pulled the edits';
  toast(`${outcome}. Write the export to bring it up to date.`, { tone: 'success' });
}

/**
 * Shows what the hand edits of an export would change in the workflow, and pulls them. The user must first choose a side
 * of each conflict. An edit that matches no field stays in the file unless the user moves it.
 */
export default function PullDialog({ request, edits: handEdits, onClose }: PullDialogProps): ReactNode {
  const { unmatchedEdits, unmerged, fingerprint } = handEdits;
  const before = request.workflow;
  const [choices, setChoices] = useState<PullChoices>({ sides: {}, moves: {} });
  const { workflow: pulled, conflicts } = useMemo(
    () => applyPull(before, handEdits, choices),
    [before, handEdits, choices],
  );
  const { changes } = useMemo(() => compareWorkflows(before, pulled), [before, pulled]);
  const undecidedCount = conflicts.filter(({ key }) => !choices.sides[key]).length;
  const hasNothingToPull = pulled === before && conflicts.length === 0;
  const hasUnmovedUnmatchedEdits = unmatchedEdits.some((_, index) => !choices.moves[index]);

  function resolveConflict(key: string, resolution: Resolution): void {
    setChoices({ ...choices, sides: { ...choices.sides, [key]: leadingSide(resolution) } });
  }

  function setMoveTarget(index: number, to: MoveTarget | undefined): void {
    const { [index]: _, ...others } = choices.moves;
    setChoices({ ...choices, moves: to ? { ...others, [index]: to } : others });
  }

  // The dialog also closes after a failure, such as a workflow that has changed, which calls for a new review.
  const pull = useOneAtATime(async () => {
    await pullEdits(pulled, { ...request, reviewed: fingerprint, choices }).catch(toastError);
    onClose();
  });

  function actionLabel(): string {
    if (undecidedCount > 0) return `${counted(undecidedCount, 'choice')} left`;
    // The workflow differs, so count at least one change even if the comparison lists none.
    if (pulled !== before) return `Pull ${counted(Math.max(1, changes.length), 'change')}`;
    return conflicts.length > 0 ? 'Keep the workflow as it is' : 'Nothing to pull';
  }

  return (
    <Dialog
      title="Hand edits"
      size="large"
      description={descriptionOf(handEdits)}
      action={{ label: actionLabel(), disabled: undecidedCount > 0 || hasNothingToPull, onClick: () => pull() }}
      onClose={onClose}
    >
      {unmerged.length > 0 && (
        <Callout tone="warning">Resolve the conflict markers in {unmerged.join(', ')} to pull from there.</Callout>
      )}
      {conflicts.map((conflict) => (
        <ConflictChoices
          key={conflict.key}
          conflict={{ ...conflict, place: capitalized(conflict.place) }}
          titles={TITLES}
          chosen={choices.sides[conflict.key]}
          choose={(resolution) => resolveConflict(conflict.key, resolution)}
        />
      ))}
      <ul className={changeStyles.list}>
        <ChangeRows changes={changes} />
        <UnmatchedEditRows
          workflow={before}
          unmatchedEdits={unmatchedEdits}
          moves={choices.moves}
          onMove={setMoveTarget}
        />
      </ul>
      {hasUnmovedUnmatchedEdits && (
        <p className="note">
          What is not pulled stays a hand edit. Make that change in the workflow, or discard it when you write the
          export.
        </p>
      )}
    </Dialog>
  );
}
