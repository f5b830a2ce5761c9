import { useEffect } from 'react';
import { useView } from './store/view.ts';

/** `Editor.module.css` and `Reader.module.css` change the layout at the same width. */
export const isPhone = (): boolean => matchMedia('(max-width: 719px)').matches;

/** On a phone, a step opens over the lower part of the canvas, so its card has to move into the part that is left. */
export function useSelectionInView(): void {
  const [nodeId] = useView(({ selectedNodes }) => selectedNodes);
  useEffect(() => {
    if (nodeId !== undefined && isPhone()) useView.setState({ reveal: { nodeId } });
  }, [nodeId]);
}
