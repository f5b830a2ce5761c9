import './theme.ts';
import { X } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { Button, IconButton } from './Button.tsx';
import styles from './Chrome.module.css';
import { CrashBoundary } from './CrashBoundary.tsx';
import { Dialog } from './Dialog.tsx';
import { ignoreSecondClicks } from './double-clicks.ts';
import { ToneIcon } from './Feedback.tsx';
import { dismissToast, type Toast, useNotices } from './notices.ts';

/** What every screen shares: toasts, announcements and confirmations. */
export function Chrome({ children }: { children: ReactNode }): ReactNode {
  useEffect(ignoreSecondClicks, []);
  return (
    <>
      <CrashBoundary>{children}</CrashBoundary>
      <Notices />
    </>
  );
}

function Notices(): ReactNode {
  const { toasts, announcement, question } = useNotices();
  return (
    <>
      <section className={styles.toasts} aria-label="Notifications" aria-live="polite">
        <p key={announcement.id} className="visually-hidden">
          {announcement.message}
        </p>
        {toasts.map((toast) => (
          <ToastView key={toast.id} toast={toast} />
        ))}
      </section>
      {question && (
        <Dialog
          title={question.title}
          role="alertdialog"
          size="small"
          onClose={() => question.answer(false)}
          action={{
            label: question.confirmLabel,
            variant: question.danger ? 'danger' : 'primary',
            onClick: () => question.answer(true),
          }}
        >
          <div>{question.message}</div>
        </Dialog>
      )}
    </>
  );
}

function ToastView({ toast: { id, message, tone = 'neutral', action } }: { toast: Toast }): ReactNode {
  function runAction(): void {
    dismissToast(id);
    action?.run();
  }
  return (
    <div className={styles.toast}>
      <ToneIcon tone={tone} />
      <p>{message}</p>
      {action && (
        <Button size="small" onClick={runAction}>
          {action.label}
        </Button>
      )}
      <IconButton icon={X} label="Dismiss" size="small" onClick={() => dismissToast(id)} />
    </div>
  );
}
