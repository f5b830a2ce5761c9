import { type ReactNode, useId } from 'react';
import { EVENT_TITLES, HOOK_EVENTS, type HookEvent, isStepEvent, isToolEvent } from '../../../workflow/hooks.ts';
import { isGroup, isStep, titleOf, type WorkflowNode } from '../../../workflow/node.ts';
import { toolExpression } from '../../../workflow/tool-patterns.ts';
import { useDocument } from '../../store/document.ts';
import { Field, FieldRow, Select, TextInput } from '../../ui/Field.tsx';
import type { Trigger } from './triggers.ts';

const COMMON_PATTERNS = ['Edit|Write', 'Bash', 'Read', 'WebFetch|WebSearch', 'mcp__*'];

export const takesStepHooks = (node: WorkflowNode): boolean => isStep(node) || isGroup(node);

/** The trigger with only the fields that its event has. */
export function normalizeTrigger({ event, nodeId, tool }: Trigger): Trigger {
  if (isStepEvent(event)) return { event, nodeId };
  if (isToolEvent(event)) return { event, tool: tool?.trim() };
  return { event };
}

/** Says why a hook cannot be saved with this trigger. Returns undefined if it can. */
export function triggerObstacle({ event, nodeId, tool = '' }: Trigger, nodes: WorkflowNode[]): string | undefined {
  if (isStepEvent(event) && !nodes.some(({ id }) => id === nodeId)) return 'Choose a step.';
  if (!isToolEvent(event)) return undefined;
  const isValidPattern = toolExpression(tool) !== undefined;
  if (isValidPattern) return undefined;
  return tool.trim() ? 'The tool pattern is not valid.' : 'Name a tool.';
}

export function TriggerFields({ when, onChange }: { when: Trigger; onChange(when: Trigger): void }): ReactNode {
  const nodes = useDocument(({ workflow }) => workflow.nodes);
  // The node that the hook is on is always listed, even if it is of a kind that takes no hooks.
  const steps = nodes.filter((node) => takesStepHooks(node) || node.id === when.nodeId);
  const patternsId = useId();
  return (
    <FieldRow>
      <Field label="Trigger">
        <Select value={when.event} onChange={({ target }) => onChange({ ...when, event: target.value as HookEvent })}>
          {HOOK_EVENTS.map((event) => (
            <option key={event} value={event}>
              {EVENT_TITLES[event]}
            </option>
          ))}
        </Select>
      </Field>
      {isStepEvent(when.event) && (
        <Field label="Step or group">
          <Select value={when.nodeId ?? ''} onChange={({ target }) => onChange({ ...when, nodeId: target.value })}>
            {!steps.some(({ id }) => id === when.nodeId) && <option value={when.nodeId ?? ''}>Choose a step</option>}
            {steps.map((node) => (
              <option key={node.id} value={node.id}>
                {titleOf(node)}
                {isGroup(node) && ' (group)'}
              </option>
            ))}
          </Select>
        </Field>
      )}
      {isToolEvent(when.event) && (
        <Field label="Tool pattern" hint="Such as Edit|Write or mcp__github__*">
          <TextInput
            mono
            list={patternsId}
            value={when.tool ?? ''}
            onChange={({ target }) => onChange({ ...when, tool: target.value })}
          />
          <datalist id={patternsId}>
            {COMMON_PATTERNS.map((pattern) => (
              <option key={pattern} value={pattern} />
            ))}
          </datalist>
        </Field>
      )}
    </FieldRow>
  );
}
