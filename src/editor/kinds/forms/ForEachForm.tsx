import type { ReactNode } from 'react';
import { DEFAULT_MAX_ITEMS } from '../../../workflow/kinds/for-each.ts';
import { Checkbox, Disclosure } from '../../ui/Field.tsx';
import { NumberField } from '../fields/NumberField.tsx';
import { StepText } from '../fields/StepText.tsx';
import type { FormProps } from './form.ts';

export function ForEachForm({ node: { name, data }, set }: FormProps<'forEach'>): ReactNode {
  return (
    <>
      <StepText
        label="Items"
        hint={`Type {{ to use a list, or describe one. The steps on “Each item” use {{steps.${name}.item}}, and lead back here.`}
        placeholder="Every file that the branch changes"
        rows={1}
        value={data.items}
        onChange={(items) => set({ items })}
      />
      <Checkbox
        label="All items at once"
        hint={data.parallel && 'The repeated part must be one sub-agent or one sub-agent flow.'}
        checked={Boolean(data.parallel)}
        onChange={({ target }) => set({ parallel: target.checked || undefined }, 'click')}
      />
      <Disclosure title="Limit">
        <NumberField
          label="Maximum items"
          hint="A longer list fails this step. No items are dropped."
          fallback={DEFAULT_MAX_ITEMS}
          value={data.maxItems}
          onChange={(maxItems) => set({ maxItems })}
        />
      </Disclosure>
    </>
  );
}
