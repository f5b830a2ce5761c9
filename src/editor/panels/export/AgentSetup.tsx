import { Check } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { Reply } from '../../../server/contract.ts';
import { localApp } from '../../backend/backend.ts';
import { nowAndOnFocus } from '../../backend/timing.ts';
import { Button } from '../../ui/Button.tsx';
import { Callout } from '../../ui/Feedback.tsx';
import { toastError } from '../../ui/notices.ts';
import styles from './AgentSetup.module.css';

/** Offers to add the hooks without which other agents do not enforce a tracked Agent Skill. */
export function AgentSetup(): ReactNode {
  const [agents, setAgents] = useState<Reply<'GET setup'>>([]);
  const [added, setAdded] = useState<Reply<'POST setup'>>();
  useEffect(() => {
    // The editor already reports a server that is down.
    const load = (): unknown =>
      localApp()
        .setup.list()
        .then(setAgents, () => undefined);
    return nowAndOnFocus(load);
  }, []);

  async function setUp(id: string): Promise<void> {
    setAdded(await localApp().setup.add({ id }));
    setAgents(await localApp().setup.list());
  }

  if (agents.length === 0) return null;
  return (
    <section className={styles.setup} aria-label="Hooks for other agents">
      <p>An agent enforces this workflow only with Runsheet’s hooks.</p>
      <div className={styles.agents}>
        {agents.map(({ id, title, path, hasHooks, toApprove }) =>
          hasHooks ? (
            <span key={id} className={styles.added} title={`${path} has the hooks. ${toApprove}`}>
              <Check size={14} aria-hidden /> Added for {title}
            </span>
          ) : (
            <Button
              key={id}
              size="small"
              title={`Add the hooks to ${path}`}
              onClick={() => setUp(id).catch(toastError)}
            >
              Set up {title}
            </Button>
          ),
        )}
      </div>
      {added && (
        <Callout>
          Added to <code>{added.path}</code>. {added.toApprove}
        </Callout>
      )}
    </section>
  );
}
