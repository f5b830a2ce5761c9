import { destinationOf, sourceOf } from '../attachments.ts';
import type { Attachment, Workflow } from '../document.ts';
import { isValidName } from '../names.ts';
import { finding, type Problem } from '../problem.ts';
import { isBlank, staysInside } from '../values.ts';

export function* checkSettings({ name, inputs = [], attachments = [] }: Workflow): Iterable<Problem> {
  if (isBlank(name)) yield finding('WORKFLOW_NAME_EMPTY');
  const seen = new Set<string>();
  for (const input of inputs) {
    if (!isValidName(input.name)) {
      yield finding('INPUT_NAME_INVALID', { name: input.name });
    } else if (seen.has(input.name)) {
      yield finding('INPUT_NAME_DUPLICATE', { name: input.name });
    }
    seen.add(input.name);
  }
  yield* checkAttachments(attachments);
}

function* checkAttachments(attachments: Attachment[]): Iterable<Problem> {
  const names = new Set<string>();
  for (const attachment of attachments) {
    const { name } = attachment;
    if (!isValidName(name)) yield finding('ATTACHMENT_NAME_INVALID', { name });
    else if (names.has(name)) yield finding('ATTACHMENT_NAME_INVALID.duplicate', { name });
    names.add(name);
    const paths = [sourceOf(attachment), destinationOf(attachment)];
    // `\p{Cc}` matches a control character, such as a line break.
    const invalidPath = paths.find((path) => !staysInside(path) || /\p{Cc}/u.test(path));
    if (paths.includes('')) yield finding('ATTACHMENT_PATH_INVALID.empty', { name });
    else if (invalidPath) yield finding('ATTACHMENT_PATH_INVALID', { name, path: invalidPath });
  }
}
