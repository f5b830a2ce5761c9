import { Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ResultContent, ToolResult } from '../../../server/contract.ts';
import { Button } from '../../ui/Button.tsx';
import { Callout, CodeBlock } from '../../ui/Feedback.tsx';
import { copyText } from '../../ui/transfer.ts';
import styles from './try.module.css';

/** More than this makes the page slow to lay out. */
const MAX_SHOWN_CHARACTERS = 50_000;

function Text({ caption, text }: { caption: string; text: string }): ReactNode {
  const count = (length: number): string => length.toLocaleString('en');
  return (
    <div className={styles.part}>
      <div className={styles.caption}>
        <span>{caption}</span>
        <Button variant="ghost" size="small" icon={Copy} onClick={() => copyText(text)}>
          Copy
        </Button>
      </div>
      <CodeBlock>{text.slice(0, MAX_SHOWN_CHARACTERS)}</CodeBlock>
      {text.length > MAX_SHOWN_CHARACTERS && (
        <p className={styles.caption}>
          The first {count(MAX_SHOWN_CHARACTERS)} characters are shown. Copy takes {count(text.length)}.
        </p>
      )}
    </div>
  );
}

/** A resource is named, never fetched. */
function Resource({ caption, uri, about }: { caption: string; uri: string; about: (string | undefined)[] }): ReactNode {
  return (
    <div className={styles.part}>
      <p className={styles.caption}>{caption}</p>
      <code>{uri}</code>
      <p>{about.filter(Boolean).join(' · ')}</p>
    </div>
  );
}

/** Four characters of base64 hold three bytes. */
function byteCountOf(base64: string): number {
  const withoutPadding = base64.replace(/=+$/, '');
  return Math.floor((withoutPadding.length * 3) / 4);
}

function Content({ content }: { content: ResultContent }): ReactNode {
  switch (content.type) {
    case 'text':
      return <Text caption="Text" text={content.text} />;
    case 'image':
      return (
        <div className={styles.part}>
          <p className={styles.caption}>Image ({content.mimeType})</p>
          <img
            className={styles.image}
            alt="Returned by the tool"
            src={`data:${content.mimeType};base64,${content.data}`}
          />
        </div>
      );
    case 'audio':
      // biome-ignore lint/a11y/useMediaCaption: a tool's audio comes with none
      return <audio controls src={`data:${content.mimeType};base64,${content.data}`} />;
    case 'resource_link':
      return (
        <Resource
          caption="Link to a resource"
          uri={content.uri}
          about={[content.name, content.description, content.mimeType]}
        />
      );
    case 'resource': {
      const { uri, text, mimeType, blob = '' } = content.resource;
      if (text !== undefined) return <Text caption={`Resource ${uri}`} text={text} />;
      const bytes = byteCountOf(blob);
      return <Resource caption="Binary resource" uri={uri} about={[mimeType, `${bytes.toLocaleString('en')} bytes`]} />;
    }
  }
}

export function ResultView({ result: { content, structuredContent, cut } }: { result: ToolResult }): ReactNode {
  return (
    <>
      {cut && <Callout tone="warning">{cut}</Callout>}
      {content.map((part, index) => (
        <Content key={index} content={part} />
      ))}
      {structuredContent !== undefined && (
        <Text caption="Structured content" text={JSON.stringify(structuredContent, null, 2)} />
      )}
      {content.length === 0 && structuredContent === undefined && !cut && <p>The tool returned nothing.</p>}
    </>
  );
}
