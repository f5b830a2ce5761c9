import type { ReactNode } from 'react';
import { parseIfJson } from '../../../engine/variables.ts';
import { revealHidden } from '../../../workflow/mcp/server-text.ts';
import { isRecord } from '../../../workflow/values.ts';
import styles from './Run.module.css';

/** Every argument of a call, in full, with its line breaks as they are and its hidden characters spelled out. */
export function CallInput({ input }: { input: string }): ReactNode {
  const parsed = parseIfJson(input);
  // Text that is not a JSON object is shown whole, so that nothing is kept from the user.
  const values = isRecord(parsed) ? parsed : { input };
  return (
    <dl className={styles.arguments}>
      {Object.entries(values).map(([name, value]) => (
        <div key={name}>
          <dt className="note">{revealHidden(name)}</dt>
          <dd>{revealHidden(typeof value === 'string' ? value : JSON.stringify(value, null, 2))}</dd>
        </div>
      ))}
    </dl>
  );
}
