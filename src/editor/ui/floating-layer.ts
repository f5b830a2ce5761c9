/** Menus and tooltips are drawn here, above everything, and still inside a landmark. */
export const floatingLayer: HTMLElement = document.body.appendChild(document.createElement('section'));
floatingLayer.setAttribute('aria-label', 'Menus and tips');
