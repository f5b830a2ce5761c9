import { expect, test } from 'vitest';
import { previewOf } from '../../src/editor/panels/export/preview.ts';
import { chain, detailed, READER } from '../export/support.ts';

test('the preview warns of an argument that is exported although the tool would refuse it', () => {
  const { files, warnings } = previewOf({ workflow: chain([detailed('add', READER, { a: 'two' })]) });
  expect(files[0]?.text).toContain('two');
  expect(warnings.map(({ code }) => code)).toContain('MCP_PARAM_TYPE');
});
