import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { changesWorkflow, type Review, unconfiguredServers } from '../../../policy/review.ts';
import { availableHooks, type Rules } from '../../../policy/rules.ts';
import { pluginHookKey } from '../../../workflow/plugin-hook.ts';
import { useServers } from '../../servers/store.ts';
import { showPanel } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { Callout } from '../../ui/Feedback.tsx';
import { Field, TextArea } from '../../ui/Field.tsx';
import { counted } from '../../ui/format.ts';
import { Menu, MenuItem } from '../../ui/Menu.tsx';
import { Panel } from '../../ui/Panel.tsx';
import { distinctFindings, toneOf } from '../../ui/severity.ts';
import { toggled, useChoices } from './choices.ts';
import { AnalysisFacts, PolicyList } from './Facts.tsx';
import { PhaseHooks } from './PhaseHooks.tsx';
import styles from './Policy.module.css';
import { ServerNotices } from './ServerNotices.tsx';
import { applyReview, useReview, useRules } from './use-review.ts';

/** The codes of the problems that the list of hooks already shows, at the phase or hook that they are about. */
const SHOWN_IN_PLACE = ['PHASE_MISSING', 'PHASE_STEP_INVALID', 'OPTIONAL_HOOK_LEFT_OUT', 'REQUIRED_HOOK_KEPT'];

export default function PolicyPanel(): ReactNode {
  const task = useChoices((choices) => choices.task);
  const { rules, failure: rulesFailure, reload } = useRules();
  const { review, failure: reviewFailure, canApply } = useReview(rules);
  const failure = reviewFailure ?? rulesFailure;
  const hasHooks = review !== undefined && review.hooks.length > 0;
  const hasTask = task.trim() !== '';
  return (
    <Panel
      title="Policy"
      onClose={() => showPanel(undefined)}
      footer={rules && hasHooks ? <ReviewFooter rules={rules} review={review} canApply={canApply} /> : undefined}
    >
      <Field label="Task" hint={!hasTask && 'Say what is to be done, and see which checks it calls for.'}>
        <TextArea
          autoFocus
          className={styles.task}
          value={task}
          placeholder="Add a product page with its database migration"
          onChange={({ target }) => useChoices.setState({ task: target.value })}
        />
      </Field>
      {failure && (
        <Callout tone="danger">
          <div className={styles.remedy}>
            <p>{failure}</p>
            <Button size="small" onClick={reload}>
              Read the files again
            </Button>
          </div>
        </Callout>
      )}
      {rules && review && (
        <>
          {hasTask && <AnalysisFacts analysis={review.analysis} />}
          {hasTask && !hasHooks && <Callout>No plugin or policy asks for a hook for this task.</Callout>}
          <Problems review={review} />
          <PhaseHooks review={review} />
          <ServerNotices rules={rules} review={review} />
          <AddPluginHook rules={rules} review={review} />
          {!hasHooks && <PolicyList rules={rules} />}
        </>
      )}
    </Panel>
  );
}

function Problems({ review }: { review: Review }): ReactNode {
  const problems = review.problems.filter(({ code }) => !SHOWN_IN_PLACE.includes(code));
  return distinctFindings(problems).map(({ message, severity }) => (
    <Callout key={message} tone={toneOf(severity)}>
      {message}
    </Callout>
  ));
}

function statusText(review: Review, canApply: boolean, missingServerCount: number): string {
  const openQuestion = review.questions.find(({ answered }) => !answered);
  if (openQuestion) return `First place the ${openQuestion.phase} phase.`;
  const sentences: string[] = [];
  if (!canApply) sentences.push('The workflow needs no change.');
  if (missingServerCount > 0) sentences.push(`${counted(missingServerCount, 'server')} to set up.`);
  return sentences.join(' ');
}

function ReviewFooter({ rules, review, canApply }: { rules: Rules; review: Review; canApply: boolean }): ReactNode {
  const servers = useServers((state) => state.servers);
  const missingServerCount = servers ? unconfiguredServers(review.hooks, [...servers.keys()]).size : 0;
  const hooksToApply = review.hooks.filter(changesWorkflow);
  const optionalKeys = hooksToApply.filter(({ required }) => !required).map(pluginHookKey);
  const skipOptional = (): void => useChoices.setState(({ skip }) => ({ skip: [...skip, ...optionalKeys] }));
  // Apply may have no hook to change, and only record which checks the policy requires.
  const appliesHooks = canApply && hooksToApply.length > 0;
  return (
    <>
      <p className={styles.state} role="status">
        {statusText(review, canApply, missingServerCount)}
      </p>
      {optionalKeys.length > 0 && <Button onClick={skipOptional}>Skip optional</Button>}
      <Button variant="primary" disabled={!canApply} onClick={() => applyReview(rules)}>
        {appliesHooks ? `Apply ${counted(hooksToApply.length, 'hook')}` : 'Apply'}
      </Button>
    </>
  );
}

function addPluginHook(key: string): void {
  useChoices.setState(({ add, skip }) => ({ add: toggled(add, key, true), skip: toggled(skip, key, false) }));
}

function AddPluginHook({ rules, review }: { rules: Rules; review: Review }): ReactNode {
  const listed = new Set(review.hooks.map(pluginHookKey));
  const others = [...availableHooks(rules.plugins).keys()].filter((key) => !listed.has(key));
  if (others.length === 0) return null;
  return (
    <div>
      <Menu
        align="start"
        trigger={
          <Button size="small" icon={Plus}>
            Add a plugin’s hook
          </Button>
        }
      >
        {others.map((key) => (
          <MenuItem key={key} onSelect={() => addPluginHook(key)}>
            {key.replace('/', ' / ')}
          </MenuItem>
        ))}
      </Menu>
    </div>
  );
}
