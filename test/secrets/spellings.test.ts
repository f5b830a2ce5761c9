import { describe, expect, it } from 'vitest';
import { findSecrets } from '../../src/secrets/find.ts';
import { masker } from '../../src/secrets/mask.ts';
import { noise, TOKENS } from './support.ts';

const base64 = (text, kind = 'base64') => Buffer.from(text).toString(kind);
const valuesIn = (text, known?) => findSecrets(text, { known }).map(({ value }) => value);
const unicodeEscape = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

const PASSWORD = 'p@ss/wö"rd (1)&?>~';
const ENCODINGS = {
  url: encodeURIComponent,
  wholeUrl: encodeURI,
  lowerCaseUrl: (value) => encodeURIComponent(value).replace(/%../g, (code) => code.toLowerCase()),
  urlInUrl: (value) => encodeURIComponent(encodeURIComponent(value)),
  form: (value) => new URLSearchParams({ a: value }).toString().slice(2),
  json: (value) => JSON.stringify(value).slice(1, -1),
  asciiJson: (value) => JSON.stringify(value).slice(1, -1).replace(/[ö&>]/g, unicodeEscape).replaceAll('/', '\\/'),
  shell: (value) => value.replace(/[ "()&?>]/g, '\\$&'),
  base64,
  base64url: (value) => base64(value, 'base64url'),
};

describe('a known value', () => {
  const mask = masker([{ value: PASSWORD, certain: true }]);

  it.each(Object.keys(ENCODINGS))('is found and masked as %s', (encoding) => {
    const written = ENCODINGS[encoding](PASSWORD);
    expect(valuesIn(`Send ${written} now`, [PASSWORD])).toEqual([written]);
    expect(mask(`Send ${written} now`)).toBe('Send •••• now');
  });

  it.each(['me:', 'app:', 'admin', ''])('is masked in base64 after "%s"', (user) => {
    const [before, after] = mask(base64(`${user}${PASSWORD}\n`)).split('••••');
    expect(Buffer.from(before, 'base64').toString()).toBe(user);
    expect(after.length).toBeLessThanOrEqual(4);
  });

  it('may be long, and full of punctuation', () => {
    const values = [1900, 20_000].map((length) => `{"k":"${'a.b-'.repeat(length / 4)}"}`);
    expect(valuesIn(values.join(' and '), values)).toEqual(values);
  });

  it('is found from its first half, unless that is ordinary words', () => {
    const key = noise(24);
    expect(valuesIn(`Use ${key.slice(0, 13)}`, [key])).toEqual([key.slice(0, 13)]);
    expect(valuesIn('The production-database is large.', ['production-database-password-2027'])).toEqual([]);
  });

  it('is found from its first 200 characters, if it is a very long key', () => {
    const key = 'Word7'.repeat(10_000);
    const start = key.slice(0, 200);
    expect(valuesIn(`Use ${key} or ${start} or ${start.slice(0, -1)}`, [key])).toEqual([key, start]);
  });

  it('is not found inside a mark', () => {
    expect(valuesIn('Use runsheet-withheld-0123456789ab.', ['runsheet'])).toEqual([]);
  });
});

it.each(['github', 'anthropic', 'aws', 'privateKey'])('a %s token is found in base64', (kind) => {
  const encoded = base64(`user:${TOKENS[kind](1)}`);
  expect(valuesIn(`data: ${encoded}`)).toEqual([encoded]);
});

it('a token is found before it has its full length, but a sample is not', () => {
  const start = TOKENS.github(1).slice(0, 14);
  expect(valuesIn(`Use ${start}`)).toEqual([start]);
  expect(valuesIn(`${start}... ghp_YourTokenHere ghp_Abc123Def456 npm_package_version hf_Transformers`)).toEqual([]);
});
