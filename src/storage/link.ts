import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { patched, unlessEmpty } from '../workflow/values.ts';
import { LINK_MARK } from './link-mark.ts';

/** The field of a link's JSON that has the called workflows, by name. */
export const CALLED_IN_LINK = 'calledWorkflows';

/** Half of the longest address that Firefox takes. */
const MAX_PACKED_CHARACTERS = 500_000;
const MAX_UNPACKED_BYTES = 5 * 1024 * 1024;
/** Gzip inflates about a thousand times at most, so one slice cannot go far past the limit. */
const SLICE_BYTES = 1024;

const TOO_LARGE = 'A link holds at most 5 MB of workflow, in 500,000 characters.';

/** Removes the author's chat, which CC Workflow Studio keeps in the workflow and in each sub-flow. */
export function withoutChat(workflow: Workflow): Workflow {
  function strip<Part extends object>(part: Part & { conversationHistory?: unknown }): Part {
    const { conversationHistory, ...rest } = part;
    return rest as Part;
  }
  return patched(strip(workflow), { subAgentFlows: workflow.subAgentFlows?.map(strip) });
}

/**
 * The fragment of a link to `workflow` and the workflows that it calls. Throws if one holds a secret, or one of the
 * `knownSecrets`.
 */
export async function packWorkflow(
  workflow: Workflow,
  knownSecrets: readonly string[] = [],
  called: Record<string, Workflow> = {},
): Promise<string> {
  const shared = withoutChat(workflow);
  await assertNoSecretsInLink(shared, called, knownSecrets);
  const sharedCalled = Object.fromEntries(Object.entries(called).map(([name, callee]) => [name, withoutChat(callee)]));
  const json = JSON.stringify({ ...shared, [CALLED_IN_LINK]: unlessEmpty(sharedCalled) });
  return LINK_MARK + (await compress(json));
}

/** A called workflow's chat is not checked, because it does not go into the link. */
async function assertNoSecretsInLink(
  shared: Workflow,
  called: Record<string, Workflow>,
  knownSecrets: readonly string[],
): Promise<void> {
  // These are imported late, because opening a link does not need the search for secrets.
  const { assertNoSecrets } = await import('../workflow/secrets.ts');
  const { secretsPassedToCalls } = await import('../workflow/calls/secrets.ts');
  const passedToCalls = [shared, ...Object.values(called)].flatMap((caller) => secretsPassedToCalls(caller, called));
  const secrets = [...knownSecrets, ...passedToCalls.map(({ value }) => value)];
  assertNoSecrets(shared, secrets, 'There is no link while the workflow holds a secret.');
  for (const [name, callee] of Object.entries(called)) {
    assertNoSecrets(withoutChat(callee), secrets, `There is no link while "${name}" holds a secret.`);
  }
}

/** Returns the JSON as gzip in base64url. Throws if it is too large for a link. */
async function compress(json: string): Promise<string> {
  const tooLarge = new UserError('invalid', `This workflow is too large. ${TOO_LARGE} Send its file instead.`);
  const unpacked = new Blob([json]);
  if (unpacked.size > MAX_UNPACKED_BYTES) throw tooLarge;
  const packed = await new Response(unpacked.stream().pipeThrough(new CompressionStream('gzip'))).arrayBuffer();
  const text = toBase64Url(new Uint8Array(packed));
  if (text.length > MAX_PACKED_CHARACTERS) throw tooLarge;
  return text;
}

function toBase64Url(bytes: Uint8Array): string {
  const binary = Array.from(bytes, (byte) => String.fromCharCode(byte)).join('');
  return btoa(binary).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

/** The base64url text that follows the mark in a link. */
function packedTextOf(link: string): string {
  const afterMark = link.slice(link.indexOf(LINK_MARK) + LINK_MARK.length);
  // Mail programs wrap a long link, so white space is removed, also where it is percent-encoded.
  const unwrapped = afterMark.replace(/\s|%20|%0[AD]/gi, '');
  // The data ends at the first character that is not base64url, such as the full stop of a sentence.
  return /^[\w-]*/.exec(unwrapped)?.[0] ?? '';
}

/** Returns the file that a link holds. It is not checked yet, so read it like any other imported file. */
export async function unpackLink(link: string): Promise<Blob> {
  const tooLarge = new UserError(
    'invalid',
    `This link is too large. ${TOO_LARGE} Ask for the workflow’s file instead.`,
  );
  const text = packedTextOf(link);
  if (text.length > MAX_PACKED_CHARACTERS) throw tooLarge;
  const parts: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  function write(part: Uint8Array<ArrayBuffer>): void {
    size += part.length;
    if (size > MAX_UNPACKED_BYTES) throw tooLarge;
    parts.push(part);
  }
  try {
    await slicesOf(text).pipeThrough(new DecompressionStream('gzip')).pipeTo(new WritableStream({ write }));
  } catch (error) {
    if (error === tooLarge) throw error;
    throw new UserError(
      'invalid',
      'This link is cut short or damaged. Chat and mail programs cut long links, so ask for it again, or for the workflow’s file.',
    );
  }
  return new Blob(parts);
}

/** Decodes the text into a stream of small slices, so that unpacking can stop soon after it passes the size limit. */
function slicesOf(base64url: string): ReadableStream<BufferSource> {
  const binary = atob(base64url.replaceAll('-', '+').replaceAll('_', '/'));
  const bytes = Uint8Array.from(binary, (byte) => byte.charCodeAt(0));
  return new ReadableStream({
    start(controller) {
      for (let at = 0; at < bytes.length; at += SLICE_BYTES) controller.enqueue(bytes.subarray(at, at + SLICE_BYTES));
      controller.close();
    },
  });
}

/** Turns a typed or pasted address into the start of a link. Returns undefined if it is not a web address. */
export function linkHost(typed: string): string | undefined {
  const text = typed.trim();
  const address = text.includes('://') ? text : `https://${text}`;
  if (!/^https?:\/\/\S+$/i.test(address) || !URL.canParse(address)) return undefined;
  const { origin, pathname } = new URL(address);
  // Without the slash, a host that does not redirect would look for the page's files one folder up.
  const isFolderOrPage = /\/$|\.html?$/i.test(pathname);
  return origin + (isFolderOrPage ? pathname : `${pathname}/`);
}
