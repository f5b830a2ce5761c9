const ACTS_ON_CLICK = 'button, a[href], [role=menuitem], [role=option]';

/**
 * Treats a double click on a control as one click, until the returned function is called. The first click changes the
 * page, so the second would press something else, such as the next row's delete button. Controls with `data-repeats`
 * are exempt.
 */
export function ignoreSecondClicks(): () => void {
  let firstClicked: Element | null = null;

  function filter(event: MouseEvent): void {
    const control = event.target instanceof Element ? event.target.closest(ACTS_ON_CLICK) : null;
    // The browser counts the clicks in `detail`. A key or a script gives 0.
    if (event.detail === 1) firstClicked = control;
    if (event.detail < 2 || !firstClicked) return;
    if (control === firstClicked && control.hasAttribute('data-repeats')) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  const listening = new AbortController();
  for (const type of ['mousedown', 'click', 'dblclick'] as const) {
    addEventListener(type, filter, { capture: true, signal: listening.signal });
  }
  return () => listening.abort();
}
