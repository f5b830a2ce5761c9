import { expect, test } from 'vitest';
import { earlyReaderIn, isPlainlyACheck } from '../../src/workflow/command-text.ts';

test.each([
  ['git log | head -5', 'head'],
  ['git log |\n  grep -iq fix', 'grep'],
  ["git log | awk 'NR > 5 { exit }'", 'awk'],
  ['npm test | tail', undefined],
  ['npm test | grep failed', undefined],
  ['npm test || head log', undefined],
])('the early reader in %j is %s', (command, reader) => {
  expect(earlyReaderIn(command)).toBe(reader);
});

test('only a well-known test runner or linter is plainly a check', () => {
  const checks = ['npm test', 'npm run lint && npx tsc --noEmit', 'go test ./...', 'pytest -q 2>&1 | tail -20'];
  const others = ['npm test && npm publish', './deploy.sh test', 'make test deploy', 'test -f x', 'git diff --quiet'];
  expect([...checks, ...others].filter(isPlainlyACheck)).toEqual(checks);
});
