import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { choiceFor, isDropped, type ReviewedPluginHook } from '../../../policy/review.ts';
import { pluginHookKey } from '../../../workflow/plugin-hook.ts';
import { Badge } from '../../ui/Feedback.tsx';
import { Checkbox, Disclosure, Field, TextInput } from '../../ui/Field.tsx';
import { toggled, useChoices } from './choices.ts';
import { Facts } from './Facts.tsx';
import styles from './Policy.module.css';

export function PluginHookCard({ hook }: { hook: ReviewedPluginHook }): ReactNode {
  const { required, status, server, tools, outputs } = hook;
  const key = pluginHookKey(hook);
  const isSkipped = useChoices(({ skip }) => skip.includes(key));
  const isInWorkflow = status === 'present' || status === 'restore';
  const isFixed = required || isInWorkflow;

  /** Ticking a hook that has no phase picks it, so that the review asks for one. */
  function take(isTaken: boolean): void {
    useChoices.setState(({ skip, add }) => ({
      skip: toggled(skip, key, !isTaken),
      add: status === 'leftOut' ? toggled(add, key, isTaken) : add,
    }));
  }

  return (
    <li className={styles.hook} data-dropped={isDropped(hook) || undefined}>
      <div className={styles.head}>
        <Checkbox
          label={hook.hook}
          checked={isFixed || !(isSkipped || status === 'leftOut')}
          disabled={isFixed}
          onChange={({ target }) => take(target.checked)}
        />
        {status === 'present' && <Badge tone="success">In the workflow</Badge>}
        {status === 'restore' && <Badge tone="warning">Switched off</Badge>}
        {status === 'leftOut' && <Badge tone="warning">No such phase</Badge>}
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
            ...((isInWorkflow || hook.inputs.length === 0) && { Inputs: hook.inputs.join(', ') }),
            Outputs: outputs.join(', '),
          }}
        />
        {!isInWorkflow && <Parameters name={key} given={hook.inputs} />}
      </Disclosure>
    </li>
  );
}

/** An input is a line: `name`, or `name: value`. */
function Parameters({ name: key, given }: { name: string; given: string[] }): ReactNode {
  const lines = useChoices(({ inputs }) => choiceFor(inputs, key)) ?? given;
  return lines.map((line, index) => {
    const [, name = line, value = ''] = /^(.+?): (.*)$/s.exec(line) ?? [];
    const change = (typed: string): void =>
      useChoices.setState(({ inputs }) => ({
        inputs: { ...inputs, [key]: lines.with(index, typed ? `${name}: ${typed}` : name) },
      }));
    return (
      <Field key={name} label={name}>
        <TextInput
          mono
          value={value}
          placeholder="The agent works it out"
          onChange={({ target }) => change(target.value)}
        />
      </Field>
    );
  });
}
