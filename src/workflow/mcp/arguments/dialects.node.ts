import type { DIALECTS as EAGER } from './dialects.ts';

/** Few schemas need Ajv, and loading it would add a tenth to every command. */
export const DIALECTS: typeof EAGER = {
  draft: () => require('ajv').Ajv,
  2019: () => require('ajv/dist/2019.js').Ajv2019,
  2020: () => require('ajv/dist/2020.js').Ajv2020,
};
