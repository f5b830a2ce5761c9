import { type ComponentProps, createContext, type KeyboardEvent, type ReactNode, use, useId } from 'react';
import { classes } from './classes.ts';
import styles from './Field.module.css';
import { useTextUndo } from './text-undo.ts';

const FieldContext = createContext<{ id?: string; 'aria-describedby'?: string; 'aria-invalid'?: boolean }>({});

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: string;
  /** One `TextInput`, `TextArea`, `Select` or `VariableInput`; it is tied to the label and the hint. */
  children: ReactNode;
}

export function Field({ label, hint, error, children }: FieldProps): ReactNode {
  const id = useId();
  const noteId = error || hint ? `${id}-note` : undefined;
  return (
    <div className={styles.field}>
      <label className={styles.label} htmlFor={id}>
        {label}
      </label>
      <FieldContext value={{ id, 'aria-describedby': noteId, 'aria-invalid': error ? true : undefined }}>
        {children}
      </FieldContext>
      <FieldNote id={noteId} hint={hint} error={error} />
    </div>
  );
}

/** The line under a field: its error if it has one, otherwise its hint. */
export function FieldNote({ id, hint, error }: Pick<FieldProps, 'hint' | 'error'> & { id?: string }): ReactNode {
  if (!error && !hint) return null;
  return (
    <p id={id} className={error ? styles.error : styles.hint} role={error ? 'alert' : undefined}>
      {error || hint}
    </p>
  );
}

type Control<Tag extends 'input' | 'textarea'> = ComponentProps<Tag> & { mono?: boolean };

export function TextInput({ className, mono, ...rest }: Control<'input'>): ReactNode {
  const undoHandlers = useTextUndo<HTMLInputElement>(String(rest.value), rest);
  // The browser's own undo is kept in two cases. It works well in a field whose text React does not control, and our
  // undo cannot replace part of the text in a number field.
  const usesOurUndo = rest.value !== undefined && rest.type !== 'number';
  return (
    <input
      autoComplete="off"
      spellCheck={!mono}
      className={classes(styles.control, mono && styles.mono, className)}
      {...use(FieldContext)}
      {...rest}
      {...(usesOurUndo && undoHandlers)}
    />
  );
}

/**
 * A text area that grows with its text. With `rows={1}` it acts as a one-line field, in which Enter adds no line
 * break, until Shift+Enter has added the first.
 */
export function TextArea({ className, mono, ...rest }: Control<'textarea'>): ReactNode {
  const isOneLine = rest.rows === 1 && !String(rest.value).includes('\n');

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): void {
    rest.onKeyDown?.(event);
    const isPlainEnter = event.key === 'Enter' && !event.shiftKey && !event.nativeEvent.isComposing;
    if (isOneLine && isPlainEnter) event.preventDefault();
  }

  const undoHandlers = useTextUndo<HTMLTextAreaElement>(String(rest.value), { ...rest, onKeyDown });
  return (
    <textarea
      spellCheck={!mono}
      className={classes(styles.control, styles.area, mono && styles.mono, className)}
      title={isOneLine ? 'Shift+Enter starts a new line' : undefined}
      {...use(FieldContext)}
      {...rest}
      {...undoHandlers}
    />
  );
}

export function Select({ className, ...rest }: ComponentProps<'select'>): ReactNode {
  return <select className={classes(styles.control, className)} {...use(FieldContext)} {...rest} />;
}

export function Checkbox({
  label,
  hint,
  ...rest
}: ComponentProps<'input'> & { label: ReactNode; hint?: ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className={styles.check}>
      <input id={id} type="checkbox" aria-describedby={hint ? `${id}-hint` : undefined} {...rest} />
      <label htmlFor={id}>{label}</label>
      <FieldNote id={`${id}-hint`} hint={hint} />
    </div>
  );
}

/** Fields side by side, in equal columns. */
export function FieldRow({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.row}>{children}</div>;
}

/** A section that shows only its title until it is opened. */
export function Disclosure({
  title,
  open,
  children,
}: {
  title: string;
  open?: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <details className={styles.disclosure} open={open}>
      <summary>{title}</summary>
      <div>{children}</div>
    </details>
  );
}
