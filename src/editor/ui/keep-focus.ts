const PANE = 'aside, [role=dialog], main';

const isUsable = (button: HTMLButtonElement): boolean => button.isConnected && !button.disabled;
const isShown = (button: HTMLButtonElement): boolean => button.offsetParent !== null;

/** The other buttons of the area: those after `pressed`, and then those before it, each with the nearest first. */
function buttonsAround(pressed: HTMLButtonElement, area: Element | null): HTMLButtonElement[] {
  const buttons = [...(area?.querySelectorAll('button') ?? [])];
  const index = buttons.indexOf(pressed);
  return [...buttons.slice(index + 1), ...buttons.slice(0, index).reverse()];
}

function focusNearest(buttons: HTMLButtonElement[], pane: Element | null): void {
  const nearest = buttons.find((button) => isUsable(button) && isShown(button));
  if (nearest) {
    nearest.focus();
    return;
  }
  // If a dialog has no usable button left, it is closing, and it gives the focus back to its opener itself.
  if (pane?.matches('[role=dialog]')) return;
  document.querySelector<HTMLElement>('[data-canvas]')?.focus({ preventScroll: true });
}

/**
 * Call this before a button acts. If the button then disappears or is disabled while it has the focus, as when it
 * removes its own row, the focus moves to the nearest button that remains, or else to the canvas.
 */
export function keepFocusNear(pressed: HTMLButtonElement): void {
  if (document.activeElement !== pressed) return;
  const pane = pressed.closest(PANE);
  // The buttons of its own section are tried first, since the next button outside it may be the dialog's Done.
  const others = [...buttonsAround(pressed, pressed.closest(`section, ${PANE}`)), ...buttonsAround(pressed, pane)];

  const observer = new MutationObserver(() => {
    // When the focused button is removed, the focus falls to its dialog or to the body. If the focus is anywhere else,
    // something moved it there on purpose, and it stays.
    const hasFocusMovedOn = ![pressed, pane, document.body].includes(document.activeElement);
    if (hasFocusMovedOn) {
      observer.disconnect();
    } else if (!isUsable(pressed)) {
      observer.disconnect();
      focusNearest(others, pane);
    }
  });
  observer.observe(document.body, { childList: true, subtree: true, attributeFilter: ['disabled'] });
  // The user's next click decides where the focus goes, so stop watching then.
  addEventListener('pointerdown', () => observer.disconnect(), { once: true, capture: true });
}
