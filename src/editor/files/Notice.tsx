import type { ReactNode } from 'react';
import { Button } from '../ui/Button.tsx';
import { classes } from '../ui/classes.ts';
import tones from '../ui/Feedback.module.css';
import { ToneIcon } from '../ui/Feedback.tsx';
import { useOneAtATime } from '../ui/use-one-at-a-time.ts';
import styles from './Notice.module.css';

interface NoticeProps {
  tone: 'accent' | 'warning' | 'danger';
  title: string;
  text: string;
  /** The buttons. */
  children?: ReactNode;
}

/** A strip rather than a dialog: it appears while people type, and must not take their next key as an answer. */
export function Notice({ tone, title, text, children }: NoticeProps): ReactNode {
  return (
    <div className={classes(styles.notice, tones[tone])}>
      <ToneIcon tone={tone} />
      <p role={tone === 'accent' ? undefined : 'alert'}>
        <strong>{title}</strong> {text}
      </p>
      {children}
    </div>
  );
}

export function NoticeButton({
  run,
  primary,
  children,
}: {
  run(): unknown;
  primary?: boolean;
  children: string;
}): ReactNode {
  const choose = useOneAtATime(run);
  return (
    <Button size="small" variant={primary ? 'primary' : 'secondary'} onClick={() => choose()}>
      {children}
    </Button>
  );
}
