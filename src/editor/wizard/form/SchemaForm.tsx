import { type ReactNode, useMemo } from 'react';
import { argumentsSchema } from '../../../workflow/mcp/arguments/shapes.ts';
import { isRecord } from '../../../workflow/values.ts';
import { FieldNote } from '../../ui/Field.tsx';
import { fieldNames, ObjectFields } from './fields.tsx';
import styles from './form.module.css';
import { JsonValue } from './inputs.tsx';
import { type Form, FormContext } from './use-form.ts';

/** A field for each property of a JSON Schema, the required ones first. */
export function SchemaForm({ form }: { form: Form }): ReactNode {
  const { root, values, onChange } = form;
  const schema = useMemo(() => argumentsSchema(root), [root]);
  const { required, optional } = fieldNames(schema, values);
  const sections = Object.entries({ Required: required, Optional: optional }).filter(([, names]) => names.length > 0);
  return (
    <FormContext value={form}>
      {sections.map(([title, names]) => (
        <fieldset key={title} className={styles.section}>
          <legend>{title}</legend>
          <ObjectFields schema={schema} path={[]} names={names} values={values} onChange={onChange} />
        </fieldset>
      ))}
      {sections.length === 0 && <FieldNote hint="There is nothing to fill in." />}
    </FormContext>
  );
}

/** The same values as JSON. Either side can be edited, and the other follows. */
export function JsonView({ form }: { form: Form }): ReactNode {
  return (
    <FormContext value={form}>
      <JsonValue
        needsObject
        aria-label="Arguments as JSON"
        value={form.values}
        onChange={(values) => isRecord(values) && form.onChange(values)}
      />
    </FormContext>
  );
}
