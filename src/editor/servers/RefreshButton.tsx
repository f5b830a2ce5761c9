import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../ui/Button.tsx';
import { toast, toastError } from '../ui/notices.ts';
import { changeServers } from './store.ts';

/** Reads the config again, and asks the named server, or all of them, for tools anew. */
export function RefreshButton({ name }: { name?: string }): ReactNode {
  function refresh(): void {
    changeServers((servers) => servers.refresh({ names: name ? [name] : undefined })).then(
      () => toast('Refreshed'),
      toastError,
    );
  }
  return (
    <Button variant="ghost" size="small" icon={RefreshCw} onClick={refresh}>
      Refresh
    </Button>
  );
}
