import { useView } from '../store/view.ts';

export function focusCanvas(): void {
  document.querySelector<HTMLElement>('[data-canvas]')?.focus({ preventScroll: true });
}

/** Calls `then` once the inspector, which loads on demand, is on the page. Gives up if the selection changes first. */
function whenInspectorIsDrawn(then: () => void): void {
  const selection = useView.getState().selectedNodes;
  function check(): void {
    // A step's inspector is shown only while exactly one step is selected.
    const isStillExpected = selection.size === 1 && useView.getState().selectedNodes === selection;
    if (document.querySelector('[data-step-title]')) then();
    else if (isStillExpected) requestAnimationFrame(check);
  }
  requestAnimationFrame(check);
}

/**
 * Focuses the step's first text field, or its title, once the inspector is rendered and any menu has closed. Skips
 * fields inside `data-preset`, which most people leave unchanged.
 */
export function focusInspector(): void {
  whenInspectorIsDrawn(() => {
    const field = document.querySelector<HTMLElement>(
      '[data-step-form] :is(textarea, input, select):not([data-preset] *)',
    );
    const title = document.querySelector<HTMLInputElement>('[data-step-title]');
    // A drop-down list must not get the focus, because the letters that the user types next would change its value.
    if (field && !field.matches('select')) field.focus();
    else {
      title?.focus();
      title?.select();
    }
  });
}

const sidePanel = (): HTMLElement | null => document.querySelector('[data-side-panel]');

/** In a narrow window, an open panel may be behind the inspector. */
export const isPanelVisible = (): boolean => Boolean(sidePanel()?.offsetParent);

/** Focuses the side panel once it is rendered, unless it has already put the focus in one of its own fields. */
export function focusPanel(): void {
  requestAnimationFrame(() => {
    const panel = sidePanel();
    if (panel && !panel.matches(':focus-within')) panel.focus();
  });
}

/** Focuses the search field of an outline that is already open. A newly opened outline does this itself. */
export function focusFind(): void {
  requestAnimationFrame(() => sidePanel()?.querySelector<HTMLInputElement>('[type=search]')?.select());
}
