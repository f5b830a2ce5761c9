import { ArrowDown, ArrowUp, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { addAndSelect } from '../../ui/add-and-select.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { TextInput } from '../../ui/Field.tsx';
import styles from '../forms.module.css';

interface PortListProps<Item> {
  noun: 'option' | 'branch';
  items: Item[];
  /** Without it, the list is fixed. */
  create?(): Item;
  /** An item that stays last. */
  isPinned?(item: Item): boolean;
  /** `typed` is set while text is being typed, so that it makes one undo step. */
  onChange(items: Item[], typed: boolean): void;
  children(item: Item, set: (patch: Partial<Item>) => void, index: number): ReactNode;
}

/** Options or branches. Each keeps its id, and so its wire, however the list changes. */
export function PortList<Item extends { id: string; label: string }>({
  noun,
  items,
  create,
  isPinned,
  onChange,
  children,
}: PortListProps<Item>): ReactNode {
  const movable = items.filter((item) => !isPinned?.(item)).length;
  const move = (item: Item, from: number, to: number): void =>
    onChange(items.toSpliced(from, 1).toSpliced(to, 0, item), false);
  const list = useRef<HTMLDivElement>(null);
  const add = (item: Item): void =>
    addAndSelect(
      () => onChange(items.toSpliced(movable, 0, item), false),
      () => list.current?.children[movable],
    );
  return (
    <div className={styles.ports} ref={list}>
      {items.map((item, index) => {
        const set = (patch: Partial<Item>): void => onChange(items.with(index, { ...item, ...patch }), true);
        const name = `${noun} ${index + 1}`;
        return (
          <fieldset key={item.id} aria-label={name}>
            <div className={styles.portHead}>
              <TextInput
                aria-label={`Label of ${name}`}
                value={item.label}
                onChange={({ target }) => onChange(items.with(index, { ...item, label: target.value }), true)}
              />
              {create && !isPinned?.(item) && (
                <>
                  <IconButton
                    size="small"
                    icon={ArrowUp}
                    label={`Move ${name} up`}
                    disabled={index === 0}
                    onClick={() => move(item, index, index - 1)}
                  />
                  <IconButton
                    size="small"
                    icon={ArrowDown}
                    label={`Move ${name} down`}
                    disabled={index >= movable - 1}
                    onClick={() => move(item, index, index + 1)}
                  />
                  <IconButton
                    size="small"
                    icon={Trash2}
                    label={`Remove ${name}`}
                    onClick={() => onChange(items.toSpliced(index, 1), false)}
                  />
                </>
              )}
            </div>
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
