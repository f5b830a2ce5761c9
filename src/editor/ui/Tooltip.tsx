import { cloneElement, type ReactElement, type ReactNode } from 'react';

/** Menus and tooltips are drawn here, above everything, and still inside a landmark. */
export const floatingLayer: HTMLElement = document.body.appendChild(document.createElement('section'));
floatingLayer.setAttribute('aria-label', 'Menus and tips');

export type TooltipSide = 'top' | 'right' | 'bottom';

interface TooltipProps {
  text: string;
  side?: TooltipSide;
  children: ReactElement<Record<string, unknown>>;
}

/** Only marks its child. `TooltipLayer` draws the tooltip, which keeps the library out of the first load. */
export function Tooltip({ text, side, children }: TooltipProps): ReactNode {
  return cloneElement(children, { 'data-tooltip': text, 'data-tooltip-side': side });
}
