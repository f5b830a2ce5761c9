import { CircleAlert, CircleCheck, Info, LoaderCircle, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { classes } from './classes.ts';
import styles from './Feedback.module.css';
import type { Tone } from './notices.ts';

const TONE_ICONS: Record<Tone, LucideIcon> = {
  neutral: Info,
  accent: Info,
  success: CircleCheck,
  warning: TriangleAlert,
  danger: CircleAlert,
};

export function ToneIcon({ tone }: { tone: Tone }): ReactNode {
  const Icon = TONE_ICONS[tone];
  return <Icon className={classes(styles.icon, styles[tone])} />;
}

export function Badge({ tone = 'neutral', className, ...rest }: ComponentProps<'span'> & { tone?: Tone }): ReactNode {
  return <span className={classes(styles.badge, styles[tone], className)} {...rest} />;
}

export function Callout({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <div className={classes(styles.callout, styles[tone])} role={tone === 'danger' ? 'alert' : undefined}>
      <ToneIcon tone={tone} />
      <div>{children}</div>
    </div>
  );
}

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children: ReactNode;
}

export function EmptyState({ icon: Icon, title, action, children }: EmptyStateProps): ReactNode {
  return (
    <div className={styles.empty}>
      <span className={styles.emblem}>
        <Icon />
      </span>
      <strong>{title}</strong>
      <p>{children}</p>
      {action}
    </div>
  );
}

export function Spinner({ label }: { label: string }): ReactNode {
  return <LoaderCircle className={styles.spinner} role="img" aria-label={label} />;
}

/** Commands, JSON and output, wrapped rather than scrolled sideways. */
export function CodeBlock({ children }: { children: string }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it
    <pre className={styles.code} tabIndex={0}>
      {children}
    </pre>
  );
}
