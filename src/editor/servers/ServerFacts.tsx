import type { ReactNode } from 'react';
import type { ServerInfo } from '../../server/contract.ts';
import { Badge, Callout } from '../ui/Feedback.tsx';
import { toastError } from '../ui/notices.ts';
import { sourceText } from './display.ts';
import { serverHealth } from './health.ts';
import styles from './servers.module.css';
import { changeServers, useServers, useToolList } from './store.ts';

/** Where a server is defined, which definitions it overrides, and how it is reached. */
export function ServerFacts({ server }: { server: ServerInfo }): ReactNode {
  const skippedToolNotes = useToolList(server.name)?.skipped ?? [];
  const { holds: credentials, inClaudeCode: claudeCodeNotes } = server;
  // For an untrusted server, `ServerRemedy` shows the command with its request for trust.
  const showsCommand = server.status !== 'untrusted' && Boolean(server.command);
  return (
    <>
      <dl className={styles.facts}>
        <dt>From</dt>
        <dd>{sourceText(server.source)}</dd>
        {server.shadowed.length > 0 && <dt>Overrides</dt>}
        {server.shadowed.map(sourceText).map((text) => (
          <dd key={text}>{text}</dd>
        ))}
        {showsCommand && (
          <>
            <dt>{server.transport === 'stdio' ? 'Command' : server.transport.toUpperCase()}</dt>
            <dd>
              <code>{server.command}</code>
            </dd>
          </>
        )}
        {credentials && <StoredCredentials name={server.name} kind={credentials} />}
      </dl>
      {claudeCodeNotes.length > 0 && <Callout tone="warning">{claudeCodeNotes.join(' ')}</Callout>}
      {skippedToolNotes.length > 0 && <Callout tone="warning">{skippedToolNotes.join(' ')}</Callout>}
    </>
  );
}

const CREDENTIAL_LABELS = {
  signIn: { heading: 'Account', state: 'Signed in', forgetLabel: 'Sign out' },
  inputs: { heading: 'Inputs', state: 'Given', forgetLabel: 'Forget them' },
};

function StoredCredentials({ name, kind }: { name: string; kind: keyof typeof CREDENTIAL_LABELS }): ReactNode {
  const { heading, state, forgetLabel } = CREDENTIAL_LABELS[kind];
  return (
    <>
      <dt>{heading}</dt>
      <dd>
        {state} ·{' '}
        <button
          type="button"
          className={styles.link}
          onClick={() => changeServers((servers) => servers.forget({ name })).catch(toastError)}
        >
          {forgetLabel}
        </button>
      </dd>
    </>
  );
}

/** Config files that could not be read, or the failure to read the list at all. */
export function ConfigProblems(): ReactNode {
  const problems = useServers((state) => state.problems);
  const failure = useServers((state) => state.failure);
  return (
    <>
      {failure && <Callout tone="danger">{failure}</Callout>}
      {problems.map(({ source, message }) => (
        <Callout key={source.path + message} tone="warning">
          {message.includes(source.path) ? message : `${source.path}: ${message}`}
        </Callout>
      ))}
    </>
  );
}

export function ServerBadge({ server }: { server: ServerInfo | undefined }): ReactNode {
  const { label, tone } = serverHealth(server);
  return <Badge tone={tone}>{label}</Badge>;
}
