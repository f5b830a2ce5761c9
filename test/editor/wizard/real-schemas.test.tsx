// @vitest-environment jsdom
import { cleanup } from '@testing-library/react';
import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { describe, expect, test } from 'vitest';
import { fillEverything, recordedTools, showForm, useStillTime } from './support.tsx';

useStillTime();

const tools = recordedTools.map(({ name, inputSchema }) => [name, inputSchema]);

describe.skipIf(tools.length === 0)('the tools of real servers', () => {
  test('are there', () => expect(tools.length).toBeGreaterThan(100));

  test.each(tools)('%s has a form whose value passes Ajv', (_name, schema) => {
    const Dialect = /draft-07/.test(schema.$schema) ? Ajv : Ajv2020;
    const validate = addFormats(new Dialect({ strict: false, logger: false })).compile(schema);
    for (let turn = 0, turns = 1; turn < turns; turn++) {
      const form = showForm(schema);
      turns = Math.max(
        turns,
        fillEverything((count) => turn % count),
      );
      expect(form.obstacle).toBeUndefined();
      expect(Object.keys(form.values).sort()).toEqual(Object.keys(schema.properties ?? {}).sort());
      validate(JSON.parse(JSON.stringify(form.values)));
      expect(validate.errors).toBeNull();
      cleanup();
    }
  });
});
