import { useEffect } from 'react';
import { type Transform, useStoreApi } from 'reactflow';

/** Follows the view without rendering: what moves on every frame of a pan is moved by hand. */
export function useTransformEffect(follow: (transform: Transform) => void): void {
  const store = useStoreApi();
  useEffect(() => {
    follow(store.getState().transform);
    return store.subscribe(({ transform, width, height }, before) => {
      if (transform !== before.transform || width !== before.width || height !== before.height) follow(transform);
    });
  }, [store, follow]);
}
