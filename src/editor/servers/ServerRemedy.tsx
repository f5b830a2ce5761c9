import { LogIn, RefreshCw, ShieldCheck } from 'lucide-react';
import { type FormEvent, type ReactNode, useState } from 'react';
import type { ServerInfo } from '../../server/contract.ts';
import { Button } from '../ui/Button.tsx';
import { Callout, CodeBlock, Spinner } from '../ui/Feedback.tsx';
import { Checkbox, Field, Select, TextInput } from '../ui/Field.tsx';
import { toast, toastError } from '../ui/notices.ts';
import { isWebAddress } from './display.ts';
import styles from './servers.module.css';
import { changeServers, useServers } from './store.ts';
import { useRequest } from './use-request.ts';

interface Props {
  server: ServerInfo;
}

/** Shows why a server cannot be used, and how to fix that. Renders nothing if it is available. */
export function ServerRemedy({ server }: Props): ReactNode {
  switch (server.status) {
    case 'available':
      return null;
    case 'untrusted':
      return <Trust server={server} />;
    case 'needsSignIn':
      return <SignIn server={server} />;
    case 'unavailable':
      return server.inputs.length > 0 ? <Inputs key={server.name} server={server} /> : <Failure server={server} />;
    default:
      return (
        <p className={styles.row}>
          <Spinner label="Connecting" /> Waiting for {server.name}…
        </p>
      );
  }
}

function Trust({ server: { name, digest, command, details, transport, source } }: Props): ReactNode {
  const { send, failure } = useRequest();
  const isLocal = transport === 'stdio';
  return (
    <div className={styles.stack}>
      <p>
        This project’s <code>{source.path}</code> asks to {isLocal ? 'run this command as you' : 'contact this address'}
        . Agree only if you trust it.
      </p>
      <CodeBlock>{[command, ...details].join('\n')}</CodeBlock>
      {failure && <Callout tone="danger">{failure}</Callout>}
      <div className={styles.row}>
        <Button
          variant="primary"
          icon={ShieldCheck}
          onClick={() => send(() => changeServers((servers) => servers.trust({ name, digest })))}
        >
          {isLocal ? 'Trust and start' : 'Trust and connect'}
        </Button>
        <span className="note">If it changes, you are asked again.</span>
      </div>
    </div>
  );
}

function SignIn({ server: { name, reason } }: Props): ReactNode {
  const { send, failure } = useRequest();
  const [page, setPage] = useState<string>();

  async function signIn(): Promise<void> {
    const { url } = await changeServers((servers) => servers.signIn({ name }));
    if (!isWebAddress(url)) throw new Error(`The sign-in page of ${name} is not a web address, so it was not opened.`);
    setPage(url);
    window.open(url, '_blank', 'noopener,noreferrer');
  }

  return (
    <div className={styles.stack}>
      <p>{reason ?? 'This server needs you to sign in.'}</p>
      {failure && <Callout tone="danger">{failure}</Callout>}
      <div className={styles.row}>
        <Button variant="primary" icon={LogIn} onClick={() => send(signIn)}>
          Sign in
        </Button>
        {page && (
          <a href={page} target="_blank" rel="noreferrer">
            No new tab? Open the sign-in page
          </a>
        )}
      </div>
    </div>
  );
}

/** The prefix keeps an input whose id is `remember` apart from the checkbox of that name. */
const fieldNameOf = (inputId: string): string => `input:${inputId}`;

function Inputs({ server: { name, inputs } }: Props): ReactNode {
  const { send, failure } = useRequest();

  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const values = Object.fromEntries(inputs.map(({ id }) => [id, String(form.get(fieldNameOf(id)))]));
    send(() => changeServers((servers) => servers.inputs({ name, values, remember: form.has('remember') })));
  }

  return (
    <form className={styles.stack} onSubmit={submit}>
      <p>Its config asks you for {inputs.length === 1 ? 'a value' : 'these values'}.</p>
      {inputs.map(({ id, description, password, options, default: preset }) => (
        <Field key={id} label={description || id}>
          {options ? (
            <Select name={fieldNameOf(id)} defaultValue={preset}>
              {options.map((option) => (
                <option key={option}>{option}</option>
              ))}
            </Select>
          ) : (
            <TextInput name={fieldNameOf(id)} type={password ? 'password' : 'text'} defaultValue={preset} />
          )}
        </Field>
      ))}
      <Checkbox
        name="remember"
        label="Remember on this computer"
        hint="Kept outside the project, so that hooks and the command line work with the editor closed."
      />
      {failure && <Callout tone="danger">{failure}</Callout>}
      <div>
        <Button type="submit" variant="primary">
          Connect
        </Button>
      </div>
    </form>
  );
}

function Failure({ server: { name, reason, stderr } }: Props): ReactNode {
  const { send, failure } = useRequest();
  return (
    <div className={styles.stack}>
      <Callout tone="warning">{failure ?? reason}</Callout>
      {stderr && (
        <>
          <p className="note">The end of its stderr</p>
          <CodeBlock>{stderr}</CodeBlock>
        </>
      )}
      <div>
        <Button
          icon={RefreshCw}
          onClick={() => send(() => changeServers((servers) => servers.refresh({ names: [name] })))}
        >
          Try again
        </Button>
      </div>
    </div>
  );
}

/** Only a running local server can be restarted. That is how it picks up changes to its code. */
export const canRestart = (server: ServerInfo | undefined): boolean =>
  server?.transport === 'stdio' && server.status === 'available';

export function restartServers(names: string[]): void {
  changeServers((servers) => Promise.all(names.map((name) => servers.restart({ name })))).then(
    reportRestarts,
    toastError,
  );
}

function reportRestarts(servers: ServerInfo[]): void {
  const started = servers.filter(({ status }) => status === 'available');
  if (started.length > 0) toast(`Restarted ${started.map(({ name }) => name).join(', ')}`);
  const failures = servers
    .filter(({ status }) => status !== 'available')
    .map(({ name, reason = 'It has not answered yet.' }) => `${name} did not restart. ${reason}`);
  if (failures.length > 0) toast(failures.join('\n'), { tone: 'danger' });
}

function reportRefresh(restartableNames: string[]): void {
  if (restartableNames.length === 0) {
    toast('Refreshed');
    return;
  }
  const action = { label: 'Restart', run: () => restartServers(restartableNames) };
  toast('Refreshed. A local server whose code has changed needs a restart.', { action });
}

/** Reloads the config, and the tools of the named server or of all servers. */
export function RefreshButton({ name }: { name?: string }): ReactNode {
  function refresh(): void {
    const all = [...(useServers.getState().servers?.values() ?? [])];
    const refreshed = name ? all.filter((server) => server.name === name) : all;
    // A refresh does not restart a running local server, so the toast afterwards offers that.
    const restartableNames = refreshed.filter(canRestart).map((server) => server.name);
    const names = name ? [name] : undefined;
    changeServers((servers) => servers.refresh({ names })).then(() => reportRefresh(restartableNames), toastError);
  }
  return (
    <Button variant="ghost" size="small" icon={RefreshCw} onClick={refresh}>
      Refresh
    </Button>
  );
}
