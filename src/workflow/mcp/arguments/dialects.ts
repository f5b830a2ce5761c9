import { Ajv } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';

/** Ajv for each dialect of JSON Schema. The Node build takes `dialects.node.ts` in place of this file. */
export const DIALECTS = { draft: () => Ajv, 2019: () => Ajv2019, 2020: () => Ajv2020 };
