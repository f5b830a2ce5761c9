import type { ReactNode } from 'react';
import type { ServerInfo } from '../../server/contract.ts';
import { Badge } from '../ui/Feedback.tsx';
import { serverHealth } from './health.ts';

export function ServerBadge({ server }: { server: ServerInfo | undefined }): ReactNode {
  const { label, tone } = serverHealth(server);
  return <Badge tone={tone}>{label}</Badge>;
}
