import {
  acceptCompletion,
  autocompletion,
  type CompletionSource,
  closeBrackets,
  closeBracketsKeymap,
  closeCompletion,
  completeFromList,
  ifNotIn,
} from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { MariaSQL, PostgreSQL, SQLite, sql } from '@codemirror/lang-sql';
import { bracketMatching, HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { Compartment, EditorState } from '@codemirror/state';
import { EditorView, keymap, placeholder } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { type Ref, useEffect, useEffectEvent, useImperativeHandle, useRef } from 'react';
import type { DatabaseKind, Table } from '../../../contract/index.ts';
import '../../transcript/code/colours.css';

const DIALECTS = { postgres: PostgreSQL, mysql: MariaSQL, sqlite: SQLite };
const language = new Compartment();

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: 'var(--code-token-keyword)' },
  { tag: [tags.typeName, tags.standard(tags.name)], color: 'var(--code-token-function)' },
  { tag: [tags.number, tags.bool, tags.null], color: 'var(--code-token-constant)' },
  { tag: tags.string, color: 'var(--code-token-string)' },
  { tag: tags.comment, color: 'var(--code-token-comment)' },
]);

const theme = EditorView.theme({
  '&': { height: '100%' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--font-mono)', fontVariantLigatures: 'none', lineHeight: '1.25rem' },
  '.cm-content': { padding: '8px 0', caretColor: 'var(--color-ink)' },
  '.cm-line': { padding: '0 12px' },
  '.cm-placeholder': { color: 'var(--color-muted)' },
  '&.cm-focused .cm-matchingBracket': { background: 'var(--color-accent-soft)' },
  '.cm-tooltip.cm-tooltip-autocomplete': {
    background: 'var(--color-raised)',
    border: '1px solid var(--color-line-strong)',
    borderRadius: '8px',
    boxShadow: 'var(--shadow-popup)',
    padding: '4px',
    '& > ul': { fontFamily: 'var(--font-mono)' },
    '& > ul > li': { padding: '3px 8px', borderRadius: '4px' },
    '& > ul > li[aria-selected]': { background: 'var(--color-hover)', color: 'var(--color-ink)' },
  },
  '.cm-completionMatchedText': { textDecoration: 'none', color: 'var(--color-accent)' },
  '.cm-completionDetail': { fontStyle: 'normal', color: 'var(--color-muted)' },
});

function languageFor(kind: DatabaseKind, tables: Table[]) {
  const schemas = [...new Set(tables.map(({ schema }) => schema))];
  const namesIn = (schema: string) =>
    Object.fromEntries(
      tables
        .filter((table) => table.schema === schema)
        .map(({ name, columns }) => [name.replaceAll('.', '\\.'), columns.map((column) => column.name)]),
    );
  const support = sql({
    dialect: DIALECTS[kind],
    schema: Object.fromEntries(schemas.map((schema) => [schema, namesIn(schema)])),
    defaultSchema: schemas[0],
    upperCaseKeywords: true,
  });
  // The language itself offers a column only after its table's name and a dot.
  const bareColumns: CompletionSource = (context) => {
    if (context.matchBefore(/\.\w*/)) return null;
    const words = new Set(context.state.doc.toString().match(/\w+/g));
    const columns = tables.filter(({ name }) => words.has(name)).flatMap((table) => table.columns);
    return completeFromList(columns.map(({ name, type }) => ({ label: name, detail: type, boost: 1 })))(context);
  };
  const autocomplete = ifNotIn(['String', 'LineComment', 'BlockComment'], bareColumns);
  return [support, support.language.data.of({ autocomplete })];
}

export interface EditorHandle {
  /** The selection, or else everything. */
  statement(): string;
  /** Adds a statement below what is there, and selects it, so that it alone runs. */
  append(text: string): void;
}

interface Props {
  ref: Ref<EditorHandle>;
  kind: DatabaseKind;
  tables: Table[] | undefined;
  draft: { get(): string; set(text: string): void };
  onRun(): void;
}

export function Editor({ ref, kind, tables, draft, onRun }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  /** Keeps the undo history while the panel is behind another tab. */
  const kept = useRef<EditorState>(null);
  const run = useEffectEvent((editor: EditorView) => {
    closeCompletion(editor);
    onRun();
    return true;
  });

  useEffect(() => {
    const extensions = [
      keymap.of([
        { key: 'Mod-Enter', run },
        { key: 'Tab', run: acceptCompletion },
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      history(),
      closeBrackets(),
      bracketMatching(),
      autocompletion({ icons: false }),
      syntaxHighlighting(colours),
      theme,
      language.of([]),
      placeholder('SELECT …'),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': 'SQL', 'data-entry': '' }),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && draft.set(state.doc.toString())),
    ];
    const state = kept.current ?? EditorState.create({ doc: draft.get(), extensions });
    const editor = new EditorView({ state, parent: parent.current as HTMLElement });
    view.current = editor;
    return () => {
      kept.current = editor.state;
      editor.destroy();
    };
  }, [draft]);

  useEffect(
    () => view.current?.dispatch({ effects: language.reconfigure(languageFor(kind, tables ?? [])) }),
    [kind, tables],
  );

  useImperativeHandle(ref, () => ({
    statement() {
      const { state } = view.current as EditorView;
      const { from, to, empty } = state.selection.main;
      return empty ? state.doc.toString() : state.sliceDoc(from, to);
    },
    append(text) {
      const editor = view.current as EditorView;
      const before = editor.state.doc.toString().trimEnd();
      const insert = before.endsWith(text) ? '' : `${before && '\n\n'}${text}`;
      const end = before.length + insert.length;
      editor.dispatch({
        changes: { from: before.length, to: editor.state.doc.length, insert },
        selection: { anchor: end - text.length, head: end },
        scrollIntoView: true,
      });
      editor.focus();
    },
  }));

  return (
    <div
      ref={parent}
      className="h-36 max-h-[70%] min-h-16 shrink-0 resize-y overflow-hidden border-b focus-within:border-accent max-sm:text-[16px]"
    />
  );
}
