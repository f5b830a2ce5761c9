import { act, cleanup, fireEvent, render } from '@testing-library/react';
import { useState } from 'react';
import { afterEach, beforeEach, vi } from 'vitest';
import { JsonView, SchemaForm } from '../../../src/editor/wizard/form/SchemaForm.tsx';
import { useForm } from '../../../src/editor/wizard/form/use-form.ts';
import { startingArguments } from '../../../src/workflow/mcp/arguments/values.ts';

export const variables = () => [{ path: 'inputs.city', detail: 'An input' }];

/** Time stands still, except in `wait`. */
export function useStillTime() {
  beforeEach(() => vi.useFakeTimers());
  afterEach(() => {
    cleanup();
    vi.useRealTimers();
  });
}

export const wait = (ms = 300) => act(() => void vi.advanceTimersByTime(ms));
export const enter = (field, value) => fireEvent.change(field, { target: { value } });

/** Shows a schema's form beside its JSON. The result follows the form's `values` and `obstacle`. */
export function showForm(root, initial = startingArguments(root)) {
  const latest = {};
  function Host() {
    const [values, onChange] = useState(initial);
    const form = useForm({ root, values, onChange, variables });
    Object.assign(latest, form);
    return (
      <>
        <form aria-label="Arguments">
          <SchemaForm form={form} />
        </form>
        <JsonView form={form} />
      </>
    );
  }
  render(<Host />);
  return latest;
}
