import { fromBase64 } from '@exodus/bytes/base64.js';
import { companionsOf } from '../../../import/companions.ts';
import type { ReadResult } from '../../../import/index.ts';
import { readWorkflowOrSkill } from '../../../import/markdown/index.ts';
import type { Input } from '../../../server/contract.ts';

export function readImported({ base64, fileName, others = [] }: Input<'POST workflows/import'>): ReadResult {
  const companions = companionsOf(new Map(others.map((file) => [file.path, fromBase64(file.base64)])), fileName);
  const read = readWorkflowOrSkill(fromBase64(base64), { fileName, ...companions });
  if (!read.migrated) return read;
  const notes = (read.workflow.attachments ?? []).map(({ path }) => ({
    code: 'FILE_MISSING' as const,
    message: `This page keeps no attached files. For the local app to export it, put the file at ${path} in your project.`,
  }));
  return { ...read, repairs: [...read.repairs, ...notes] };
}
