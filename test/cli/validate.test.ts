import { afterAll, expect, test } from 'vitest';
import { oldFile } from '../support/older.ts';
import { createSandbox } from '../support/sandbox.ts';
import { step, workflowOf } from '../support/workflows.ts';

const sandbox = createSandbox();
afterAll(sandbox.remove);
sandbox.write('older.json', oldFile('start.out>end.in'));
sandbox.write('warns.json', workflowOf('start>end', [step('spare')]));
sandbox.write('fails.json', workflowOf('start>a a>end', [step('a', 'prompt', { prompt: '', label: '\u001b[2J' })]));
sandbox.write('merged.json', workflowOf('start>a a>end', [step('a', 'prompt', {}, { name: 'end' })]));
sandbox.write('broken.json', '{"nodes": [');

test('warnings alone exit 0', async () => {
  const { code, stdout, stderr } = await sandbox.run(['validate', 'older.json', 'warns.json']);
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(
    /^older.json: no problems\nwarns.json: warning UNREACHABLE: spare: .*\nwarns.json: 1 warning\n$/,
  );
});

test("an error exits 1, and the file's text cannot drive the terminal", async () => {
  const { code, stdout } = await sandbox.run(['validate', 'fails.json', 'older.json']);
  expect(code).toBe(1);
  expect(stdout).toContain('fails.json: error PROMPT_EMPTY: \\u{1b}[2J');
});

test('an unreadable file exits 2, and the others are still checked', async () => {
  const { code, stdout, stderr } = await sandbox.run(['validate', '--json', 'broken.json', 'fails.json', 'none.json']);
  expect(code).toBe(2);
  expect(JSON.parse(stdout)).toMatchObject([
    { file: 'broken.json', problems: [{ code: 'FILE_UNREADABLE', severity: 'error' }] },
    { file: 'fails.json', problems: [{ code: 'PROMPT_EMPTY', severity: 'error', nodeId: 'a' }] },
    { file: 'none.json', problems: [{ code: 'FILE_UNREADABLE' }] },
  ]);
  expect(stderr).toMatch(/^broken.json: The file is cut short.*\nnone.json does not exist.*\n$/);
});

test('damage in a current file is mentioned, and the file left alone', async () => {
  const before = sandbox.read('merged.json');
  const { code, stderr } = await sandbox.run(['validate', 'merged.json']);
  expect([code, sandbox.read('merged.json')]).toEqual([0, before]);
  expect(stderr).toContain('The name "end" is taken');
});

test('no file is bad usage', async () => {
  expect((await sandbox.run(['validate'])).code).toBe(2);
});
