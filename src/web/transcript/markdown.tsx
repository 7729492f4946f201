import './markdown.css';
import { ImageOff } from 'lucide-react';
import { Component, memo, type ReactNode, useMemo, useState } from 'react';
import { type Components, defaultRemarkPlugins, Streamdown } from 'streamdown/core';
import { CodeBlock } from './code/code-block.tsx';
import { Folded, PlainText } from './long-text.tsx';
import { splitSections } from './sections.ts';

const FOLDED_CHARS = 100_000;
const PREVIEW_CHARS = 2000;
/** Parsing is not linear on every input, so a longer run without a paragraph break stays plain. */
const PARSED_CHARS = 16_000;

/** Only the web and mail are linked. Any other target, such as a path, would lead into this app. */
function Link({ href = '', children }: { href?: string; children?: ReactNode }) {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

/** Streamdown's own elements carry another design's classes; markdown.css styles the bare ones. */
const BARE = 'p h1 h2 h3 h4 h5 h6 ul ol li hr strong blockquote code thead tbody tr th td sup sub section'.split(' ');

const components: Components = {
  ...Object.fromEntries(BARE.map((tag) => [tag, tag])),
  a: ({ href, children }) => <Link href={href}>{children}</Link>,
  // Loading an image would let an agent send what it has read to any address.
  img: ({ src, alt }) => (
    <Link href={src}>
      <ImageOff size={13} aria-hidden className="mr-1 inline align-[-2px]" />
      {alt || 'Image'}
    </Link>
  ),
  input: ({ checked }) => (
    <input type="checkbox" checked={!!checked} disabled aria-label={checked ? 'Done' : 'Not done'} />
  ),
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div tabIndex={0} className="w-fit max-w-full overflow-x-auto rounded-lg border">
      <table>{children}</table>
    </div>
  ),
  pre({ node }) {
    const code = node?.children[0];
    if (code?.type !== 'element') return null;
    const text = code.children.map((child) => (child.type === 'text' ? child.value : '')).join('');
    const label = String(code.properties.className ?? '').replace('language-', '');
    return <CodeBlock code={text.replace(/\n$/, '')} label={label} />;
  },
};

/** Without the plugin for raw HTML, Streamdown shows it as text. */
const NO_PLUGINS: [] = [];

/** As a paragraph, a block of raw HTML keeps its lines. */
const htmlAsParagraphs = () => (root: { children: { type: string }[] }) => {
  root.children = root.children.map((node) => (node.type === 'html' ? { type: 'paragraph', children: [node] } : node));
};
const remarkPlugins = [...Object.values(defaultRemarkPlugins), htmlAsParagraphs];

/** Thousands of nested quotes or lists overflow the parser's stack. Such text shows as it is. */
class OrPlain extends Component<{ text: string; children: ReactNode }> {
  override state = { failed: false };
  static getDerivedStateFromError = () => ({ failed: true });
  override render() {
    return this.state.failed ? <PlainText text={this.props.text} /> : this.props.children;
  }
}

/** A section that is not `eager` stays plain until it comes into view. */
const Prose = memo(({ text, streaming, eager }: { text: string; streaming: boolean; eager: boolean }) => {
  const [seen, setSeen] = useState(eager);
  if (text.length > PARSED_CHARS) return <PlainText text={text} />;
  if (seen) {
    return (
      <OrPlain text={text}>
        <Streamdown
          className="space-y-2.5"
          parseIncompleteMarkdown={streaming}
          components={components}
          rehypePlugins={NO_PLUGINS}
          remarkPlugins={remarkPlugins}
        >
          {text}
        </Streamdown>
      </OrPlain>
    );
  }
  const watch = (element: HTMLDivElement) => {
    const observer = new IntersectionObserver((entries) => setSeen(entries.some((entry) => entry.isIntersecting)));
    observer.observe(element);
    return () => observer.disconnect();
  };
  return (
    <div ref={watch} className="whitespace-pre-wrap [contain-intrinsic-block-size:auto_40lh] [content-visibility:auto]">
      {text}
    </div>
  );
});

export function Sections({ text, streaming = false }: { text: string; streaming?: boolean }) {
  const sections = useMemo(() => splitSections(text), [text]);
  return (
    <div className="markdown space-y-2.5">
      {sections.map((section, index) => {
        if (section.type === 'code') return <CodeBlock key={section.at} code={section.text} label={section.label} />;
        const last = index === sections.length - 1;
        const eager = last || section.at < PARSED_CHARS;
        return <Prose key={section.at} text={section.text} streaming={streaming && last} eager={eager} />;
      })}
    </div>
  );
}

export default function Markdown({ text, streaming }: { text: string; streaming?: boolean }) {
  if (text.length < FOLDED_CHARS) return <Sections text={text} streaming={streaming} />;
  const preview = streaming ? (
    <PlainText text={`…${text.slice(-PREVIEW_CHARS)}`} />
  ) : (
    <Sections text={`${text.slice(0, PREVIEW_CHARS)}…`} />
  );
  return (
    <Folded text={text} preview={preview}>
      <Sections text={text} streaming={streaming} />
    </Folded>
  );
}
