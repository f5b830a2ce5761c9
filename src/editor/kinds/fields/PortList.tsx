import { ArrowDown, ArrowUp, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { SecretNote } from '../../text/SecretNote.tsx';
import { addAndSelect } from '../../ui/add-and-select.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { TextInput } from '../../ui/Field.tsx';
import type { EditedBy } from '../forms/form.ts';
import styles from '../forms.module.css';

interface PortListProps<Item> {
  noun: 'option' | 'branch';
  items: Item[];
  /** Makes a new item. Without it, items cannot be added, moved or removed. */
  create?(): Item;
  /** An item that stays last. */
  isPinned?(item: Item): boolean;
  onChange(items: Item[], by: EditedBy): void;
  children(item: Item, set: (patch: Partial<Item>) => void, index: number): ReactNode;
}

/**
 * Edits a list of options or branches. Each keeps its id, and so its wire, however the list changes. A pinned item, such
 * as a switch's "otherwise" branch, stays at the end, so the first `movableCount` items are those that can move.
 */
export function PortList<Item extends { id: string; label: string }>({
  noun,
  items,
  create,
  isPinned,
  onChange,
  children,
}: PortListProps<Item>): ReactNode {
  const isFixedList = create === undefined;
  const movableCount = items.filter((item) => !isPinned?.(item)).length;
  const list = useRef<HTMLDivElement>(null);

  function move(item: Item, from: number, to: number): void {
    const others = items.toSpliced(from, 1);
    onChange(others.toSpliced(to, 0, item), 'click');
  }

  /** A new item goes before the pinned ones. */
  function add(item: Item): void {
    addAndSelect(
      () => onChange(items.toSpliced(movableCount, 0, item), 'click'),
      () => list.current?.children[movableCount],
    );
  }

  return (
    <div className={styles.ports} ref={list}>
      {items.map((item, index) => {
        const set = (patch: Partial<Item>): void => onChange(items.with(index, { ...item, ...patch }), 'typing');
        const name = `${noun} ${index + 1}`;
        return (
          <fieldset key={item.id} aria-label={name}>
            <div className={styles.portHead}>
              <LabelInput
                name={name}
                value={item.label}
                others={items.filter((other) => other !== item)}
                onChange={(label) => onChange(items.with(index, { ...item, label }), 'typing')}
              />
              {!isFixedList && !isPinned?.(item) && (
                <ItemButtons
                  name={name}
                  isFirst={index === 0}
                  isLast={index >= movableCount - 1}
                  onMove={(offset) => move(item, index, index + offset)}
                  onRemove={() => onChange(items.toSpliced(index, 1), 'click')}
                />
              )}
            </div>
            <SecretNote text={item.label} />
            {children(item, set, index)}
          </fieldset>
        );
      })}
      {create && (
        <Button size="small" icon={Plus} onClick={() => add(create())}>
          Add {noun}
        </Button>
      )}
    </div>
  );
}

interface ItemButtonsProps {
  name: string;
  isFirst: boolean;
  isLast: boolean;
  onMove(offset: -1 | 1): void;
  onRemove(): void;
}

function ItemButtons({ name, isFirst, isLast, onMove, onRemove }: ItemButtonsProps): ReactNode {
  return (
    <>
      <IconButton size="small" icon={ArrowUp} label={`Move ${name} up`} disabled={isFirst} onClick={() => onMove(-1)} />
      <IconButton
        size="small"
        icon={ArrowDown}
        label={`Move ${name} down`}
        disabled={isLast}
        onClick={() => onMove(1)}
      />
      <IconButton size="small" icon={Trash2} label={`Remove ${name}`} onClick={onRemove} />
    </>
  );
}

interface LabelInputProps {
  name: string;
  value: string;
  others: { label: string }[];
  onChange(label: string): void;
}

/**
 * Rules that refer to a label are updated as it is typed. A blank or duplicate label would break that link, so it is
 * applied only when the user leaves the field.
 */
function LabelInput({ name, value, others, onChange }: LabelInputProps): ReactNode {
  const [pendingText, setPendingText] = useState<string>();

  function change(text: string): void {
    const isDistinct = text.trim() !== '' && others.every(({ label }) => label.trim() !== text.trim());
    setPendingText(isDistinct ? undefined : text);
    if (isDistinct) onChange(text);
  }

  function leave(): void {
    setPendingText(undefined);
    if (pendingText !== undefined) onChange(pendingText);
  }

  return (
    <TextInput
      aria-label={`Label of ${name}`}
      value={pendingText ?? value}
      onChange={({ target }) => change(target.value)}
      onBlur={leave}
    />
  );
}
