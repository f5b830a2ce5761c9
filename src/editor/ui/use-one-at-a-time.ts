import { useRef } from 'react';

/** Ignores calls while one is running, so that a second press on a slow button does not make two files. */
export function useOneAtATime<Args extends unknown[]>(
  run: (...args: Args) => unknown,
): (...args: Args) => Promise<void> {
  const running = useRef(false);
  return async (...args) => {
    if (running.current) return;
    running.current = true;
    try {
      await run(...args);
    } finally {
      running.current = false;
    }
  };
}
