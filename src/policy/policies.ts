import { FieldReader } from '../workflow/fields.ts';
import { phaseName } from '../workflow/flows.ts';
import { pluginHookKey, readFailureMode } from '../workflow/plugin-hook.ts';
import { readTriggerWords } from './manifest.ts';

interface Policy {
  id: string;
  description?: string;
  triggers: string[];
  /** Each is `PLUGIN/HOOK`. */
  hooks: string[];
  phase: string;
  failureMode: string;
}

/** Wherever the hook `earlier` is, the hook `later` follows. Both are `PLUGIN/HOOK`. */
export interface FollowRule {
  earlier: string;
  later: string;
  /** False if `later` is only offered. */
  required: boolean;
}

export interface PolicySet {
  /** The project's file; absent for the default policies. */
  file?: string;
  policies: Policy[];
  followRules: FollowRule[];
}

const POLICY_KEYS = ['id', 'description', 'triggers', 'plugin', 'hooks', 'phase', 'failure_mode'];

export function readPolicies(value: unknown): PolicySet {
  const fields = refuseUnknownKeys(new FieldReader(value ?? {}), ['policies', 'required_after']);
  // A file that was emptied by accident must not switch every policy off.
  if (!fields.has('policies'))
    throw fields.refusal('policies', 'is missing. List them, or write "policies: []" for none.');
  return {
    policies: fields.mappings('policies').map((entry) => readPolicy(refuseUnknownKeys(entry, POLICY_KEYS))),
    followRules: fields.mappings('required_after').map((entry) => {
      refuseUnknownKeys(entry, ['hook', 'after']);
      return { earlier: readHookKey(entry, 'after'), later: readHookKey(entry, 'hook'), required: true };
    }),
  };
}

/** Throws for any unknown key. If it were ignored, its author would rely on a rule that nothing enforces. */
function refuseUnknownKeys(fields: FieldReader, known: string[]): FieldReader {
  fields.refuseMisspelledKeys(known);
  const unknown = Object.keys(fields.raw).find((key) => !known.includes(key));
  if (unknown !== undefined) throw fields.refusal(unknown, `is not a known key. The keys are ${known.join(', ')}.`);
  return fields;
}

function readPolicy(fields: FieldReader): Policy {
  const id = fields.requiredText('id');
  const triggers = readTriggerWords(fields, 'triggers');
  const plugin = fields.requiredText('plugin');
  const hooks = fields.names('hooks').map((hook) => pluginHookKey({ plugin, hook }));
  if (hooks.length === 0) throw fields.refusal('hooks', 'is missing. List the hooks that the policy requires.');
  return {
    id,
    description: fields.text('description'),
    triggers,
    hooks,
    phase: phaseName(fields.requiredText('phase')),
    failureMode: readFailureMode(fields) ?? 'fail_workflow',
  };
}

function readHookKey(fields: FieldReader, key: string): string {
  const text = fields.requiredText(key);
  if (/^[^/]+\/[^/]+$/.test(text)) return text;
  throw fields.refusal(key, 'must name a plugin and its hook, such as mcp-supabase/security-audit.');
}
