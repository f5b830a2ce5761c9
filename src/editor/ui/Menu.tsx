import type { LucideIcon } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import type { ReactElement, ReactNode } from 'react';
import { classes } from './classes.ts';
import styles from './Menu.module.css';
import { floatingLayer } from './Tooltip.tsx';

interface MenuProps {
  trigger: ReactElement;
  align?: 'start' | 'end';
  /** Makes it a context menu, which opens at once and calls this when it closes. */
  onDismiss?(): void;
  children: ReactNode;
}

export function Menu({ trigger, align = 'end', onDismiss, children }: MenuProps): ReactNode {
  return (
    <DropdownMenu.Root modal={false} {...(onDismiss && { open: true, onOpenChange: onDismiss })}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal container={floatingLayer}>
        <DropdownMenu.Content className={styles.menu} align={align} sideOffset={4} collisionPadding={8} loop>
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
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
  return (
    <DropdownMenu.Item className={classes(styles.item, danger && styles.danger)} {...rest}>
      {Icon && <Icon />}
      {children}
      {shortcut && <span className={styles.shortcut}>{shortcut}</span>}
    </DropdownMenu.Item>
  );
}

export function MenuSeparator(): ReactNode {
  return <DropdownMenu.Separator className={styles.separator} />;
}
