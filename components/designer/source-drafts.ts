import type { Connection } from './connection';
import { difference } from './difference';

/** What is typed in the source pane, and is not in the file yet. */
interface SourceDraft {
  /** With `\n` as its line ends. */
  readonly text: string;
  /** The file's text that it was typed over. */
  readonly base: string;
  /** Why its last save was refused. */
  readonly refusal?: string | undefined;
}

/**
 * Keeps each file's draft until it is saved or discarded, whatever becomes of the file and whichever service is open.
 * Every method is about the file that is open.
 */
export class SourceDrafts {
  private readonly connection: Connection;
  private readonly byFile = new Map<string, SourceDraft>();
  private lastSave: Promise<void> = Promise.resolve();

  constructor(connection: Connection) {
    this.connection = connection;
  }

  get current(): SourceDraft | undefined {
    return this.byFile.get(this.file);
  }

  /** Whether the file has changed under the draft, so that saving the draft would take that change back. */
  get isOutdated(): boolean {
    return this.current !== undefined && this.current.base !== this.fileText;
  }

  type(text: string): void {
    if (text === withPlainLineEnds(this.fileText)) this.discard();
    else this.byFile.set(this.file, { base: this.fileText, ...this.current, text });
  }

  discard(): void {
    this.byFile.delete(this.file);
  }

  /** Leaves a draft that is outdated as it is. */
  save(): Promise<void> {
    this.lastSave = this.lastSave.then(() => this.write());
    return this.lastSave;
  }

  /** Saves the draft in place of whatever the file has now. */
  overwrite(): Promise<void> {
    if (this.current) this.byFile.set(this.file, { text: this.current.text, base: this.fileText });
    return this.save();
  }

  private async write(): Promise<void> {
    const { file, current: sent, connection } = this;
    if (!sent || this.isOutdated) return;
    const text = withChangeMade(sent, connection.state.document?.lineEnd ?? '\n');
    const refusal = await connection.rewrite(sent.base, text);

    // More may have been typed meanwhile.
    const draft = this.byFile.get(file);
    if (!draft) return;
    if (refusal) this.byFile.set(file, { ...draft, refusal });
    else if (draft.text === sent.text) this.byFile.delete(file);
    else this.byFile.set(file, { text: draft.text, base: text });
  }

  private get file(): string {
    return this.connection.state.view?.open?.file ?? '';
  }

  private get fileText(): string {
    return this.connection.state.document?.text ?? '';
  }
}

/** As the editor holds a text. */
export function withPlainLineEnds(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

/** The file's new text. All around the change keeps its line ends, even where the file mixes them. */
function withChangeMade({ base, text }: SourceDraft, lineEnd: string): string {
  const { from = 0, to = 0, insert = '' } = difference(withPlainLineEnds(base), text) ?? {};
  const characters = base.match(/\r\n|./gs) ?? [];
  return characters.slice(0, from).join('') + insert.replaceAll('\n', lineEnd) + characters.slice(to).join('');
}
