import { type ReactNode, useMemo } from 'react';
import { findSecrets } from '../../secrets/find.ts';
import { isMarkedNotSecret, secretsReportedBy } from '../../workflow/secrets.ts';
import { useDocument } from '../store/document.ts';
import { useProblems } from '../store/problems.ts';
import { FieldNote } from '../ui/Field.tsx';
import styles from './VariableInput.module.css';

interface SecretNoteProps {
  text: string | undefined;
  /** The name of what the text is the value of. A name such as `password` makes it a secret. */
  field?: string;
}

/** Whether the text holds a secret. A `fieldName` such as `password` can make an ordinary text count as one. */
export function useHoldsSecret(text: string, fieldName?: string): boolean {
  const notSecrets = useDocument(({ workflow }) => workflow.notSecrets);
  const problems = useProblems(({ all }) => all);
  return useMemo(() => {
    const known = secretsReportedBy(problems);
    const secrets = findSecrets(text, { known, field: fieldName });
    return secrets.some(({ value }) => !isMarkedNotSecret({ notSecrets }, value));
  }, [text, fieldName, problems, notSecrets]);
}

/** Says under a field that its text holds a secret, also while the text is only a dialog's draft. */
export function SecretNote({ text = '', field }: SecretNoteProps): ReactNode {
  return (
    useHoldsSecret(text, field) && (
      <div className={styles.secret}>
        <FieldNote error="This seems to hold a secret. It is kept out of the file, exports and links." />
      </div>
    )
  );
}
