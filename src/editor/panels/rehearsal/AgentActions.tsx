// What an agent may do during a step besides finishing it. Each is offered only if the workflow would react to it.
import { type FormEvent, type ReactNode, useState } from 'react';
import type { ToolCall } from '../../../engine/events.ts';
import { isGuarded } from '../../../engine/guard.ts';
import type { RunPlan } from '../../../engine/plan.ts';
import { parseIfJson } from '../../../engine/variables.ts';
import type { Move } from '../../../rehearsal/rehearse.ts';
import { isToolEvent } from '../../../workflow/hooks.ts';
import { Button } from '../../ui/Button.tsx';
import { Disclosure, Field, TextArea, TextInput } from '../../ui/Field.tsx';
import { submitOnEnter } from '../../ui/submit-on-enter.ts';
import styles from './Rehearsal.module.css';

interface AgentActionsProps {
  plan: RunPlan;
  stepId: string;
  onMove(move: Move): void;
}

/** What else the agent may do during a step. Each action is offered only if a hook or the guard could react to it. */
export function AgentActions({ plan, stepId, onMove }: AgentActionsProps): ReactNode {
  const toolHooks = plan.hooks.filter(({ when }) => isToolEvent(when.event));
  const patterns = [...new Set(toolHooks.flatMap(({ when }) => when.tool || []))];
  return (
    <>
      {patterns.length > 0 && (
        <Disclosure title="If the agent calls a tool">
          <ToolCallForm patterns={patterns} onCall={(call) => onMove({ id: stepId, call })} />
        </Disclosure>
      )}
      {isGuarded(plan) && (
        <Disclosure title="If the agent stops early">
          <div>
            <Button onClick={() => onMove({ id: stepId, stop: true })}>Try to stop here</Button>
          </div>
        </Disclosure>
      )}
    </>
  );
}

/** Lets the user make up a tool call by the agent. `patterns` are the tools that the workflow's hooks watch. */
function ToolCallForm({ patterns, onCall }: { patterns: string[]; onCall(call: ToolCall): void }): ReactNode {
  // A pattern may stand for many tools. Only one that is a plain name can serve as the field's first value.
  const plainToolName = patterns.find((pattern) => /^[\w-]+$/.test(pattern));
  const [tool, setTool] = useState(plainToolName ?? '');
  const [input, setInput] = useState('');
  const [output, setOutput] = useState('');

  function submit(event: FormEvent): void {
    event.preventDefault();
    const call: ToolCall = { tool: tool.trim() };
    if (input) call.input = parseIfJson(input);
    if (output) call.output = parseIfJson(output);
    onCall(call);
  }

  return (
    <form className={styles.form} onSubmit={submit} onKeyDown={submitOnEnter}>
      <Field label="Tool" hint={`Hooks watch ${patterns.join(', ')}.`}>
        <TextInput mono value={tool} onChange={({ target }) => setTool(target.value)} />
      </Field>
      <Field label="Its input, as JSON">
        <TextArea
          rows={1}
          mono
          placeholder='{"command": "git commit"}'
          value={input}
          onChange={({ target }) => setInput(target.value)}
        />
      </Field>
      <Field label="Its output">
        <TextArea rows={1} mono value={output} onChange={({ target }) => setOutput(target.value)} />
      </Field>
      <div>
        <Button type="submit" disabled={!tool.trim()}>
          Rehearse the call
        </Button>
      </div>
    </form>
  );
}
