import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { Button, type ButtonProps } from './Button.tsx';
import { classes } from './classes.ts';
import styles from './Dialog.module.css';
import { finishTyping } from './typing.ts';

type DialogAction = ButtonProps & { label: string };

interface DialogProps {
  title: string;
  description?: ReactNode;
  /** `bare` is for a picker. It has no visible heading, padding or Close button, and a click outside closes it. */
  size?: 'small' | 'medium' | 'large' | 'bare';
  role?: 'dialog' | 'alertdialog';
  footer?: ReactNode;
  /** The main button. It comes last in the footer, after Cancel. */
  action?: DialogAction;
  /** Returns true if Escape closed something inside the dialog. The dialog then stays open. */
  onEscape?(): boolean;
  onClose(): void;
  children?: ReactNode;
}

/** A dialog that is open while it is rendered. Focus starts on its first control, or on one with `autoFocus`. */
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
  const isBare = size === 'bare';

  /** Gives the focus back to the opener, unless the dialog's action has already moved it somewhere else. */
  function returnFocus(event: Event): void {
    event.preventDefault();
    const hasNothingFocused = document.activeElement === document.body;
    if (hasNothingFocused && opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  }

  /** Keeps the dialog open if Escape has a use inside it. Otherwise it will close, so any typed text is committed. */
  function onEscapeKeyDown(event: KeyboardEvent): void {
    const hasCompletionList = event.target instanceof Element && event.target.hasAttribute('data-completing');
    const isUsedInside = event.isComposing || hasCompletionList || onEscape?.();
    if (isUsedInside) event.preventDefault();
    else finishTyping();
  }

  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className={classes(styles.backdrop, isBare && styles.nearTop)}>
          <Radix.Content
            role={role}
            className={classes(styles.dialog, styles[size])}
            onCloseAutoFocus={returnFocus}
            onEscapeKeyDown={onEscapeKeyDown}
            // A stray click must not throw away a half-filled form. A bare dialog is only a picker, so it may close.
            onInteractOutside={(event) => {
              if (!isBare) event.preventDefault();
            }}
            // Without this, the library points to a description that does not exist.
            {...(!description && { 'aria-describedby': undefined })}
          >
            <div className={isBare ? 'visually-hidden' : styles.heading}>
              <Radix.Title className={styles.title}>{title}</Radix.Title>
              {description && <Radix.Description className={styles.description}>{description}</Radix.Description>}
            </div>
            {isBare ? children : <div className={styles.body}>{children}</div>}
            {(footer || action) && (
              <div className={styles.footer}>
                {footer}
                {action && <ActionButtons action={action} onCancel={onClose} />}
              </div>
            )}
            {!isBare && <CloseButton onClick={onClose} />}
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

function ActionButtons({ action, onCancel }: { action: DialogAction; onCancel(): void }): ReactNode {
  const { label, ...buttonProps } = action;
  return (
    <>
      <Button onClick={onCancel}>Cancel</Button>
      <Button variant="primary" {...buttonProps}>
        {label}
      </Button>
    </>
  );
}

function CloseButton({ onClick }: { onClick(): void }): ReactNode {
  return <Button variant="ghost" size="small" icon={X} aria-label="Close" className={styles.close} onClick={onClick} />;
}
