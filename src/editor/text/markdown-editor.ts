import { autocompletion, type CompletionContext, type CompletionResult } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { markdownLanguage } from '@codemirror/lang-markdown';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { search, searchKeymap } from '@codemirror/search';
import type { Extension } from '@codemirror/state';
import { Decoration, EditorView, keymap, MatchDecorator, ViewPlugin } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { findVariables } from '../../workflow/variables.ts';
import type { VariableOption } from '../store/variables.ts';

const MARKDOWN = HighlightStyle.define([
  { tag: tags.heading, color: 'var(--accent)', fontWeight: '650' },
  { tag: tags.strong, fontWeight: '650' },
  { tag: tags.emphasis, fontStyle: 'italic' },
  { tag: tags.monospace, color: 'var(--hue-teal)', fontFamily: 'var(--mono)' },
  { tag: [tags.link, tags.url], color: 'var(--hue-blue)' },
  { tag: [tags.processingInstruction, tags.quote, tags.comment], color: 'var(--text-muted)' },
]);

const LOOK = EditorView.theme({
  '&': { height: '100%' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'inherit', lineHeight: '1.6' },
  '.cm-content': { padding: '12px 8px', caretColor: 'var(--text)' },
  '.cm-variable': { padding: '1px 2px', borderRadius: '4px', background: 'var(--accent-tint)', color: 'var(--accent)' },
  '.cm-panels, .cm-tooltip': { border: 'none', background: 'var(--surface-sunken)', color: 'var(--text)' },
  '.cm-tooltip': { border: '1px solid var(--border-strong)', borderRadius: '6px' },
  '.cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]': {
    background: 'var(--accent-solid)',
    color: 'var(--on-solid)',
  },
  '.cm-textfield, .cm-button': {
    border: '1px solid var(--border-strong)',
    borderRadius: '6px',
    background: 'var(--surface)',
    fontSize: 'var(--text-sm)',
  },
  '.cm-panel.cm-search label': { fontSize: 'var(--text-sm)' },
  '.cm-searchMatch': { background: 'color-mix(in srgb, var(--warning) 25%, transparent)' },
});

const CHIPS = new MatchDecorator({
  regexp: /\$?\{\{[^{}\n]{1,250}\}\}/g,
  decorate(add, _from, to, [text]) {
    for (const { raw } of findVariables(text)) add(to - raw.length, to, Decoration.mark({ class: 'cm-variable' }));
  },
});

const chips = ViewPlugin.define(
  (view) => ({
    decorations: CHIPS.createDeco(view),
    update(update) {
      this.decorations = CHIPS.updateDeco(update, this.decorations);
    },
  }),
  { decorations: ({ decorations }) => decorations },
);

function completeVariable(context: CompletionContext, variables: () => VariableOption[]): CompletionResult | null {
  const typed = context.matchBefore(/\{\{[^\s{}]*/);
  if (!typed) return null;
  const closing = context.state.sliceDoc(context.pos, context.pos + 2) === '}}' ? '' : '}}';
  return {
    from: typed.from + 2,
    options: variables().map(({ path, detail }) => ({ label: path, detail, apply: path + closing })),
  };
}

export function editorExtensions(label: string, isMarkdown: boolean, variables?: () => VariableOption[]): Extension {
  return [
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ 'aria-label': label, spellcheck: String(isMarkdown), tabindex: '0' }),
    LOOK,
    history(),
    search({ top: true }),
    keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
    isMarkdown ? [markdownLanguage, syntaxHighlighting(MARKDOWN)] : [],
    variables
      ? [chips, autocompletion({ icons: false, override: [(context) => completeVariable(context, variables)] })]
      : [],
  ];
}
