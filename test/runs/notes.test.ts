import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { dataPath } from '../../src/project/data-path.ts';
import { readNote, writeNote, writeSessionFile } from '../../src/runs/notes.ts';

it('a note with the field names of version 0.1.0 is read, and is written back the same', () => {
  const key = { name: 'gate', session: 'one' };
  const path = dataPath('sessions', 'one', 'gate.json');
  const common = { root: '/project', file: '/project/run.json', allowed: [], loadedIn: '7' };
  const stored = { ...common, keptIn: '8', heard: { in: '9', relays: true } };
  const note = { ...common, pluginProcess: '8', seenReport: { processId: '9', runsAfterReports: true } };

  writeSessionFile(path, stored);
  expect(readNote(key)).toEqual(note);
  writeNote(key, note);
  expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual(stored);
});
