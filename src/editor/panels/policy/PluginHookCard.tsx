import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { choiceFor, isDropped, type ReviewedPluginHook } from '../../../policy/review.ts';
import { pluginHookKey } from '../../../workflow/plugin-hook.ts';
import { Badge } from '../../ui/Feedback.tsx';
import { Checkbox, Disclosure } from '../../ui/Field.tsx';
import { HookParameters } from '../hooks/HookParameters.tsx';
import { toggled, useChoices } from './choices.ts';
import { Facts } from './Facts.tsx';
import styles from './Policy.module.css';

const STATUSES_IN_WORKFLOW: ReviewedPluginHook['status'][] = ['present', 'restore', 'move', 'change'];

function StatusBadge({ status }: Pick<ReviewedPluginHook, 'status'>): ReactNode {
  if (status === 'present') return <Badge tone="success">In the workflow</Badge>;
  if (status === 'restore') return <Badge tone="warning">Switched off</Badge>;
  if (status === 'move') return <Badge tone="warning">Out of place</Badge>;
  if (status === 'change') return <Badge tone="warning">Changed</Badge>;
  if (status === 'leftOut') return <Badge tone="warning">No such phase</Badge>;
  return null;
}

export function PluginHookCard({ hook }: { hook: ReviewedPluginHook }): ReactNode {
  const { required, status, server, tools, outputs } = hook;
  const key = pluginHookKey(hook);
  const isSkipped = useChoices(({ skip }) => skip.includes(key));
  const inputs = useChoices((choices) => choiceFor(choices.inputs, key)) ?? hook.inputs;
  const isAlwaysIncluded = required || STATUSES_IN_WORKFLOW.includes(status);
  const isChosen = !isSkipped && status !== 'leftOut';

  /**
   * An optional hook is `leftOut` if the workflow has none of its phases. Checking such a hook also puts it in `add`,
   * which makes the review ask where it should go.
   */
  function setIncluded(isIncluded: boolean): void {
    useChoices.setState(({ skip, add }) => ({
      skip: toggled(skip, key, !isIncluded),
      add: status === 'leftOut' ? toggled(add, key, isIncluded) : add,
    }));
  }

  return (
    <li className={styles.hook} data-dropped={isDropped(hook) || undefined}>
      <div className={styles.head}>
        <Checkbox
          label={hook.hook}
          checked={isAlwaysIncluded || isChosen}
          disabled={isAlwaysIncluded}
          onChange={({ target }) => setIncluded(target.checked)}
        />
        <StatusBadge status={status} />
        <Badge tone={required ? 'accent' : 'neutral'}>
          {required && <Lock />}
          {required ? 'Required' : 'Optional'}
        </Badge>
      </div>
      <p className="note">{hook.reason}</p>
      <Disclosure title="Tools and parameters">
        <Facts
          facts={{
            Plugin: hook.plugin,
            Server: server,
            Tools: tools.join(', '),
            Outputs: outputs.join(', '),
          }}
        />
        <HookParameters
          lines={inputs}
          onChange={(lines) => useChoices.setState((choices) => ({ inputs: { ...choices.inputs, [key]: lines } }))}
        />
      </Disclosure>
    </li>
  );
}
