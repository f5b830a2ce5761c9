export function focusCanvas(): void {
  document.querySelector<HTMLElement>('[data-canvas]')?.focus({ preventScroll: true });
}

/** Moves to the step's main field, once the inspector has been drawn and any menu has closed. */
export function focusInspector(): void {
  requestAnimationFrame(() => {
    const field = document.querySelector<HTMLElement>('[data-step-form] :is(textarea, input, select)');
    (field ?? document.querySelector<HTMLElement>('[data-step-title]'))?.focus();
  });
}

export function focusPanel(): void {
  requestAnimationFrame(() => document.querySelector<HTMLElement>('[data-side-panel]')?.focus());
}
