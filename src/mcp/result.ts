import { MAX_NESTING } from '../workflow/limits.ts';
import { isRecord, optionalText, recordOf } from '../workflow/values.ts';
import type { ResultContent, ToolResult } from './types.ts';

/** Returns the text with its secrets masked. */
export type Mask = (text: string) => string;

const MAX_TEXT = 200_000;
const MAX_BINARY = 8_000_000;
const MAX_ITEMS = 200;
/** Base64 holds three bytes in four characters. */
const BYTES_PER_BASE64_CHARACTER = 0.75;

/** Converts whatever a server answered into content that can be shown, with secrets masked. */
export function toToolResult(raw: Record<string, unknown>, mask: Mask): ToolResult {
  // `content` should be a list, but a single item is accepted too.
  const items = [raw.content ?? []].flat();
  const result: ToolResult = { content: items.map((item) => toContent(item, mask)) };
  if (raw.structuredContent !== undefined) result.structuredContent = masked(raw.structuredContent, mask);
  if (raw.isError === true) result.isError = true;
  return result;
}

/** A copy of a JSON value with the secrets masked in all its texts and keys. */
function masked(value: unknown, mask: Mask, depth = 0): unknown {
  if (typeof value === 'string') return mask(value);
  if (typeof value !== 'object' || value === null) return value;
  if (depth > MAX_NESTING) return '(nested too deeply)';
  if (Array.isArray(value)) return value.map((item) => masked(item, mask, depth + 1));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [mask(key), masked(item, mask, depth + 1)]));
}

function toContent(item: unknown, mask: Mask): ResultContent {
  const { type, text, data, mimeType, uri, name, description, resource } = recordOf(item);
  const maskedText = (value: unknown): string | undefined => (typeof value === 'string' ? mask(value) : undefined);
  if (type === 'text' && typeof text === 'string') return { type, text: mask(text) };
  const isMedia = type === 'image' || type === 'audio';
  if (isMedia && typeof data === 'string' && typeof mimeType === 'string') return { type, mimeType, data };
  if (type === 'resource_link' && typeof uri === 'string') {
    return {
      type,
      uri: mask(uri),
      name: maskedText(name),
      description: maskedText(description),
      mimeType: optionalText(mimeType),
    };
  }
  if (type === 'resource' && isRecord(resource) && typeof resource.uri === 'string') {
    const fields = {
      mimeType: optionalText(resource.mimeType),
      text: maskedText(resource.text),
      blob: optionalText(resource.blob),
    };
    return { type, resource: { uri: mask(resource.uri), ...fields } };
  }
  // An item that is malformed, or of an unknown type, is shown as its JSON.
  return { type: 'text', text: JSON.stringify(masked(item, mask), null, 2) };
}

/** How many more characters of text and of base64 a result may have, and whether anything has been cut so far. */
interface Budget {
  text: number;
  binary: number;
  isCut: boolean;
}

/** Returns as much of the text as the budget allows, and takes that from the budget. */
function fitText(text: string, budget: Budget): string {
  if (text.length <= budget.text) {
    budget.text -= text.length;
    return text;
  }
  // A cut must not leave half of a character such as an emoji.
  const kept = text.slice(0, budget.text).replace(/[\uD800-\uDBFF]$/, '');
  budget.text = 0;
  budget.isCut = true;
  return `${kept}…`;
}

/** Fits an item into the budget. Its texts are shortened, but binary data is kept whole or replaced by a note. */
function fitItem(item: ResultContent, budget: Budget): ResultContent {
  if (item.type === 'text') return { ...item, text: fitText(item.text, budget) };
  if (item.type === 'resource_link') {
    const uri = fitText(item.uri, budget);
    return { ...item, uri, description: item.description && fitText(item.description, budget) };
  }
  const base64 = item.type === 'resource' ? item.resource.blob : item.data;
  const size = base64?.length ?? 0;
  if (size > budget.binary) {
    budget.isCut = true;
    return { type: 'text', text: `(${item.type} of ${sizeText(size * BYTES_PER_BASE64_CHARACTER)}, left out)` };
  }
  budget.binary -= size;
  if (item.type !== 'resource' || !item.resource.text) return item;
  return { ...item, resource: { ...item.resource, text: fitText(item.resource.text, budget) } };
}

/** Keeps content until the limits on items, text and binary data are used up. */
function cutContent(items: ResultContent[]): { content: ResultContent[]; isCut: boolean } {
  const budget: Budget = { text: MAX_TEXT, binary: MAX_BINARY, isCut: items.length > MAX_ITEMS };
  const content = items.slice(0, MAX_ITEMS).map((item) => fitItem(item, budget));
  return { content, isCut: budget.isCut };
}

/** Cuts a result to a size that a page or a terminal can show. `cut` then says so. */
export function cutResult(result: ToolResult): ToolResult {
  const { structuredContent, ...rest } = result;
  const structuredText = JSON.stringify(structuredContent) ?? '';
  const structuredFits = structuredText.length <= MAX_TEXT;
  // If the structured content is too large and there is no other, its beginning is shown as text.
  const isShownAsText = !structuredFits && result.content.length === 0;
  const { content, isCut } = cutContent(isShownAsText ? [{ type: 'text', text: structuredText }] : result.content);
  if (structuredFits && !isCut) return result;

  const size = sizeText(Buffer.byteLength(JSON.stringify(result)));
  if (structuredFits) return { ...result, content, cut: `The result is ${size}, so it was cut.` };
  return { ...rest, content, cut: `The result is ${size}, so it was cut, and its structured content left out.` };
}

const sizeText = (bytes: number): string =>
  bytes < 1024 * 1024 ? `${Math.ceil(bytes / 1024)} kB` : `${(bytes / 1024 / 1024).toFixed(1)} MB`;

/** The result as plain text, with a line in place of each image or binary resource. */
export function resultText({ content, structuredContent }: ToolResult): string {
  if (content.length === 0 && structuredContent !== undefined) return JSON.stringify(structuredContent, null, 2);
  const textOf = (item: ResultContent): string => {
    if (item.type === 'text') return item.text;
    if (item.type === 'resource_link') return `[link: ${item.uri}]`;
    if (item.type === 'resource') return item.resource.text ?? `[resource: ${item.resource.uri}]`;
    return `[${item.type}: ${item.mimeType}, ${sizeText(item.data.length * BYTES_PER_BASE64_CHARACTER)}]`;
  };
  return content.map(textOf).join('\n');
}
