import { useEffect, useState } from 'react';
import type { Reply } from '../../server/contract.ts';
import { backend } from '../backend/backend.ts';

/** The project's and the user's skills and agents. Without the server there are none to offer, and names can be typed. */
export function useLibrary(): Reply<'GET library'> {
  const [library, setLibrary] = useState<Reply<'GET library'>>({ skills: [], agents: [] });
  useEffect(() => {
    backend.local?.library().then(setLibrary, () => undefined);
  }, []);
  return library;
}
