import { useEffect, useState } from 'react';
import type { Library } from '../../server/mcp-types.ts';
import { api } from '../api/client.ts';

/** The project's and the user's skills and agents. Without the server there are none to offer, and names can be typed. */
export function useLibrary(): Library {
  const [library, setLibrary] = useState<Library>({ skills: [], agents: [] });
  useEffect(() => {
    api.get<Library>('library').then(setLibrary, () => undefined);
  }, []);
  return library;
}
