import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { act, cleanup, fireEvent, render } from '@testing-library/react';
import { useState } from 'react';
import { afterEach, beforeEach, vi } from 'vitest';
import { FORMAT_EXAMPLES } from '../../../src/editor/wizard/form/advice.ts';
import { JsonView, SchemaForm } from '../../../src/editor/wizard/form/SchemaForm.tsx';
import { useForm } from '../../../src/editor/wizard/form/use-form.ts';
import { startingArguments } from '../../../src/workflow/mcp/arguments/starting-values.ts';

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

const folder = process.env.RUNSHEET_TOOL_LISTS;
export const recordedTools = (folder ? readdirSync(folder) : []).flatMap(
  (file) => JSON.parse(readFileSync(join(folder, file), 'utf8')).tools,
);

const GUESSES = ['1', '{"key": "word"}', '100', 'word', 'a'.repeat(20), ...Object.values(FORMAT_EXAMPLES)];
const MAX_OPTIONAL_DEPTH = 6;

const depthOf = (element) => (element ? 1 + depthOf(element.parentElement.closest('fieldset')) : 0);

/** Types guesses until the field stops complaining. */
function guess(field, first) {
  for (const text of [...first, ...GUESSES]) {
    enter(field, text);
    wait();
    const note = document.getElementById(field.getAttribute('aria-describedby'))?.textContent;
    if (!field.matches('[aria-invalid=true]') && !note?.startsWith('The tool asks for the format')) return;
  }
}

/**
 * Fills in every field from top to bottom, knowing only what the screen shows. Where there is a choice it takes
 * the one at `pick(count)`. Gives the number of turns that it takes to see each shape of the unions it met.
 */
export function fillEverything(pick, firstGuesses = () => []) {
  const done = new Set();
  const controls = 'textarea, select, [aria-label^="Fill in"], [aria-label^="Add item"]';
  const next = (selector) => [...document.forms[0].querySelectorAll(selector)].find((one) => !done.has(one));
  let turns = 1;
  for (;;) {
    const control = next('[data-shape]') ?? next(controls);
    if (!control) return turns;
    done.add(control);
    if (control.matches('select')) {
      const options = [...control.options].filter(({ value }) => value !== '-1');
      if (control.matches('[data-shape]')) turns = Math.max(turns, options.length);
      enter(control, options[pick(options.length)].value);
    } else if (control.matches('textarea')) guess(control, firstGuesses());
    else if (depthOf(control) <= MAX_OPTIONAL_DEPTH) fireEvent.click(control);
  }
}
