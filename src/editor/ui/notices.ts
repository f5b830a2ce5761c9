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

export interface Confirmation {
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

let nextId = 1;

export function dismissToast(id: number): void {
  useNotices.setState(({ toasts }) => ({ toasts: toasts.filter((other) => other.id !== id) }));
}

const isProblem = ({ tone }: Pick<Toast, 'tone'>): boolean => tone === 'warning' || tone === 'danger';

/** A notice replaces the one before it. A warning or an error stays beside other news, so that it is not missed. */
export function toast(message: string, options: Pick<Toast, 'tone' | 'action'> = {}): number {
  const id = nextId++;
  const kept = useNotices.getState().toasts.filter((other) => isProblem(other) && !isProblem(options));
  useNotices.setState({ toasts: [...kept, { id, message, ...options }] });
  setTimeout(() => dismissToast(id), options.action || options.tone === 'danger' ? 10_000 : 4000);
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
