import { Check, Copy } from 'lucide-react';
import { useState } from 'react';
import { IconButton } from './button.tsx';
import { toast } from './toast.tsx';

export function CopyButton({ label, text, className }: { label: string; text: string; className?: string }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), 1500);
    } catch {
      toast('The browser gives this page no clipboard. Select the text and copy it.', { tone: 'danger' });
    }
  }
  return (
    <IconButton icon={copied ? Check : Copy} label={copied ? 'Copied' : label} className={className} onClick={copy} />
  );
}
