import { boolCoreTag, defineScalarTag, FAILSAFE_SCHEMA, load, mergeTag, NOT_RESOLVED, nullCoreTag } from 'js-yaml';
import { MAX_NESTING } from '../workflow/limits.ts';

/** As in `parseYaml`, a number that would not be written the same again, such as 12.10, stays text. */
const numberTag = defineScalarTag('tag:yaml.org,2002:float', {
  implicit: true,
  implicitFirstChars: [...'-0123456789'],
  resolve(source) {
    const number = Number(source);
    return Number.isFinite(number) && String(number) === source ? number : NOT_RESOLVED;
  },
  identify: () => false,
});

const schema = FAILSAFE_SCHEMA.withTags(nullCoreTag, boolCoreTag, numberTag, mergeTag);

/** Several times as fast as the `yaml` library. Gives `undefined` for a fault or an alias, which are left to that. */
export function quickYaml(text: string): unknown {
  try {
    return load(text, { schema, maxAliases: 0, maxDepth: MAX_NESTING });
  } catch {
    return undefined;
  }
}
