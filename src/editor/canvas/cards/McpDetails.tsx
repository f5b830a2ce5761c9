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

type McpData = NodeOf<'mcp'>['data'];

function describeCall({ serverId, mode, toolName }: McpData): string {
  if (mode === 'fullNaturalLanguage') return `${serverId} › any tool`;
  return `${serverId} › ${toolName || 'no tool'}`;
}

function describeMode(data: McpData): string {
  const intent = excerpt(intentOf(data) ?? '', 50);
  return intent ? `${MODE_TITLES[data.mode]}: ${intent}` : MODE_TITLES[data.mode];
}

function countToolsOrParameters({ mode, fullNaturalLanguageConfig, parameters }: McpData): string {
  if (mode === 'fullNaturalLanguage') return counted(fullNaturalLanguageConfig?.availableTools.length ?? 0, 'tool');
  return counted(parameters?.length ?? 0, 'param');
}

export function McpDetails({ node: { data } }: { node: NodeOf<'mcp'> }): ReactNode {
  const { label, tone } = useServers((state) => healthOf(state, data));
  const call = data.serverId ? describeCall(data) : undefined;
  const isDirect = data.direct && data.mode === 'detailed';
  return (
    <div className={styles.details}>
      <code title={call}>{call ?? 'Double-click to set up'}</code>
      <span className={styles.mode} title={describeMode(data)}>
        {isDirect ? 'Direct' : MODE_BADGES[data.mode]}
      </span>
      <span className={styles.count}>{countToolsOrParameters(data)}</span>
      <span className={styles.status} data-tone={tone} title={label}>
        {label}
      </span>
    </div>
  );
}
