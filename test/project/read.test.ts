import { chmodSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { loadWorkflowFile } from '../../src/project/read.ts';
import { MAX_FILE_BYTES } from '../../src/workflow/limits.ts';
import { createSandbox } from '../support/sandbox.ts';
import { workflowOf } from '../support/workflows.ts';

const sandbox = createSandbox();
const at = (path) => join(sandbox.root, path);
afterAll(sandbox.remove);

test('gives the workflow and the bytes that it came from', () => {
  sandbox.write('a.json', workflowOf('start>end'));
  const { workflow, bytes } = loadWorkflowFile(at('a.json'));
  expect([workflow, bytes.toString()]).toEqual([workflowOf('start>end'), sandbox.read('a.json')]);
});

test('a missing file, a folder, a broken file and a huge one are each named', () => {
  sandbox.write('folder/broken.json', '{');
  sandbox.write('huge.json', '');
  truncateSync(at('huge.json'), MAX_FILE_BYTES + 1);
  expect(() => loadWorkflowFile(at('none.json'))).toThrow(`${at('none.json')} does not exist`);
  expect(() => loadWorkflowFile(at('folder'))).toThrow(`${at('folder')} is a folder`);
  expect(() => loadWorkflowFile(at('folder/broken.json'))).toThrow(
    `${at('folder/broken.json')}: The file is cut short`,
  );
  expect(() => loadWorkflowFile(at('huge.json'))).toThrow(/huge\.json: .*20 MB/);
});

// Root reads every file, and Windows has no such mode.
test.skipIf(!process.getuid?.())('a file without permission is named', () => {
  sandbox.write('locked.json', '{}');
  chmodSync(at('locked.json'), 0);
  expect(() => loadWorkflowFile(at('locked.json'))).toThrow(/locked\.json cannot be read: permission denied/);
});
