import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import standaloneCode from 'ajv/dist/standalone/index.js';
import type { Plugin } from 'vite';

const MODULE = 'virtual:workflow-validator';

/** Gives each distinct object a definition, and so a function, of its own. Those that a workflow does not use cost little. */
function withObjectsShared(text: string): object {
  const names = new Map<string, string>();
  const schema = JSON.parse(text, (key, value) => {
    if (key === '' || value?.type !== 'object' || !value.properties) return value;
    const json = JSON.stringify(value);
    if (!names.has(json)) names.set(json, `object${names.size}`);
    return { $ref: `#/definitions/${names.get(json)}` };
  });
  for (const [json, name] of names) schema.definitions[name] = JSON.parse(json);
  return schema;
}

/** Compiles the schema at build time: doing it at start-up would cost more than a whole export. */
export function precompiledSchema(schemaPath: string): Plugin {
  return {
    name: 'precompiled-schema',
    resolveId: (id) => (id === MODULE ? `\0${MODULE}` : undefined),
    load(id) {
      if (id !== `\0${MODULE}`) return undefined;
      const ajv = new Ajv({ code: { source: true, esm: true }, inlineRefs: false, strictTypes: false });
      const code = standaloneCode(ajv, ajv.compile(withObjectsShared(readFileSync(schemaPath, 'utf8'))));
      // Ajv writes `require` for its helpers even in a module. A bundler copes; the dev server does not.
      return code.replace(
        /const (\w+) = require\("(ajv\/[^"]+)"\)\.default;/g,
        'import $1Module from "$2.js";const $1 = $1Module.default ?? $1Module;',
      );
    },
  };
}
