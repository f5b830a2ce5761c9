import { type ReactNode, useState } from 'react';
import { intentOf, type McpAction } from '../../../workflow/mcp/action.ts';
import { trimmedLength } from '../../../workflow/mcp/check.ts';
import type { VariableOption } from '../../store/variables.ts';
import { VariableInput } from '../../text/VariableInput.tsx';
import { Callout } from '../../ui/Feedback.tsx';
import { Field } from '../../ui/Field.tsx';
import { intentError, minimumLength } from '../progress.ts';
import { unknownVariable, useSettledValue } from '../typing.ts';
import styles from './pages.module.css';

interface IntentFieldProps {
  action: McpAction;
  variables(): VariableOption[];
  onChange(action: McpAction): void;
}

function withIntent(action: McpAction, text: string): McpAction {
  const timestamp = new Date().toISOString();
  if (action.mode === 'naturalLanguageParam') {
    return {
      ...action,
      naturalLanguageParamConfig: { ...action.naturalLanguageParamConfig, description: text, timestamp },
    };
  }
  const config = { availableTools: [], ...action.fullNaturalLanguageConfig, taskDescription: text, timestamp };
  return { ...action, fullNaturalLanguageConfig: config };
}

/** The author's own words, in either natural-language mode. */
export function IntentField({ action, variables, onChange }: IntentFieldProps): ReactNode {
  const text = intentOf(action) ?? '';
  const textAtLastPause = useSettledValue(text);
  // A field that starts empty shows no error until the user has typed something and paused.
  const [isTouched, setTouched] = useState(text !== '');
  if (!isTouched && textAtLastPause !== '') setTouched(true);
  const minimum = minimumLength(action);
  const length = trimmedLength(text);
  const isTask = action.mode === 'fullNaturalLanguage';
  const advice = unknownVariable(textAtLastPause, variables);
  // An error appears only when typing pauses, but goes as soon as the text is valid.
  const isInvalid = intentError(text, minimum) !== undefined;
  const error = isTouched && isInvalid ? intentError(textAtLastPause, minimum) : undefined;
  return (
    <div className="stack">
      <Field
        label={isTask ? 'Describe the task' : 'Describe the arguments'}
        error={error}
        hint={
          <span className={styles.count}>
            <span>
              Type <code>{'{{'}</code> for an input or an earlier step’s result.
            </span>
            <span>{length < minimum ? `${length} of at least ${minimum}` : length} characters</span>
          </span>
        }
      >
        <VariableInput
          aria-required
          className={styles.intent}
          placeholder={
            isTask
              ? `What should the agent achieve with ${action.serverId}, and what should it bring back?`
              : `What should the agent pass to ${action.toolName}, and where does it find the values?`
          }
          value={text}
          variables={variables}
          onChange={(next) => onChange(withIntent(action, next))}
        />
      </Field>
      {advice && <Callout tone="warning">{advice}</Callout>}
    </div>
  );
}
