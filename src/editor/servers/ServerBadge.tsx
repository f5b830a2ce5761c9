import type { ReactNode } from 'react';
import type { ServerInfo } from '../../server/mcp-types.ts';
import { Badge } from '../ui/Feedback.tsx';
import { NOT_CONFIGURED, SERVER_HEALTH } from './health.ts';

export function ServerBadge({ server }: { server: ServerInfo | undefined }): ReactNode {
  const { label, tone } = server ? SERVER_HEALTH[server.status] : NOT_CONFIGURED;
  return <Badge tone={tone}>{label}</Badge>;
}
