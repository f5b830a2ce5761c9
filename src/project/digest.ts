import { createHash } from 'node:crypto';
import { canonicalJson } from '../workflow/values.ts';

/** A short hash that identifies content, such as a workflow's revision or what an export wrote. */
export function shortDigest(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 16);
}

/** The order of an object's keys does not count. */
export function digestOf(...parts: unknown[]): string {
  return createHash('sha256').update(canonicalJson(parts)).digest('hex');
}
