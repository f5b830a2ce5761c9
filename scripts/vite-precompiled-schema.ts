import { Ajv } from 'ajv';
import standaloneCode from 'ajv/dist/standalone/index.js';
import type { Plugin } from 'vite';

/** Gives each distinct object a definition, and so a function, of its own. Those that a workflow does not use cost little. */
function withObjectsShared(text: string): object {
  const names = new Map<string, string>();
  const schema = JSON.parse(text, (key, value) => {
    if (key === '' || value?.type !== 'object' || !value.properties) return value;
    const json = JSON.stringify(value);
    if (!names.has(json)) names.set(json, `object${names.size}`);
    return { $ref: `#/definitions/${names.get(json)}` };
  });
  schema.definitions ??= {};
  for (const [json, name] of names) schema.definitions[name] = JSON.parse(json);
  return schema;
}

/**
 * Serves each schema as the module `virtual:NAME-validator`. They are compiled at build time, because doing it at
 * start-up would cost more than a whole export. `schemas` holds their JSON text, by name.
 */
export function precompiledSchemas(schemas: Record<string, string>): Plugin {
  const byModule = new Map(Object.entries(schemas).map(([name, text]) => [`\0virtual:${name}-validator`, text]));
  return {
    name: 'precompiled-schemas',
    resolveId: (id) => (byModule.has(`\0${id}`) ? `\0${id}` : undefined),
    load(id) {
      const text = byModule.get(id);
      if (text === undefined) return undefined;
      const ajv = new Ajv({ code: { source: true, esm: true }, inlineRefs: false, strictTypes: false });
      const code = standaloneCode(ajv, ajv.compile(withObjectsShared(text)));
      // Ajv writes `require` for its helpers even in a module. A bundler copes; the dev server does not.
      return code.replace(
        /const (\w+) = require\("(ajv\/[^"]+)"\)\.default;/g,
        'import $1Module from "$2.js";const $1 = $1Module.default ?? $1Module;',
      );
    },
  };
}
