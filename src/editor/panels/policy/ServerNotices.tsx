import { type ReactNode, useState } from 'react';
import type { PluginManifest } from '../../../policy/manifest.ts';
import { choiceFor, isDropped, type Review } from '../../../policy/review.ts';
import type { Rules } from '../../../policy/rules.ts';
import { patched } from '../../../workflow/values.ts';
import { AddServerDialog } from '../../servers/AddServerDialog.tsx';
import { useServers } from '../../servers/store.ts';
import { showPanel } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { Callout } from '../../ui/Feedback.tsx';
import { Select } from '../../ui/Field.tsx';
import { useChoices } from './choices.ts';
import styles from './Policy.module.css';

/** One notice for each plugin that has hooks in the review, about the server that those hooks call. */
export function ServerNotices({ rules, review }: { rules: Rules; review: Review }): ReactNode {
  return rules.plugins.map((plugin) => {
    const hooks = review.hooks.filter((hook) => hook.plugin === plugin.name && !isDropped(hook));
    // Prefer the server of a hook that is yet to be added, because the user can still choose that server here.
    const newHook = hooks.find(({ status }) => status === 'add' || status === 'unplaced');
    const server = (newHook ?? hooks[0])?.server;
    return (
      server && <ServerNotice key={plugin.name} plugin={plugin} server={server} hasHooksToAdd={newHook !== undefined} />
    );
  });
}

interface ServerNoticeProps {
  plugin: PluginManifest;
  server: string;
  /** Some of the plugin's hooks are not in the workflow yet. */
  hasHooksToAdd: boolean;
}

/**
 * Warns that a plugin's server is not configured, and offers to add it or to use another. Once the user has chosen
 * another, the notice says how to make that choice permanent.
 */
function ServerNotice({ plugin, server, hasHooksToAdd }: ServerNoticeProps): ReactNode {
  const servers = useServers((state) => state.servers);
  const chosenServer = useChoices((choices) => choiceFor(choices.servers, plugin.name));
  const [isAddingServer, setAddingServer] = useState(false);
  const isMissing = servers !== undefined && !servers.has(server);
  const hasUnappliedChoice = chosenServer !== undefined && hasHooksToAdd;
  if (!isMissing && !hasUnappliedChoice) return null;
  const serverNames = [...(servers?.keys() ?? [])];
  const otherServerControl = hasHooksToAdd ? (
    <ServerSelect plugin={plugin} names={serverNames} chosen={chosenServer} />
  ) : (
    <Button size="small" onClick={() => showPanel('servers')}>
      Rebind in Servers
    </Button>
  );

  return (
    <Callout tone={isMissing ? 'warning' : 'neutral'}>
      <div className={styles.remedy}>
        {isMissing ? (
          <MissingServer plugin={plugin} server={server} onAdd={() => setAddingServer(true)} />
        ) : (
          <HowToKeepChoice plugin={plugin} server={server} />
        )}
        {serverNames.length > 0 && otherServerControl}
      </div>
      {isAddingServer && <AddServerDialog initialName={server} onClose={() => setAddingServer(false)} />}
    </Callout>
  );
}

interface MissingServerProps {
  plugin: PluginManifest;
  server: string;
  onAdd(): void;
}

function MissingServer({ plugin, server, onAdd }: MissingServerProps): ReactNode {
  return (
    <>
      <p>
        The server <strong>{server}</strong> is not configured, so the hooks of {plugin.name} cannot pass.{' '}
        {plugin.setup}
      </p>
      <Button size="small" onClick={onAdd}>
        Add {server}
      </Button>
    </>
  );
}

function HowToKeepChoice({ plugin, server }: { plugin: PluginManifest; server: string }): ReactNode {
  const manifestFile = plugin.file ?? `.runsheet/plugins/${plugin.name}.yml`;
  return (
    <p>
      These hooks of {plugin.name} call <strong>{server}</strong>. To make that the rule, set{' '}
      <code>mcp_config.server_name</code> in <code>{manifestFile}</code>.
    </p>
  );
}

interface ServerSelectProps {
  plugin: PluginManifest;
  names: string[];
  chosen?: string;
}

/** Chooses a server to call in place of the plugin's own. The first option clears that choice. */
function ServerSelect({ plugin, names, chosen }: ServerSelectProps): ReactNode {
  function choose(name: string): void {
    useChoices.setState((choices) => ({ servers: patched(choices.servers, { [plugin.name]: name || undefined }) }));
  }
  return (
    <Select
      aria-label={`Server for ${plugin.name}`}
      value={chosen ?? ''}
      onChange={({ target }) => choose(target.value)}
    >
      <option value="">{chosen ? plugin.server : 'Or use one of yours'}</option>
      {names.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </Select>
  );
}
