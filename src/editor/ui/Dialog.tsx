import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { Button, type ButtonProps } from './Button.tsx';
import { classes } from './classes.ts';
import styles from './Dialog.module.css';
import { finishTyping } from './typing.ts';

interface DialogProps {
  title: string;
  description?: ReactNode;
  /** `bare` has no heading or padding, for a picker. */
  size?: 'small' | 'medium' | 'large' | 'bare';
  role?: 'dialog' | 'alertdialog';
  footer?: ReactNode;
  /** The main button. It comes last in the footer, after Cancel. */
  action?: ButtonProps & { label: string };
  /** Returns true if Escape closed something inside the dialog. The dialog then stays open. */
  onEscape?(): boolean;
  onClose(): void;
  children?: ReactNode;
}

/** Open for as long as it is rendered. Focus starts on its first control, or on one with `autoFocus`. */
export function Dialog({
  title,
  description,
  size = 'medium',
  role = 'dialog',
  footer,
  action,
  onEscape,
  onClose,
  children,
}: DialogProps): ReactNode {
  // The element that had the focus at the first render gets it back when the dialog closes.
  const [opener] = useState(document.activeElement);
  const bare = size === 'bare';
  const { label, ...button } = action ?? {};

  /** Gives the focus back to the opener, unless the dialog's action has already moved it somewhere else. */
  function returnFocus(event: Event): void {
    event.preventDefault();
    const hasNothingFocused = document.activeElement === document.body;
    if (hasNothingFocused && opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  }

  function closeOnEscape(event: KeyboardEvent): void {
    // Escape first ends a composition or closes an open completion list. Preventing the default keeps the dialog open.
    const completing = event.target instanceof Element && event.target.hasAttribute('data-completing');
    if (event.isComposing || completing || onEscape?.()) event.preventDefault();
    // The library is about to close the dialog, so commit any text that is still being typed.
    else finishTyping();
  }

  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className={classes(styles.backdrop, bare && styles.high)}>
          <Radix.Content
            role={role}
            className={classes(styles.dialog, styles[size])}
            onCloseAutoFocus={returnFocus}
            onEscapeKeyDown={closeOnEscape}
            // A stray click must not throw away a half-filled form.
            onInteractOutside={(event) => {
              if (!bare) event.preventDefault();
            }}
            // Without this, the library points to a description that does not exist.
            {...(!description && { 'aria-describedby': undefined })}
          >
            <div className={bare ? 'visually-hidden' : styles.heading}>
              <Radix.Title className={styles.title}>{title}</Radix.Title>
              {description && <Radix.Description className={styles.description}>{description}</Radix.Description>}
            </div>
            {bare ? children : <div className={styles.body}>{children}</div>}
            {(footer || action) && (
              <div className={styles.footer}>
                {footer}
                {action && <Button onClick={onClose}>Cancel</Button>}
                {action && (
                  <Button variant="primary" {...button}>
                    {label}
                  </Button>
                )}
              </div>
            )}
            {!bare && (
              <Button
                variant="ghost"
                size="small"
                icon={X}
                aria-label="Close"
                className={styles.close}
                onClick={onClose}
              />
            )}
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}
