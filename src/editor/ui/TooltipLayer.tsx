import { Tooltip as Radix } from 'radix-ui';
import { type ReactNode, useEffect, useId, useState } from 'react';
import { createPortal } from 'react-dom';
import styles from './Menu.module.css';
import { floatingLayer, type TooltipSide } from './Tooltip.tsx';

const DELAY_MS = 400;

const controlOf = ({ target }: Event): HTMLElement | null =>
  target instanceof Element ? target.closest<HTMLElement>('[data-tooltip]') : null;

/** Reports the control that is pointed at or tabbed to, until the returned function is called. */
function watchControls(show: (control: HTMLElement | null) => void): () => void {
  let pointedAt: HTMLElement | null = null;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function hide(): void {
    clearTimeout(timer);
    show(null);
  }

  function pointAt(control: HTMLElement | null): void {
    if (control === pointedAt) return;
    pointedAt = control;
    hide();
    if (control) timer = setTimeout(() => show(control), DELAY_MS);
  }

  function onPointerMove(event: PointerEvent): void {
    const isHovering = event.pointerType !== 'touch' && event.buttons === 0;
    if (isHovering) pointAt(controlOf(event));
  }

  function onFocus(event: FocusEvent): void {
    const control = controlOf(event);
    // Focus that a closing dialog or menu hands back should not raise a tooltip.
    const isTabbedTo = event.relatedTarget !== null && control?.matches(':focus-visible');
    show(isTabbedTo ? control : null);
  }

  const listening = new AbortController();
  const { signal } = listening;
  const options = { signal, capture: true };
  addEventListener('pointermove', onPointerMove, options);
  addEventListener('focusin', onFocus, options);
  document.documentElement.addEventListener('pointerleave', () => pointAt(null), { signal });
  for (const type of ['pointerdown', 'click', 'focusout', 'wheel']) addEventListener(type, hide, options);
  return () => {
    clearTimeout(timer);
    listening.abort();
  };
}

/** Draws the tooltip of whichever control `Tooltip` has marked. */
export default function TooltipLayer(): ReactNode {
  const [control, setControl] = useState<HTMLElement | null>(null);
  const descriptionId = useId();
  useEffect(() => watchControls(setControl), []);
  useEffect(() => {
    control?.setAttribute('aria-describedby', descriptionId);
    return () => control?.removeAttribute('aria-describedby');
  }, [control, descriptionId]);
  if (!control?.isConnected) return null;

  const { tooltip, tooltipSide = 'bottom' } = control.dataset;
  const { left, top, width, height } = control.getBoundingClientRect();
  return createPortal(
    <Radix.Provider disableHoverableContent>
      <Radix.Root open>
        {/* The library places a tooltip beside its trigger, so an empty trigger is laid over the control. */}
        <Radix.Trigger asChild>
          <span className={styles.tooltipAnchor} style={{ left, top, width, height }} />
        </Radix.Trigger>
        <Radix.Content
          className={styles.tooltip}
          side={tooltipSide as TooltipSide}
          sideOffset={6}
          collisionPadding={8}
          onEscapeKeyDown={() => setControl(null)}
        >
          {tooltip}
        </Radix.Content>
      </Radix.Root>
      {/* Screen readers read this copy of the text as the control's description. */}
      <span id={descriptionId} hidden>
        {tooltip}
      </span>
    </Radix.Provider>,
    floatingLayer,
  );
}
