import type { DIALECTS as EAGER } from './dialects.ts';

/** Ajv loads on demand: few schemas need it, and it would make every command about 10% slower. */
export const DIALECTS: typeof EAGER = {
  draft: () => require('ajv').Ajv,
  2019: () => require('ajv/dist/2019.js').Ajv2019,
  2020: () => require('ajv/dist/2020.js').Ajv2020,
};
