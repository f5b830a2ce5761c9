import { Tooltip as Radix } from 'radix-ui';
import type { FocusEvent, ReactElement, ReactNode } from 'react';
import styles from './Menu.module.css';

/** Menus and tooltips are drawn here, above everything, and still inside a landmark. */
export const floatingLayer: HTMLElement = document.body.appendChild(document.createElement('section'));
floatingLayer.setAttribute('aria-label', 'Menus and tips');

interface TooltipProps {
  text: string;
  side?: 'top' | 'right' | 'bottom';
  children: ReactElement;
}

// Focus that a closing dialog or menu hands back should not raise a tooltip.
function onlyWhenTabbedTo(event: FocusEvent<HTMLElement>): void {
  if (!event.relatedTarget || !event.currentTarget.matches(':focus-visible')) event.preventDefault();
}

export function Tooltip({ text, side = 'bottom', children }: TooltipProps): ReactNode {
  return (
    <Radix.Root>
      <Radix.Trigger asChild onFocus={onlyWhenTabbedTo}>
        {children}
      </Radix.Trigger>
      <Radix.Portal container={floatingLayer}>
        <Radix.Content className={styles.tooltip} side={side} sideOffset={6} collisionPadding={8}>
          {text}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
