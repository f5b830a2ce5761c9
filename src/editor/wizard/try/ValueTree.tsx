import { Check, ChevronDown, ChevronRight, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { parseIfJson } from '../../../engine/variables.ts';
import { revealHidden } from '../../../workflow/mcp/server-text.ts';
import { isValidName } from '../../../workflow/names.ts';
import type { Output } from '../../../workflow/results.ts';
import { excerpt, isRecord, recordOf } from '../../../workflow/values.ts';
import { Button } from '../../ui/Button.tsx';
import { counted } from '../../ui/format.ts';
import { fieldAt, fieldTypeOf, toggleField, toggleItemField } from './picks.ts';
import styles from './ValueTree.module.css';

const KEYS_PER_PAGE = 50;
const OPEN_LEVELS = 3;
const MAX_PREVIEW_LENGTH = 120;
/** How many items of a list are read to find the keys that its items have. */
const ITEMS_READ = 20;

interface Picking {
  outputs: Output[];
  resultKeys: string[];
  onChange(outputs: Output[]): void;
}

interface RowProps {
  label: string;
  value: unknown;
  /** The keys that lead to the value from the result, or from an item of the list at `listPath`. */
  path: string[];
  listPath?: string[];
  picking: Picking;
}

/** Shows a tool's result, in which a click on a value makes it a field of the step. */
export function ValueTree({ value, outputs, onChange }: Omit<Picking, 'resultKeys'> & { value: object }): ReactNode {
  const picking = { outputs, onChange, resultKeys: Object.keys(recordOf(value)) };
  return (
    <ul className={styles.tree}>
      {isRecord(value) ? (
        <KeyRows value={value} path={[]} picking={picking} />
      ) : (
        <Row label="The whole result" value={value} path={[]} picking={picking} />
      )}
    </ul>
  );
}

function KeyRows({ value, path, ...rest }: Omit<RowProps, 'label'>): ReactNode {
  const [limit, setLimit] = useState(KEYS_PER_PAGE);
  const entries = Object.entries(recordOf(value));
  return (
    <>
      {entries.slice(0, limit).map(([key, child]) => (
        <Row key={key} label={key} value={child} path={[...path, key]} {...rest} />
      ))}
      {entries.length > limit && (
        <li>
          <Button variant="ghost" size="small" onClick={() => setLimit(limit + KEYS_PER_PAGE)}>
            Show more ({entries.length - limit} left)
          </Button>
        </li>
      )}
    </>
  );
}

/** An object folds open to show its keys. Any other value can be picked, and a list also shows what its items hold. */
function Row(props: RowProps): ReactNode {
  const { label, path, listPath, picking } = props;
  // JSON inside a text is shown as a tree too, because a field's path can lead into it.
  const value = parseIfJson(props.value);
  if (isRecord(value)) {
    // A list's first item starts closed, because "Each item" above it already shows the same keys.
    const isFirstItem = path.at(-1) === '0';
    return (
      <Branch label={label} startsOpen={path.length < OPEN_LEVELS && !isFirstItem}>
        <KeyRows value={value} path={path} listPath={listPath} picking={picking} />
      </Branch>
    );
  }
  // An item's field cannot have item fields of its own, so a list inside "Each item" does not show its items.
  const isInEachItem = listPath !== undefined;
  const showsItems = Array.isArray(value) && value.length > 0 && !isInEachItem;
  return (
    <li>
      <ValueButton {...props} value={value} />
      {showsItems && <ItemRows list={value} path={path} picking={picking} />}
    </li>
  );
}

/** Merges the list's first items into one object. Each key gets its first value that is not null. */
function typicalItem(list: unknown[]): Record<string, unknown> {
  const values = new Map<string, unknown>();
  const entries = list.slice(0, ITEMS_READ).flatMap((item) => Object.entries(recordOf(item)));
  for (const [key, value] of entries) {
    values.set(key, values.get(key) ?? value);
  }
  return Object.fromEntries(values);
}

function ItemRows({ list, path, picking }: Pick<RowProps, 'path' | 'picking'> & { list: unknown[] }): ReactNode {
  return (
    <ul>
      {list.some(isRecord) && (
        <Branch label="Each item, in a for-each" startsOpen>
          <KeyRows value={typicalItem(list)} path={[]} listPath={path} picking={picking} />
        </Branch>
      )}
      <Row label="The first item" value={list[0]} path={[...path, '0']} picking={picking} />
    </ul>
  );
}

function Branch(props: { label: string; startsOpen: boolean; children: ReactNode }): ReactNode {
  const [isOpen, setOpen] = useState(props.startsOpen);
  return (
    <li>
      <button type="button" className={styles.row} aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {isOpen ? <ChevronDown /> : <ChevronRight />}
        <b>{revealHidden(props.label)}</b>
      </button>
      {isOpen && <ul>{props.children}</ul>}
    </li>
  );
}

/** The name by which later steps use the value, if it is picked. */
function pickedName({ path, listPath, picking: { outputs } }: RowProps): string | undefined {
  if (!listPath) return fieldAt(outputs, path)?.name;
  const isPicked = fieldAt(outputs, listPath)?.itemFields?.some(({ name }) => name === path.join('.'));
  return isPicked ? `item.${path.join('.')}` : undefined;
}

/** Says why the value cannot be picked. Returns undefined if it can. */
function obstacleOf({ value, path, listPath }: RowProps): string | undefined {
  if (!fieldTypeOf(value)) return 'It has no value in this result, so its type is unknown.';
  // An item's field is named by its keys, as in `item.author.name`. Any other field gets a name of its own.
  if (listPath && !path.every(isValidName)) return 'A variable cannot name this key.';
  return undefined;
}

function previewOf(value: unknown): string {
  return Array.isArray(value) ? counted(value.length, 'item') : excerpt(JSON.stringify(value), MAX_PREVIEW_LENGTH);
}

/** A row that picks its value as a field, or undoes that. With `listPath`, it is a field of each item of that list. */
function ValueButton(props: RowProps): ReactNode {
  const { label, value, path, listPath, picking } = props;
  const fieldName = pickedName(props);
  const isPicked = fieldName !== undefined;
  const obstacle = obstacleOf(props);

  function toggle(): void {
    const { outputs, resultKeys, onChange } = picking;
    const type = fieldTypeOf(value);
    if (!type) return;
    if (listPath) onChange(toggleItemField(outputs, listPath, { name: path.join('.'), type }, resultKeys));
    else onChange(toggleField(outputs, path, type, resultKeys));
  }

  return (
    <button
      type="button"
      className={styles.row}
      aria-pressed={isPicked}
      disabled={obstacle !== undefined}
      title={obstacle}
      onClick={toggle}
    >
      {isPicked ? <Check /> : <Plus />}
      <b>{revealHidden(label)}</b> <span>{revealHidden(previewOf(value))}</span> {isPicked && <code>{fieldName}</code>}
    </button>
  );
}
