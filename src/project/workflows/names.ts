import { readWorkflow } from '../../import/index.ts';
import { stemOf } from '../../storage/names.ts';
import { readBytes } from '../read.ts';

/** The workflow's name. For a file that cannot be read, it is the file's name. */
export function nameIn(path: string): string {
  try {
    const bytes = readBytes(path);
    return nameFieldOfJson(bytes) ?? readWorkflow(bytes, { fileName: path }).workflow.name;
  } catch {
    return stemOf(path);
  }
}

/** Much quicker than reading the whole workflow, and enough for a file that Runsheet wrote. */
function nameFieldOfJson(bytes: Buffer): string | undefined {
  try {
    const { name } = JSON.parse(bytes.toString());
    return typeof name === 'string' ? name : undefined;
  } catch {
    return undefined;
  }
}
