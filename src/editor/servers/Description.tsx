// Shows a server's markdown. It loads nothing, and hides no text that an agent would read.
import { fromMarkdown } from 'mdast-util-from-markdown';
import { Fragment, type ReactNode, useMemo } from 'react';
import type { ParsedBlock } from '../../import/markdown/parse.ts';
import { revealHidden } from '../../workflow/mcp/server-text.ts';
import styles from './Description.module.css';
import { isWebAddress } from './display.ts';

/** The parser can be slow on longer text, so that is shown as it is. */
const MAX_PARSED_CHARACTERS = 8000;
const MAX_SUMMARY_CHARACTERS = 300;
const MAX_DEPTH = 12;

function renderAll(nodes: ParsedBlock[], source: string, depth = 0): ReactNode {
  return nodes.map((node, index) => <Fragment key={index}>{render(node, source, depth)}</Fragment>);
}

/** HTML, images and whatever else has no case here appear as they were written. */
function render(node: ParsedBlock, source: string, depth: number): ReactNode {
  const written = source.slice(node.position?.start.offset, node.position?.end.offset);
  if (depth > MAX_DEPTH) return written;
  const children = 'children' in node && renderAll(node.children, source, depth + 1);
  switch (node.type) {
    case 'text':
      // A character reference, such as &#8203;, can also stand for a hidden character.
      return revealHidden(node.value);
    case 'paragraph':
      return <p>{children}</p>;
    case 'heading':
      return <p className={styles.heading}>{children}</p>;
    case 'strong':
      return <strong>{children}</strong>;
    case 'emphasis':
      return <em>{children}</em>;
    case 'inlineCode':
      return <code>{node.value}</code>;
    case 'code':
      // `meta` is the text after the language on the opening fence. Showing only the code would hide it.
      return <pre>{node.meta ? written : node.value}</pre>;
    case 'blockquote':
      return <blockquote>{children}</blockquote>;
    case 'list':
      return node.ordered ? <ol start={node.start ?? 1}>{children}</ol> : <ul>{children}</ul>;
    case 'listItem':
      return <li>{children}</li>;
    case 'link':
      // Rendering a link would hide its title, and an address that is not a web address could run a script.
      if (node.title || !isWebAddress(node.url)) return written;
      // A link that is written as <address> has no text of its own.
      return <Link url={node.url}>{!written.startsWith('<') && children}</Link>;
    default:
      return written;
  }
}

/** Only the address is a link, so that its text cannot disguise where it leads. */
function Link({ url, children }: { url: string; children: ReactNode }): ReactNode {
  const address = (
    <a href={url} target="_blank" rel="noreferrer">
      {revealHidden(url)}
    </a>
  );
  if (!children) return address;
  return (
    <>
      {children} ({address})
    </>
  );
}

export function Description({ text }: { text: string }): ReactNode {
  const content = useMemo(() => {
    const source = revealHidden(text);
    if (source.length > MAX_PARSED_CHARACTERS) return source;
    return renderAll(fromMarkdown(source).children, source);
  }, [text]);
  return <div className={styles.description}>{content}</div>;
}

/** The node's text without markup. Spaces stand for line breaks and images, and follow paragraphs and headings. */
function plainTextOf(node: ParsedBlock): string {
  if ('value' in node) return node.value;
  if (!('children' in node)) return ' ';
  const text = node.children.map(plainTextOf).join('');
  return node.type === 'paragraph' || node.type === 'heading' ? `${text} ` : text;
}

/** The start of a description without its markup, for a list of tools. */
export function summaryOf(text: string): string {
  const start = text.slice(0, MAX_SUMMARY_CHARACTERS);
  const mayHaveMarkup = /[*`#[]/.test(start);
  const plain = mayHaveMarkup ? fromMarkdown(start).children.map(plainTextOf).join('') : start;
  return revealHidden(plain.trim()) + (start.length < text.length ? '…' : '');
}
