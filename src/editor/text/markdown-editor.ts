import {
  acceptCompletion,
  autocompletion,
  type CompletionContext,
  type CompletionResult,
} from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { markdownLanguage } from '@codemirror/lang-markdown';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { search, searchKeymap } from '@codemirror/search';
import { EditorState, type Extension, Prec } from '@codemirror/state';
import { Decoration, EditorView, keymap, MatchDecorator, ViewPlugin } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { findVariables } from '../../workflow/variables.ts';
import type { VariableOption } from '../store/variables.ts';
import { partialVariableAt } from './completion.ts';

const MARKDOWN_STYLE = HighlightStyle.define([
  { tag: tags.heading, color: 'var(--accent)', fontWeight: '650' },
  { tag: tags.strong, fontWeight: '650' },
  { tag: tags.emphasis, fontStyle: 'italic' },
  { tag: tags.monospace, color: 'var(--hue-teal)', fontFamily: 'var(--mono)' },
  { tag: [tags.link, tags.url], color: 'var(--hue-blue)' },
  { tag: [tags.processingInstruction, tags.quote, tags.comment], color: 'var(--text-muted)' },
]);

const THEME = EditorView.theme({
  '&': { height: '100%' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'inherit', lineHeight: '1.6' },
  '.cm-content': { padding: '12px 8px', caretColor: 'var(--text)' },
  '.cm-variable': { padding: '1px 2px', borderRadius: '4px', background: 'var(--accent-tint)', color: 'var(--accent)' },
  '.cm-tooltip': {
    padding: '4px',
    border: '1px solid var(--border)',
    borderRadius: '8px',
    background: 'var(--surface-raised)',
    boxShadow: 'var(--shadow)',
  },
  '.cm-tooltip.cm-tooltip-autocomplete > ul': { maxHeight: '16em', fontFamily: 'inherit' },
  '.cm-tooltip.cm-tooltip-autocomplete > ul > li': { padding: '6px 8px', borderRadius: 'var(--radius-sm)' },
  '.cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]': {
    background: 'var(--accent-tint)',
    color: 'inherit',
  },
  '.cm-completionLabel': { fontFamily: 'var(--mono)', fontSize: 'var(--text-sm)' },
  '.cm-completionDetail': {
    marginLeft: '12px',
    color: 'var(--text-muted)',
    fontSize: 'var(--text-sm)',
    fontStyle: 'normal',
  },
  '.cm-searchMatch': { background: 'color-mix(in srgb, var(--warning) 25%, transparent)' },
  '.cm-searchMatch-selected': { outline: '2px solid var(--warning)' },
});

/** The library's own words for the find bar are in lower case. */
const PHRASES = EditorState.phrases.of({
  next: 'Next',
  previous: 'Previous',
  'match case': 'Match case',
  regexp: 'Regular expression',
  'by word': 'Whole words',
  Replace: 'Replace with',
  replace: 'Replace',
  'replace all': 'Replace all',
  close: 'Close find',
});

/** Finds the variables in the text, and marks each so that it is drawn as a coloured chip. */
const CHIP_MATCHER = new MatchDecorator({
  regexp: /\$?\{\{[^{}\n]{1,250}\}\}/g,
  decorate(add, _from, to, [text]) {
    // The match may begin with a `$` that is not part of the variable, so count back from its end.
    for (const { raw } of findVariables(text)) add(to - raw.length, to, Decoration.mark({ class: 'cm-variable' }));
  },
});

const chips = ViewPlugin.define(
  (view) => ({
    decorations: CHIP_MATCHER.createDeco(view),
    update(update) {
      this.decorations = CHIP_MATCHER.updateDeco(update, this.decorations);
    },
  }),
  { decorations: ({ decorations }) => decorations },
);

function variableExtensions(variables: () => VariableOption[]): Extension {
  function complete({ state, pos }: CompletionContext): CompletionResult | null {
    const line = state.doc.lineAt(pos);
    const partial = partialVariableAt(line.text, pos - line.from, variables);
    if (!partial) return null;
    const options = partial.options.map(({ path, detail }) => ({ label: path, detail, apply: `{{${path}}}` }));
    // The options already match what has been typed, so the library must not filter them again.
    return { from: line.from + partial.from, to: line.from + partial.to, options, filter: false };
  }
  return [
    // The lowest precedence wraps a chip around a search match. Otherwise the match would split the chip.
    Prec.lowest(chips),
    autocompletion({ icons: false, override: [complete], activateOnTypingDelay: 0, interactionDelay: 0 }),
    keymap.of([{ key: 'Tab', run: acceptCompletion }]),
  ];
}

export interface TextEditorOptions {
  label: string;
  isMarkdown: boolean;
  variables?(): VariableOption[];
}

export function editorExtensions({ label, isMarkdown, variables }: TextEditorOptions): Extension {
  return [
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ 'aria-label': label, spellcheck: String(isMarkdown), tabindex: '0' }),
    THEME,
    PHRASES,
    history(),
    search({ top: true }),
    keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
    isMarkdown ? [markdownLanguage, syntaxHighlighting(MARKDOWN_STYLE)] : [],
    variables ? variableExtensions(variables) : [],
  ];
}
