const ACTS_ON_CLICK = 'button, a[href], [role=menuitem], [role=option]';

/**
 * Treats a double click on a control as one click, until the returned function is called. The first click changes the
 * page, so the second would press something else, such as the next row's delete button. Controls with `data-repeats`
 * are exempt.
 */
export function ignoreSecondClicks(): () => void {
  /** The control that got the first click. It is null if that click was elsewhere, such as on text. */
  let firstControl: Element | null = null;

  function stopSecondClick(event: MouseEvent): void {
    const control = event.target instanceof Element ? event.target.closest(ACTS_ON_CLICK) : null;
    // A key or a script gives a count of 0.
    const clickCount = event.detail;
    if (clickCount === 1) firstControl = control;
    if (clickCount < 2 || !firstControl) return;
    const mayRepeat = control === firstControl && control.hasAttribute('data-repeats');
    if (mayRepeat) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  const listening = new AbortController();
  for (const type of ['mousedown', 'click', 'dblclick'] as const) {
    addEventListener(type, stopSecondClick, { capture: true, signal: listening.signal });
  }
  return () => listening.abort();
}
