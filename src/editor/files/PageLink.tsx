import type { ComponentProps, MouseEvent, ReactNode } from 'react';
import { navigate } from './navigation.ts';
import { addressOf } from './session.ts';

/** A link to a workflow, or to the home page if there is no file. It is a real link, so it can open in a new tab. */
export function PageLink({ file, onClick, ...rest }: ComponentProps<'a'> & { file?: string }): ReactNode {
  function follow(event: MouseEvent<HTMLAnchorElement>): void {
    onClick?.(event);
    const isLeftToBrowser = event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
    if (isLeftToBrowser) return;
    event.preventDefault();
    void navigate(file);
  }
  return <a href={addressOf(file)} onClick={follow} {...rest} />;
}
