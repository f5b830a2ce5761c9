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
  const skipped = useToolList(server.name)?.skipped ?? [];
  return (
    <>
      <dl className={styles.facts}>
        <dt>From</dt>
        <dd>{sourceText(server.source)}</dd>
        {server.shadowed.length > 0 && <dt>Overrides</dt>}
        {server.shadowed.map(sourceText).map((text) => (
          <dd key={text}>{text}</dd>
        ))}
        {server.status !== 'untrusted' && server.command && (
          <>
            <dt>{server.transport === 'stdio' ? 'Command' : server.transport.toUpperCase()}</dt>
            <dd>
              <code>{server.command}</code>
            </dd>
          </>
        )}
        {server.holds && <StoredCredentials name={server.name} {...CREDENTIAL_LABELS[server.holds]} />}
      </dl>
      {server.inClaudeCode.length > 0 && <Callout tone="warning">{server.inClaudeCode.join(' ')}</Callout>}
      {skipped.length > 0 && <Callout tone="warning">{skipped.join(' ')}</Callout>}
    </>
  );
}

const CREDENTIAL_LABELS = {
  signIn: { term: 'Account', state: 'Signed in', verb: 'Sign out' },
  inputs: { term: 'Inputs', state: 'Given', verb: 'Forget them' },
};

function StoredCredentials({ name, term, state, verb }: Record<'name' | 'term' | 'state' | 'verb', string>): ReactNode {
  return (
    <>
      <dt>{term}</dt>
      <dd>
        {state} ·{' '}
        <button
          type="button"
          className={styles.link}
          onClick={() => changeServers((servers) => servers.forget({ name })).catch(toastError)}
        >
          {verb}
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
