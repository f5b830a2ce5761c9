import { strFromU8, unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { zipOf } from '../../src/editor/ui/archive.ts';

test('an archive keeps paths, text and the run bit', () => {
  const zip = Buffer.from(zipOf([{ path: 'a/é.sh', content: '調査', executable: true }]));
  expect(strFromU8(unzipSync(zip)['a/é.sh'])).toBe('調査');
  // The mode is the high half of the external attributes, in the central directory.
  expect(zip.readUInt16LE(zip.indexOf('PK\x01\x02') + 40)).toBe(0o100755);
});
