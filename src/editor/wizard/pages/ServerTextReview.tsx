import { type ReactNode, useId, useMemo, useState } from 'react';
import type { McpAction } from '../../../workflow/mcp/action.ts';
import { type FlaggedText, flaggedTexts, revealHidden, withoutHidden } from '../../../workflow/mcp/server-text.ts';
import { patched } from '../../../workflow/values.ts';
import { CodeBlock } from '../../ui/Feedback.tsx';
import { TextArea } from '../../ui/Field.tsx';
import { counted } from '../../ui/format.ts';
import styles from './pages.module.css';

interface ReviewProps {
  action: McpAction;
  onChange(action: McpAction): void;
}

/** Server text that gives orders or hides characters. It stays out of the export unless it is accepted or rewritten. */
export function ServerTextReview({ action, onChange }: ReviewProps): ReactNode {
  const flagged = useMemo(() => flaggedTexts(action), [action]);
  if (flagged.length === 0) return null;
  const reviews = action.reviewedDescriptions ?? [];

  /** Stores the text that is exported in place of `original`. Without one, the description is left out. */
  function review(original: string, text: string | undefined): void {
    const next = reviews.filter((other) => other.original !== original);
    if (text !== undefined) next.push({ original, text });
    onChange(patched(action, { reviewedDescriptions: next.length > 0 ? next : undefined }));
  }

  return (
    <div className="stack">
      <div>
        <h3>{counted(flagged.length, 'flagged description')}</h3>
        <p className="note">The server wrote this, and an agent may obey it. You decide what is exported.</p>
      </div>
      {flagged.map((one) => (
        <TextReview
          key={one.text}
          flagged={one}
          exported={reviews.find(({ original }) => original === one.text)?.text}
          onReview={(text) => review(one.text, text)}
        />
      ))}
    </div>
  );
}

const VERDICTS = ['Leave out', 'Accept', 'Rewrite'] as const;
type TextVerdict = (typeof VERDICTS)[number];

interface TextReviewProps {
  flagged: FlaggedText;
  /** The text that is exported in its place. Undefined if it is left out. */
  exported: string | undefined;
  onReview(text: string | undefined): void;
}

function TextReview({ flagged: { toolName, text, reason }, exported, onReview }: TextReviewProps): ReactNode {
  const id = useId();
  const wasRewritten = exported !== undefined && exported !== text;
  const [isRewriting, setRewriting] = useState(wasRewritten);
  const isChosen: Record<TextVerdict, boolean> = {
    'Leave out': !isRewriting && exported === undefined,
    Accept: !isRewriting && exported !== undefined,
    Rewrite: isRewriting,
  };

  function choose(verdict: TextVerdict): void {
    // A rewrite starts from the server's text, without its hidden characters.
    const textToExport = { 'Leave out': undefined, Accept: text, Rewrite: withoutHidden(text) };
    setRewriting(verdict === 'Rewrite');
    onReview(textToExport[verdict]);
  }

  return (
    <div className={`stack ${styles.flagged}`}>
      <p id={id}>
        <code>{toolName}</code>: {reason}
      </p>
      <CodeBlock>{revealHidden(text)}</CodeBlock>
      <div className={styles.verdicts} role="radiogroup" aria-labelledby={id}>
        {VERDICTS.map((verdict) => (
          <label key={verdict}>
            <input type="radio" name={id} checked={isChosen[verdict]} onChange={() => choose(verdict)} />
            {verdict}
          </label>
        ))}
      </div>
      {isRewriting && (
        <TextArea
          aria-label={`Your wording for ${toolName}`}
          value={exported ?? ''}
          onChange={({ target }) => onReview(target.value)}
        />
      )}
    </div>
  );
}
