import type { ReactNode } from 'react';
import type { Workflow } from '../../../workflow/document.ts';
import {
  envNamesAt,
  matchesIn,
  type OuterText,
  outerTextsOf,
  replaceEverywhere,
  replaceInOuterText,
  replaceInText,
  type Search,
  textFieldsOf,
} from '../../../workflow/edits/text.ts';
import { allFlows } from '../../../workflow/flows.ts';
import { nodesInOrder } from '../../../workflow/graph/order.ts';
import { titleOf } from '../../../workflow/node.ts';
import { applyAndNotify, useDocument } from '../../store/document.ts';
import { openDialog, revealNode, showPanel } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { Checkbox, TextInput } from '../../ui/Field.tsx';
import { labelOf, subFlowName } from './fields.ts';
import styles from './Outline.module.css';

const MAX_TEXTS = 100;
const MAX_IN_TEXT = 5;
const CONTEXT_LENGTH = 40;

interface MatchingText {
  key: string;
  title: string;
  text: string;
  ranges: [number, number][];
  show(): void;
  replace(workflow: Workflow, by: string): Workflow;
}

function showOuterText({ nodeId, flowId, hookId }: OuterText): void {
  if (hookId !== undefined) showPanel('hooks');
  else if (nodeId !== undefined) revealNode(nodeId, flowId);
  else openDialog({ name: 'settings' });
}

/** Searches the texts that are not part of a step's data, such as those of the settings and the hooks. */
function searchOuterTexts(workflow: Workflow, search: Search): MatchingText[] {
  return outerTextsOf(workflow).map((field) => ({
    key: field.path.join(),
    title: field.title,
    text: field.text,
    show: () => showOuterText(field),
    ranges: matchesIn(field.text, search),
    replace: (now: Workflow, by: string) => replaceInOuterText(now, field, search, by),
  }));
}

function searchStepTexts(workflow: Workflow, search: Search): MatchingText[] {
  return allFlows(workflow).flatMap(({ flow, flowId }) =>
    nodesInOrder(flow).flatMap((node) =>
      textFieldsOf(node).map((field) => ({
        key: [flowId, node.id, field.path].join(),
        title: [subFlowName(workflow, flowId), titleOf(node), labelOf(node, field)].filter(Boolean).join(' · '),
        text: field.text,
        show: () => revealNode(node.id, flowId),
        ranges: matchesIn(field.text, search, envNamesAt(node, field.path)),
        replace: (now: Workflow, by: string) => replaceInText(now, { nodeId: node.id, flowId, field }, search, by),
      })),
    ),
  );
}

function findAll(workflow: Workflow, search: Search): MatchingText[] {
  const texts = [...searchOuterTexts(workflow, search), ...searchStepTexts(workflow, search)];
  return texts.filter(({ ranges }) => ranges.length > 0);
}

const matchCount = (count: number): string => `${count.toLocaleString('en')} ${count === 1 ? 'match' : 'matches'}`;

export interface SearchAndReplace extends Search {
  by: string;
}

export function Matches({
  search,
  onChange,
}: {
  search: SearchAndReplace;
  onChange(search: SearchAndReplace): void;
}): ReactNode {
  const { by } = search;
  const workflow = useDocument((state) => state.workflow);
  const found = findAll(workflow, search);
  const count = found.reduce((sum, { ranges }) => sum + ranges.length, 0);

  function replaceAll(): void {
    applyAndNotify(`Replaced ${matchCount(count)}`, (now) => replaceEverywhere(now, search, by));
  }

  return (
    <>
      <div className={styles.replace}>
        <TextInput
          aria-label="Replace with"
          placeholder="Replace with"
          value={by}
          onChange={({ target }) => onChange({ ...search, by: target.value })}
        />
        <Button disabled={count === 0} onClick={replaceAll}>
          Replace all
        </Button>
        <Checkbox
          label="Match case"
          checked={search.matchCase}
          onChange={({ target }) => onChange({ ...search, matchCase: target.checked })}
        />
        <p className="note" role="status">
          {matchCount(count)}
        </p>
      </div>
      <div className={styles.document}>
        {found.slice(0, MAX_TEXTS).map((matching) => (
          <MatchesInText key={matching.key} matching={matching} replacement={by} />
        ))}
        {found.length > MAX_TEXTS && (
          <p className="note">Only the first {MAX_TEXTS} texts are shown. Replace all covers the rest too.</p>
        )}
        <p className="note">
          Names inside {'{{variables}}'} are left out. To change those, rename the step or the input.
        </p>
      </div>
    </>
  );
}

function MatchesInText({ matching, replacement }: { matching: MatchingText; replacement: string }): ReactNode {
  const { title, text, ranges } = matching;

  function replace(): void {
    applyAndNotify(`Replaced ${matchCount(ranges.length)}`, (workflow) => matching.replace(workflow, replacement));
  }

  return (
    <div className={styles.found}>
      <button type="button" onClick={matching.show}>
        {title}
      </button>
      <Button size="small" aria-label={`Replace in ${title}`} onClick={replace}>
        Replace
      </Button>
      {ranges.slice(0, MAX_IN_TEXT).map(([from, to]) => (
        <MatchInContext key={from} text={text} from={from} to={to} />
      ))}
      {ranges.length > MAX_IN_TEXT && <p>And {ranges.length - MAX_IN_TEXT} more.</p>}
    </div>
  );
}

function MatchInContext({ text, from, to }: { text: string; from: number; to: number }): ReactNode {
  const start = Math.max(0, from - CONTEXT_LENGTH);
  const end = to + CONTEXT_LENGTH;
  return (
    <p>
      {start > 0 && '…'}
      {text.slice(start, from)}
      <mark>{text.slice(from, to)}</mark>
      {text.slice(to, end)}
      {end < text.length && '…'}
    </p>
  );
}
