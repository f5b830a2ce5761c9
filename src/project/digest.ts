import { createHash } from 'node:crypto';

/** Tells one content from another: a workflow's revision, or what an export wrote. */
export function shortDigest(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 16);
}
