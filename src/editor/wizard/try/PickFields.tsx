import { Check, Save } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { parseToolResult, type ToolReply, toolValueOf } from '../../../engine/results.ts';
import { messageOf } from '../../../workflow/errors.ts';
import type { Output } from '../../../workflow/results.ts';
import { localApp } from '../../backend/backend.ts';
import { useRequest } from '../../servers/use-request.ts';
import { Button } from '../../ui/Button.tsx';
import { Callout } from '../../ui/Feedback.tsx';
import type { FieldsAndSample } from './picks.ts';
import styles from './try.module.css';
import { ValueTree } from './ValueTree.tsx';

/** A sample is stored in the workflow's file, which people read in diffs. */
const MAX_SAMPLE_CHARACTERS = 50_000;

export interface StepResultFields {
  outputs?: Output[];
  onChange(change: FieldsAndSample): void;
}

/** Says why the reply does not fit the step's fields. Returns undefined if it does. */
function mismatchOf(outputs: Output[], reply: ToolReply): string | undefined {
  try {
    parseToolResult(outputs, reply);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

interface PickFieldsProps {
  structuredContent: ToolReply['data'];
  text: ToolReply['result'];
  resultFields: StepResultFields;
}

/** Lets the user take a step's fields, and its sample, from a real result. */
export function PickFields({ structuredContent, text, resultFields }: PickFieldsProps): ReactNode {
  const { outputs = [], onChange } = resultFields;
  const reply = useMemo(() => ({ data: structuredContent, result: text }), [structuredContent, text]);
  const value = useMemo(() => toolValueOf(reply), [reply]);
  const isObjectOrList = typeof value === 'object' && value !== null;
  const mismatch = mismatchOf(outputs, reply);
  return (
    <section className="stack" aria-label="Fields">
      {mismatch && <Callout tone="warning">This result does not fit the step’s fields: {mismatch}</Callout>}
      {isObjectOrList ? (
        <div className={styles.part}>
          <p className={styles.caption}>Click a value to use it as a field in later steps and rules.</p>
          <ValueTree
            value={value}
            outputs={outputs}
            onChange={(next) => onChange({ outputs: next.length > 0 ? next : undefined })}
          />
        </div>
      ) : (
        <p className="note">This result is not JSON, so it has no fields to pick. Later steps can use it whole.</p>
      )}
      <SaveSample value={value} onSave={(sample) => onChange({ sample })} />
    </section>
  );
}

function SaveSample({ value, onSave }: { value: unknown; onSave(sample: unknown): void }): ReactNode {
  const { send, isBusy, failure } = useRequest();
  const [isSaved, setSaved] = useState(false);

  async function save(): Promise<void> {
    if (JSON.stringify(value).length > MAX_SAMPLE_CHARACTERS) {
      const limit = MAX_SAMPLE_CHARACTERS.toLocaleString('en');
      throw new Error(`A sample can have at most ${limit} characters. Try a call that returns less.`);
    }
    const masked = await localApp().maskSample({ sample: value });
    onSave(masked.sample);
    setSaved(true);
  }

  return (
    <>
      <div className={styles.sample}>
        <Button size="small" icon={isSaved ? Check : Save} disabled={isBusy} onClick={() => send(save)}>
          {isSaved ? 'Kept as the sample' : 'Keep as the sample'}
        </Button>
        <p className="note">For rehearsals. It goes into the workflow’s file, with secrets masked.</p>
      </div>
      {failure && <Callout tone="danger">{failure}</Callout>}
    </>
  );
}
