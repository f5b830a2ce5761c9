import type { ReactNode } from 'react';
import { intentOf, type McpMode, MODE_TITLES } from '../../../workflow/mcp/action.ts';
import type { NodeOf } from '../../../workflow/node.ts';
import { excerpt } from '../../../workflow/values.ts';
import { healthOf } from '../../servers/health.ts';
import { useServers } from '../../servers/store.ts';
import { counted } from '../../ui/format.ts';
import styles from './McpDetails.module.css';

const MODE_BADGES: Record<McpMode, string> = {
  detailed: 'Detailed',
  naturalLanguageParam: 'NL params',
  fullNaturalLanguage: 'Full NL',
};

export function McpDetails({ node: { data } }: { node: NodeOf<'mcp'> }): ReactNode {
  const { label, tone } = useServers((state) => healthOf(state, data));
  const isFull = data.mode === 'fullNaturalLanguage';
  const call = data.serverId && `${data.serverId} › ${isFull ? 'any tool' : data.toolName || 'no tool'}`;
  const text = excerpt(intentOf(data) ?? '', 50);
  return (
    <div className={styles.details}>
      <code title={call}>{call || 'Double-click to set up'}</code>
      <span className={styles.mode} title={MODE_TITLES[data.mode] + (text && `: ${text}`)}>
        {data.direct && data.mode === 'detailed' ? 'Direct' : MODE_BADGES[data.mode]}
      </span>
      <span className={styles.count}>
        {isFull
          ? counted(data.fullNaturalLanguageConfig?.availableTools.length ?? 0, 'tool')
          : counted(data.parameters?.length ?? 0, 'param')}
      </span>
      <span className={styles.status} data-tone={tone} title={label}>
        {label}
      </span>
    </div>
  );
}
