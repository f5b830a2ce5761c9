import type { ComponentProps, MouseEvent, ReactNode } from 'react';
import { navigate } from './navigation.ts';
import { addressOf } from './session.ts';

/** A real link to a workflow, or with no file to the first screen, so that it can also open in a new tab. */
export function PageLink({ file, onClick, ...rest }: ComponentProps<'a'> & { file?: string }): ReactNode {
  function follow(event: MouseEvent<HTMLAnchorElement>): void {
    onClick?.(event);
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    void navigate(file);
  }
  return <a href={addressOf(file)} onClick={follow} {...rest} />;
}
