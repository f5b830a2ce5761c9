import { Plug, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Reply } from '../../server/contract.ts';
import { backend } from '../backend/backend.ts';
import { openCreated } from '../files/actions.ts';
import { Badge, CodeBlock } from '../ui/Feedback.tsx';
import { counted } from '../ui/format.ts';
import { confirm } from '../ui/notices.ts';
import { useOneAtATime } from '../ui/use-one-at-a-time.ts';
import home from './Home.module.css';
import styles from './Templates.module.css';
import { Thumbnail } from './Thumbnail.tsx';

type TemplateSummary = Reply<'GET templates'>[number];

function confirmServers({ title, missingServers }: TemplateSummary): Promise<boolean> {
  return confirm({
    title,
    confirmLabel: 'Add and open',
    message: (
      <div className={styles.servers}>
        {missingServers.map(({ name, command }) => (
          <div key={name}>
            <p>
              This template adds the MCP server <strong>{name}</strong> to <code>.mcp.json</code>:
            </p>
            <CodeBlock>{command}</CodeBlock>
          </div>
        ))}
        <p>Runsheet starts it only after you trust it in the editor. It needs no account or key.</p>
      </div>
    ),
  });
}

async function startFrom(template: TemplateSummary): Promise<void> {
  if (template.missingServers.length > 0 && !(await confirmServers(template))) return;
  await openCreated(backend.templates.use({ id: template.id }));
}

export function Templates({ templates }: { templates: TemplateSummary[] }): ReactNode {
  const start = useOneAtATime(startFrom);
  return (
    <section className={home.section} aria-labelledby="templates">
      <header>
        <h2 id="templates">Start from a template</h2>
      </header>
      <ul className={styles.grid}>
        {templates.map((template) => (
          <li key={template.id} className={styles.card}>
            <div className={styles.picture}>
              <Thumbnail sketch={template.outline.sketch} icons />
            </div>
            <h3>
              <button type="button" className={styles.use} onClick={() => start(template)}>
                {template.title}
              </button>
            </h3>
            <p>{template.summary}</p>
            <div className={styles.facts}>
              <Badge>{counted(template.outline.stepCount, 'step')}</Badge>
              {template.phases.length > 0 && (
                <Badge tone="success" title={`Phases: ${template.phases.join(', ')}`}>
                  <ShieldCheck />
                  Phases for policy checks
                </Badge>
              )}
              {template.bringsServer && (
                <Badge tone="accent">
                  <Plug />
                  MCP server included
                </Badge>
              )}
            </div>
          </li>
        ))}
      </ul>
    </section>
  );
}
