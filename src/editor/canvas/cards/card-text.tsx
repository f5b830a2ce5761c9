import { type CSSProperties, Fragment, type ReactNode } from 'react';
import { findVariables, indexOfVariable } from '../../../workflow/variables.ts';
import { variableCaption } from '../../scene/card-title.ts';
import styles from './Card.module.css';

/** Latin, Greek and Cyrillic words, with the mark that follows them. Other scripts can break almost anywhere. */
const WORD = /[a-z\d\u00c0-\u052f]+\S?/gi;

/** Matches the empty place after each `_` or `/`. */
const AFTER_SEPARATOR = /(?<=[_/])/;

/** The title may wrap between words, also those of `a_name`. The styles shrink it until its longest word fits. */
export function CardTitle({ text }: { text: string }): ReactNode {
  // The styles divide by both lengths, so each is at least 1.
  const longestWord = (text.match(WORD) ?? []).reduce((most, { length }) => Math.max(most, length), 1);
  const lengths = { '--longest-word': longestWord, '--letters': text.length || 1 } as CSSProperties;
  return (
    <span className={styles.title} style={lengths}>
      {text.split(AFTER_SEPARATOR).map((part, index) => (
        <Fragment key={index}>
          {index > 0 && <wbr />}
          {part}
        </Fragment>
      ))}
    </span>
  );
}

/** Text in which each variable is a chip. */
export function TextWithChips({ text }: { text: string }): ReactNode {
  const parts: ReactNode[] = [];
  let position = 0;
  for (const variable of findVariables(text)) {
    // Text such as `${{github.sha}}` belongs to another tool, so it stays plain text.
    const isForeign = variable.afterDollar && variable.scope === 'free';
    if (isForeign) continue;
    const start = indexOfVariable(text, variable, position);
    parts.push(
      text.slice(position, start),
      <span key={start} className={styles.chip} title={variable.raw}>
        {variableCaption(variable)}
      </span>,
    );
    position = start + variable.raw.length;
  }
  return [...parts, text.slice(position)];
}
