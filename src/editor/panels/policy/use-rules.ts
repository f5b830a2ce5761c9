import { useCallback, useEffect, useState } from 'react';
import type { Rules } from '../../../policy/rules.ts';
import { messageOf } from '../../../workflow/errors.ts';
import { backend } from '../../backend/backend.ts';

/** The project's plugins and policies. They are edited in another window, so they are read again on return. */
export function useRules(): { rules?: Rules; failure?: string; reload(): void } {
  const [state, setState] = useState<{ rules?: Rules; failure?: string }>({});
  const reload = useCallback(() => {
    backend.policyRules().then(
      (rules) => setState({ rules }),
      (error) => setState({ failure: messageOf(error) }),
    );
  }, []);
  useEffect(() => {
    reload();
    window.addEventListener('focus', reload);
    return () => window.removeEventListener('focus', reload);
  }, [reload]);
  return { ...state, reload };
}
