import { type ReactNode, useEffect, useState } from 'react';
import { shellHooksOf } from '../../import/shell-hooks.ts';
import { backend, localApp } from '../backend/backend.ts';
import { grantCommands, useCommandTrust } from '../store/command-trust.ts';
import { type AutomaticCommands, trustOnPage, useTrustedOnPage } from '../store/page-trust.ts';
import { Button } from '../ui/Button.tsx';
import { Callout, CodeBlock } from '../ui/Feedback.tsx';
import { counted } from '../ui/format.ts';
import { toastError } from '../ui/notices.ts';
import styles from './Import.module.css';

/** Escapes invisible characters, except line breaks and tabs, so that a command cannot hide or reorder its text. */
const escapeHidden = (text: string): string =>
  text.replace(/[^\P{C}\n\t]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);

async function isTrustedInLocalApp({ slashCommandOptions, bangCommands = [] }: AutomaticCommands): Promise<boolean> {
  const { shell: hasUntrustedHooks } = await localApp().trust.check({ slashCommandOptions });
  const { trusted: isEachCommandTrusted } = await localApp().commands.check({ commands: bangCommands });
  return !hasUntrustedHooks && isEachCommandTrusted.every(Boolean);
}

/** Trusts both the shell hooks and the `!` commands. The static build remembers that only until the page closes. */
async function trust(automatic: AutomaticCommands): Promise<void> {
  if (!backend.local) return trustOnPage(automatic);
  await backend.local.trust.grant({ slashCommandOptions: automatic.slashCommandOptions, only: { shell: true } });
  await grantCommands({ commands: automatic.bangCommands ?? [] });
}

function useIsTrusted(automatic: AutomaticCommands): boolean {
  // It goes up whenever trust is granted, which makes the effect check again.
  const grantCount = useCommandTrust((state) => state.grants);
  const [isTrustedLocally, setTrustedLocally] = useState(false);
  // The object is new on every render. As text, it runs the effect again only when its content changes.
  const automaticJson = JSON.stringify(automatic);
  useEffect(() => {
    if (backend.local) isTrustedInLocalApp(JSON.parse(automaticJson)).then(setTrustedLocally, toastError);
  }, [automaticJson, grantCount]);
  return useTrustedOnPage(automatic) || isTrustedLocally;
}

/** Shows the shell hooks and `!` commands that an export would hold, and asks the user to trust them. */
export function TrustRequest(automatic: AutomaticCommands): ReactNode {
  const hooks = shellHooksOf(automatic);
  const commands = automatic.bangCommands ?? [];
  const isTrusted = useIsTrusted(automatic);
  const counts: string[] = [];
  if (commands.length > 0) counts.push(counted(commands.length, 'command'));
  if (hooks.length > 0) counts.push(counted(hooks.length, 'shell hook'));
  const what = commands.length > 0 ? 'commands' : 'hooks';
  return (
    <section className="stack">
      <h3>{counts.join(' and ')}</h3>
      {commands.length > 0 && <CodeBlock>{escapeHidden(commands.map(({ command }) => command).join('\n'))}</CodeBlock>}
      {hooks.map(({ event, matcher, type, command }, index) => (
        <div key={index} className={styles.hook}>
          <p>{escapeHidden([event, matcher, type].filter(Boolean).join(' · '))}</p>
          <CodeBlock>{escapeHidden(command)}</CodeBlock>
        </div>
      ))}
      {isTrusted ? (
        <Callout tone="success">You trust these {what}. If they change, you are asked again.</Callout>
      ) : (
        <Callout tone="warning">
          <div className={styles.consent}>
            Claude Code would run these on your machine without asking, so they need your trust.
            <Button size="small" onClick={() => trust(automatic).catch(toastError)}>
              Trust these {what}
            </Button>
          </div>
        </Callout>
      )}
    </section>
  );
}
