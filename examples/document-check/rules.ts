export interface Document {
  readonly title: string;
  readonly text: string;
}

/** Each says what is wrong, or nothing. */
export const RULES: readonly ((document: Document) => string | undefined)[] = [
  ({ title }) => (title.trim() === '' ? 'It has no title.' : undefined),
  ({ text }) => (text.length > 20_000 ? 'It is longer than 20,000 characters.' : undefined),
  ({ text }) => (/\bconfidential\b/i.test(text) ? 'It is marked confidential.' : undefined),
  ({ text }) => (/\{\{\w+\}\}/.test(text) ? 'It has a placeholder that was never filled in.' : undefined),
];
