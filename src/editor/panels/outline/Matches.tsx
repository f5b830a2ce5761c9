import type { ReactNode } from 'react';
import type { FlowId, Workflow } from '../../../workflow/document.ts';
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
import { titleOf, type WorkflowNode } from '../../../workflow/node.ts';
import { applyAndNotify, useDocument } from '../../store/document.ts';
import { openDialog, revealNode, showPanel } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { Checkbox, TextInput } from '../../ui/Field.tsx';
import { labelOf, subFlowName } from './fields.ts';
import styles from './Outline.module.css';

const MAX_TEXTS = 100;
const MAX_MATCHES_PER_TEXT = 5;
const CONTEXT_LENGTH = 40;

interface MatchingText {
  key: string;
  title: string;
  text: string;
  ranges: [number, number][];
  show(): void;
  replace(workflow: Workflow, replacement: string): Workflow;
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
    replace: (latest, replacement) => replaceInOuterText(latest, field, search, replacement),
  }));
}

function searchStep(workflow: Workflow, node: WorkflowNode, flowId: FlowId, search: Search): MatchingText[] {
  return textFieldsOf(node).map((field) => {
    const titleParts = [subFlowName(workflow, flowId), titleOf(node), labelOf(node, field)];
    const place = { nodeId: node.id, flowId, field };
    return {
      key: [flowId, node.id, field.path].join(),
      title: titleParts.filter(Boolean).join(' · '),
      text: field.text,
      show: () => revealNode(node.id, flowId),
      ranges: matchesIn(field.text, search, envNamesAt(node, field.path)),
      replace: (latest, replacement) => replaceInText(latest, place, search, replacement),
    };
  });
}

function searchStepTexts(workflow: Workflow, search: Search): MatchingText[] {
  return allFlows(workflow).flatMap(({ flow, flowId }) =>
    nodesInOrder(flow).flatMap((node) => searchStep(workflow, node, flowId, search)),
  );
}

function findAll(workflow: Workflow, search: Search): MatchingText[] {
  const texts = [...searchOuterTexts(workflow, search), ...searchStepTexts(workflow, search)];
  return texts.filter(({ ranges }) => ranges.length > 0);
}

const matchCount = (count: number): string => `${count.toLocaleString('en')} ${count === 1 ? 'match' : 'matches'}`;

export interface SearchAndReplace extends Search {
  replacement: string;
}

export function Matches({
  search,
  onChange,
}: {
  search: SearchAndReplace;
  onChange(search: SearchAndReplace): void;
}): ReactNode {
  const { replacement } = search;
  const workflow = useDocument((state) => state.workflow);
  const texts = findAll(workflow, search);
  const count = texts.reduce((sum, { ranges }) => sum + ranges.length, 0);

  function replaceAll(): void {
    applyAndNotify(`Replaced ${matchCount(count)}`, (latest) => replaceEverywhere(latest, search, replacement));
  }

  return (
    <>
      <div className={styles.replace}>
        <TextInput
          aria-label="Replace with"
          placeholder="Replace with"
          value={replacement}
          onChange={({ target }) => onChange({ ...search, replacement: target.value })}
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
        {texts.slice(0, MAX_TEXTS).map((matching) => (
          <MatchesInText key={matching.key} matching={matching} replacement={replacement} />
        ))}
        {texts.length > MAX_TEXTS && (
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
      {ranges.slice(0, MAX_MATCHES_PER_TEXT).map(([from, to]) => (
        <MatchInContext key={from} text={text} from={from} to={to} />
      ))}
      {ranges.length > MAX_MATCHES_PER_TEXT && <p>And {ranges.length - MAX_MATCHES_PER_TEXT} more.</p>}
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
