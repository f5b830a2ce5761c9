import { useView } from '../store/view.ts';

export function focusCanvas(): void {
  document.querySelector<HTMLElement>('[data-canvas]')?.focus({ preventScroll: true });
}

/** The inspector loads on demand, so the first time it may be some frames late. */
function whenInspectorIsDrawn(then: () => void, selection = useView.getState().selectedNodes): void {
  requestAnimationFrame(() => {
    if (document.querySelector('[data-step-title]')) then();
    else if (selection.size === 1 && useView.getState().selectedNodes === selection)
      whenInspectorIsDrawn(then, selection);
  });
}

/**
 * Moves to the step's first text field, or its title, once the inspector has been drawn and any menu has closed.
 * It passes over what is `data-preset`: a choice that most people leave as it is.
 */
export function focusInspector(): void {
  whenInspectorIsDrawn(() => {
    const field = document.querySelector<HTMLElement>(
      '[data-step-form] :is(textarea, input, select):not([data-preset] *)',
    );
    const title = document.querySelector<HTMLInputElement>('[data-step-title]');
    // Letters typed into a list would choose from it.
    if (field && !field.matches('select')) field.focus();
    else {
      title?.focus();
      title?.select();
    }
  });
}

const sidePanel = (): HTMLElement | null => document.querySelector('[data-side-panel]');

/** In a narrow window, an open panel may be behind the inspector. */
export const isPanelInSight = (): boolean => Boolean(sidePanel()?.offsetParent);

/** A panel that has put the focus in one of its fields keeps it there. */
export function focusPanel(): void {
  requestAnimationFrame(() => sidePanel()?.matches(':focus-within') || sidePanel()?.focus());
}

/** For an outline that is open already. A new one puts the focus there by itself. */
export function focusFind(): void {
  requestAnimationFrame(() => sidePanel()?.querySelector<HTMLInputElement>('[type=search]')?.select());
}
