// @vitest-environment jsdom
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cleanup, fireEvent } from '@testing-library/react';
import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { describe, expect, test } from 'vitest';
import { FORMAT_EXAMPLES } from '../../../src/editor/wizard/form/advice.ts';
import { enter, showForm, useStillTime, wait } from './support.tsx';

useStillTime();

const folder = process.env.RUNSHEET_TOOL_LISTS;
const tools = (folder ? readdirSync(folder) : []).flatMap((file) =>
  JSON.parse(readFileSync(join(folder, file), 'utf8')).tools.map((tool) => [`${file} ${tool.name}`, tool.inputSchema]),
);

const GUESSES = ['1', '{"key": "word"}', '100', 'word', 'a'.repeat(20), ...Object.values(FORMAT_EXAMPLES)];
const MAX_OPTIONAL_DEPTH = 6;

const depthOf = (element) => (element ? 1 + depthOf(element.parentElement.closest('fieldset')) : 0);

/** Types guesses until the field stops complaining. */
function guess(field) {
  for (const text of GUESSES) {
    enter(field, text);
    wait();
    if (!field.matches('[aria-invalid=true]')) return;
  }
}

/**
 * Fills in every field from top to bottom, knowing only what the screen shows. Where there is a choice it takes
 * the one at `turn`. Gives the number of turns that it takes to see each shape of the unions it met.
 */
function fillEverything(turn) {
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
      enter(control, options[turn % options.length].value);
    } else if (control.matches('textarea')) guess(control);
    else if (depthOf(control) <= MAX_OPTIONAL_DEPTH) fireEvent.click(control);
  }
}

describe.skipIf(!folder)('the tools of real servers', () => {
  test('are there', () => expect(tools.length).toBeGreaterThan(100));

  test.each(tools)('%s has a form whose value passes Ajv', (_name, schema) => {
    const Dialect = /draft-07/.test(schema.$schema) ? Ajv : Ajv2020;
    const validate = addFormats(new Dialect({ strict: false, logger: false })).compile(schema);
    for (let turn = 0, turns = 1; turn < turns; turn++) {
      const form = showForm(schema);
      turns = Math.max(turns, fillEverything(turn));
      expect(form.obstacle).toBeUndefined();
      expect(Object.keys(form.values).sort()).toEqual(Object.keys(schema.properties ?? {}).sort());
      validate(JSON.parse(JSON.stringify(form.values)));
      expect(validate.errors).toBeNull();
      cleanup();
    }
  });
});
