import type { ReactNode } from 'react';
import { create } from 'zustand';
import { messageOf } from '../../workflow/errors.ts';

export type Tone = 'neutral' | 'accent' | 'success' | 'warning' | 'danger';

export interface Toast {
  id: number;
  message: string;
  tone?: Tone;
  action?: { label: string; run(): void };
}

interface Confirmation {
  title: string;
  message: ReactNode;
  confirmLabel: string;
  danger?: boolean;
}

interface Notices {
  toasts: Toast[];
  announcement: { id: number; message: string };
  question?: Confirmation & { answer(confirmed: boolean): void };
}

export const useNotices = create<Notices>(() => ({ toasts: [], announcement: { id: 0, message: '' } }));

const SHORT_TOAST_MS = 4000;
const LONG_TOAST_MS = 10_000;

let nextId = 1;

export function dismissToast(id: number): void {
  useNotices.setState(({ toasts }) => ({ toasts: toasts.filter((other) => other.id !== id) }));
}

const isProblem = ({ tone }: Pick<Toast, 'tone'>): boolean => tone === 'warning' || tone === 'danger';

/**
 * Shows a notice, and returns its id. It replaces the notices before it, except that an ordinary notice leaves a
 * warning or an error on screen, so that the user does not miss it.
 */
export function toast(message: string, options: Pick<Toast, 'tone' | 'action'> = {}): number {
  const id = nextId++;
  const kept = isProblem(options) ? [] : useNotices.getState().toasts.filter(isProblem);
  useNotices.setState({ toasts: [...kept, { id, message, ...options }] });
  const staysLonger = options.action !== undefined || isProblem(options);
  setTimeout(() => dismissToast(id), staysLonger ? LONG_TOAST_MS : SHORT_TOAST_MS);
  return id;
}

export function addToToast(id: number, lines: string[]): void {
  const extended = (shown: Toast): Toast => ({ ...shown, message: [shown.message, ...lines].join('\n') });
  useNotices.setState(({ toasts }) => ({ toasts: toasts.map((shown) => (shown.id === id ? extended(shown) : shown)) }));
}

export function toastError(error: unknown): void {
  toast(messageOf(error), { tone: 'danger' });
}

/** Announces a visible change to screen readers. */
export function announce(message: string): void {
  useNotices.setState({ announcement: { id: nextId++, message } });
}

/** Asks a yes-or-no question in a dialog. Only one is shown at a time, so a question that is still open gets a no. */
export function confirm(question: Confirmation): Promise<boolean> {
  useNotices.getState().question?.answer(false);
  return new Promise((resolve) => {
    const answer = (confirmed: boolean): void => {
      useNotices.setState({ question: undefined });
      resolve(confirmed);
    };
    useNotices.setState({ question: { ...question, answer } });
  });
}
