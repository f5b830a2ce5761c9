// Tokens are put together at run time, so that the repository holds nothing that is shaped like a real one.
import { createHash } from 'node:crypto';

/** Letters and digits that look random, and are the same for the same seed. */
export function noise(length, seed = 0) {
  const bytes = createHash('shake256', { outputLength: 2 * length }).update(String(seed));
  return `q7${bytes.digest('base64').replace(/[^A-Za-z\d]/g, '')}`.slice(0, length);
}

const token = (...parts) => parts.join('');

/** Each gives a secret that its shape alone gives away. */
export const TOKENS = {
  github: (seed) => token('gh', 'p_', noise(36, seed)),
  githubFineGrained: (seed) => token('github', '_pat_', noise(22, seed), '_', noise(59, -seed)),
  gitlab: (seed) => token('gl', 'pat-', noise(20, seed)),
  anthropic: (seed) => token('sk', '-ant-api03-', noise(93, seed), 'AA'),
  openai: (seed) => token('sk', '-proj-', noise(60, seed)),
  stripe: (seed) => token('sk', '_live_', noise(24, seed)),
  slack: (seed) => token('xo', 'xb-', '1234567890-', noise(24, seed)),
  aws: (seed) => token('AK', 'IA', noise(16, seed).toUpperCase()),
  google: (seed) => token('AI', 'za', noise(35, seed)),
  npm: (seed) => token('np', 'm_', noise(36, seed)),
  jwt: (seed) => token('ey', 'J', noise(20, seed), '.ey', 'J', noise(30, -seed), '.', noise(43, seed + 1)),
  privateKey: (seed) =>
    token(
      '-----BEGIN ',
      'PRIVATE KEY-----\n',
      noise(64, seed),
      '\n',
      noise(64, -seed),
      '\n-----END ',
      'PRIVATE KEY-----',
    ),
};

/** Each writes a password so that the text around it gives it away. */
export const CONTEXTS = {
  url: (password) => `postgres://app:${password}@db.internal/app`,
  dsn: (password) => `root:${password}@tcp(db)/app`,
  variable: (password) => `DB_PASSWORD=${password}`,
  flag: (password) => `--api-key ${password}`,
  header: (password) => `Authorization: Bearer ${password}`,
  json: (password) => `{"clientSecret": "${password}"}`,
  query: (password) => `https://db.internal/v1?team=a&access_token=${password}&page=2`,
  sentence: (password) => `the password is ${password}`,
  curl: (password) => `curl -u app:${password} https://db.internal`,
};
