'use client';

import { Check, Copy } from 'lucide-react';
import { type ReactNode, useState } from 'react';

export function Copyable({ text }: { text: string }): ReactNode {
  const [copied, setCopied] = useState<string>();
  const Icon = copied === text ? Check : Copy;
  return (
    <span className="flex items-center gap-1">
      <code className="min-w-0 text-xs break-all">{text}</code>
      <button
        type="button"
        aria-label="Copy"
        className="cursor-pointer rounded p-1.25 text-muted hover:bg-hover"
        onClick={() => navigator.clipboard?.writeText(text).then(() => setCopied(text))}
      >
        <Icon />
      </button>
    </span>
  );
}
