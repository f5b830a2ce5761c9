import { expect, test } from 'vitest';
import { parseRecord } from '../../src/project/exports/records.ts';

const SKILL = '.agents/skills/sample/SKILL.md';

test('the record of a target with no agents folder cannot name an agent file', () => {
  const files = { [SKILL]: 'digest', 'undefined/notes.md': 'digest', '.claude/agents/helper.md': 'digest' };
  const text = JSON.stringify({ workflow: { name: 'sample' }, source: 'w.json', target: 'agent-skill', files });
  expect(Object.keys(parseRecord(text).files)).toEqual([SKILL]);
});
