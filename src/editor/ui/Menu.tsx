import type { LucideIcon } from 'lucide-react';
import { cloneElement, type KeyboardEvent, type MouseEvent, type ReactNode, useEffect, useState } from 'react';
import { create } from 'zustand';
import { classes } from './classes.ts';
import styles from './Menu.module.css';
import type { MenuProps } from './menu-parts.tsx';
import { toast } from './notices.ts';

/** The exports of `menu-parts.tsx`. It is empty until `loadMenus` has finished. */
const useParts = create<Partial<typeof import('./menu-parts.tsx')>>(() => ({}));

export async function loadMenus(): Promise<void> {
  useParts.setState(await import('./menu-parts.tsx'));
}

/** Until a menu is first opened, it is only its button. That keeps the menu library out of the first load. */
export function Menu(props: MenuProps): ReactNode {
  const { OpenedMenu } = useParts();
  const isContextMenu = props.onDismiss !== undefined;
  const [openedBy, setOpenedBy] = useState<'pointer' | 'keyboard' | undefined>(isContextMenu ? 'pointer' : undefined);
  useEffect(() => {
    if (!openedBy || OpenedMenu) return;
    loadMenus().catch(() => {
      toast('The menu could not be loaded. Check that Runsheet is running, and reload the page.', { tone: 'danger' });
      setOpenedBy(undefined);
    });
  }, [openedBy, OpenedMenu]);

  if (openedBy && OpenedMenu) return <OpenedMenu {...props} byKeyboard={openedBy === 'keyboard'} />;
  return cloneElement(props.trigger, {
    'aria-haspopup': 'menu',
    'aria-expanded': false,
    // Enter and Space make a click whose count is zero.
    onClick: ({ detail }: MouseEvent) => setOpenedBy(detail === 0 ? 'keyboard' : 'pointer'),
    onKeyDown: ({ key }: KeyboardEvent) => {
      if (key === 'ArrowDown') setOpenedBy('keyboard');
    },
  });
}

interface MenuItemProps {
  icon?: LucideIcon;
  shortcut?: string;
  danger?: boolean;
  disabled?: boolean;
  onSelect(): void;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, shortcut, danger, children, ...rest }: MenuItemProps): ReactNode {
  const { Item } = useParts();
  // An item is drawn only inside an opened menu, which has loaded the parts. This check is for the type checker.
  if (!Item) return null;
  return (
    <Item className={classes(styles.item, danger && styles.danger)} {...rest}>
      {Icon && <Icon />}
      {children}
      {shortcut && <span className={styles.shortcut}>{shortcut}</span>}
    </Item>
  );
}

export function MenuSeparator(): ReactNode {
  const { Separator } = useParts();
  return Separator && <Separator className={styles.separator} />;
}
