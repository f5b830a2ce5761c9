import { type ReactNode, useCallback, useRef } from 'react';
import { useStoreApi } from 'reactflow';
import { useTransformEffect } from './use-transform-effect.ts';

/** Below this, a card's small text cannot be read. */
const FAR_ZOOM = 0.45;
const REST_MS = 250;

/**
 * Tells the styles about the view. `data-far` simplifies the cards. `data-moving` makes the flow a layer that slides
 * without painting; at rest it is off, because the browser only scales such a layer, which blurs its text.
 */
export function ViewMarks(): ReactNode {
  const store = useStoreApi();
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useTransformEffect(
    useCallback(
      ([, , zoom]) => {
        const flow = store.getState().domNode;
        flow?.toggleAttribute('data-far', zoom < FAR_ZOOM);
        flow?.toggleAttribute('data-moving', true);
        clearTimeout(timer.current);
        timer.current = setTimeout(() => flow?.toggleAttribute('data-moving', false), REST_MS);
      },
      [store],
    ),
  );
  return null;
}
