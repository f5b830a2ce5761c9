// The parts of a menu that need the menu library. They are not in the first load.
import { DropdownMenu } from 'radix-ui';
import { type FocusEvent, type HTMLAttributes, type ReactElement, type ReactNode, useRef } from 'react';
import styles from './Menu.module.css';
import { floatingLayer } from './Tooltip.tsx';

export const Item = DropdownMenu.Item;
export const Separator = DropdownMenu.Separator;

export interface MenuProps {
  trigger: ReactElement<HTMLAttributes<HTMLElement>>;
  align?: 'start' | 'end';
  /** Makes it a context menu, which opens at once and calls this when it closes. */
  onDismiss?(): void;
  children: ReactNode;
}

/** A menu that starts open. */
export function OpenedMenu(props: MenuProps & { byKeyboard: boolean }): ReactNode {
  const { trigger, align = 'end', onDismiss, children } = props;
  const needsItemFocus = useRef(props.byKeyboard);

  // When a key opens a menu, the library focuses the first item. At the first opening, the key was pressed before the
  // library was listening, so it is done here.
  function focusFirstItem({ currentTarget }: FocusEvent<HTMLElement>): void {
    if (!needsItemFocus.current) return;
    needsItemFocus.current = false;
    currentTarget.querySelector<HTMLElement>('[role=menuitem]:not([data-disabled])')?.focus();
  }

  // A context menu stays open until its owner removes it.
  const contextMenuProps = onDismiss ? { open: true, onOpenChange: onDismiss } : {};
  return (
    <DropdownMenu.Root modal={false} defaultOpen {...contextMenuProps}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal container={floatingLayer}>
        <DropdownMenu.Content
          className={styles.menu}
          align={align}
          sideOffset={4}
          collisionPadding={8}
          loop
          onFocus={focusFirstItem}
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
