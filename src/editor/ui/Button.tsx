import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import styles from './Button.module.css';
import { classes } from './classes.ts';
import { keepFocusNear } from './keep-focus.ts';
import { Tooltip } from './Tooltip.tsx';

export interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'secondary' | 'primary' | 'ghost' | 'danger';
  size?: 'normal' | 'small';
  icon?: LucideIcon;
}

export function Button({
  variant = 'secondary',
  size = 'normal',
  icon: Icon,
  className,
  children,
  ...rest
}: ButtonProps): ReactNode {
  return (
    <button type="button" className={classes(styles.button, styles[variant], styles[size], className)} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

interface IconButtonProps extends Omit<ButtonProps, 'children'> {
  icon: LucideIcon;
  label: string;
  shortcut?: string;
}

export function IconButton({ label, shortcut, className, ...rest }: IconButtonProps): ReactNode {
  return (
    <Tooltip text={shortcut ? `${label} (${shortcut})` : label}>
      <Button
        variant="ghost"
        aria-label={label}
        className={classes(styles.square, className)}
        onClickCapture={({ currentTarget }) => keepFocusNear(currentTarget)}
        {...rest}
      />
    </Tooltip>
  );
}
