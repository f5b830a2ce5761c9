import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import standaloneCode from 'ajv/dist/standalone/index.js';
import type { Plugin } from 'vite';

const MODULE = 'virtual:workflow-validator';

/** Compiles the schema at build time: doing it at start-up would cost more than a whole export. */
export function precompiledSchema(schemaPath: string): Plugin {
  return {
    name: 'precompiled-schema',
    resolveId: (id) => (id === MODULE ? `\0${MODULE}` : undefined),
    load(id) {
      if (id !== `\0${MODULE}`) return undefined;
      const ajv = new Ajv({ code: { source: true, esm: true }, inlineRefs: false, strictTypes: false });
      const code = standaloneCode(ajv, ajv.compile(JSON.parse(readFileSync(schemaPath, 'utf8'))));
      // Ajv writes `require` for its helpers even in a module. A bundler copes; the dev server does not.
      return code.replace(
        /const (\w+) = require\("(ajv\/[^"]+)"\)\.default;/g,
        'import $1Module from "$2.js";const $1 = $1Module.default ?? $1Module;',
      );
    },
  };
}
