import type { Outline } from '../../workflow/definition/outline.ts';
import { LOADING, type LoadedDefinition, type LoadReport } from '../load-report.ts';
import { type Catalogue, type Defined, definedIn } from '../model/catalogue.ts';
import { mayDeclare } from '../model/declarations.ts';
import type { Files } from './files.ts';
import { isTypeScript } from './watcher.ts';

/** What the project's files define, and what has become of that in the host. */
export class Project implements Catalogue {
  report: LoadReport = LOADING;
  private readonly files: Files;
  private readonly defined = new Map<string, readonly Defined[]>();
  /** By name and version. A load that fails early leaves what was known. */
  private readonly lastLoaded = new Map<string, LoadedDefinition>();

  constructor(files: Files) {
    this.files = files;
  }

  get services(): Defined[] {
    return this.all().filter(({ definer }) => definer === 'defineService');
  }

  get activities(): Defined[] {
    return this.all().filter(({ definer }) => definer !== 'defineService');
  }

  /** Reads a file again. One that cannot be read must not keep the designer from the others. */
  refresh(name: string): void {
    try {
      this.read(name);
    } catch (error) {
      this.defined.delete(name);
      console.error(`The designer leaves out ${name}: ${(error as Error).message}`);
    }
  }

  note(report: LoadReport): void {
    this.report = report;
    for (const definition of report.definitions) {
      const key = `${definition.name} ${definition.version}`;
      this.lastLoaded.delete(key);
      this.lastLoaded.set(key, definition);
    }
  }

  outlineOf(service: Defined): Outline | undefined {
    return this.loadedAs(service, [...this.lastLoaded.values()])?.outline;
  }

  loadedAs({ file, name, version }: Defined, among = this.report.definitions): LoadedDefinition | undefined {
    const frame = `${this.files.pathOf(file)}:`;
    return among.findLast(
      (own) => own.stack.includes(frame) && own.name === (name ?? own.name) && own.version === (version ?? own.version),
    );
  }

  /** A file that is empty or does not parse keeps what it had. */
  private read(name: string): void {
    const file = isTypeScript(name) && !/\.(test|spec|d)\.[cm]?ts$/.test(name) ? this.files.read(name) : undefined;
    if (file?.source.text.trim() === '') return;
    if (!file || !mayDeclare(file.source.text)) this.defined.delete(name);
    else if (!file.source.error) this.defined.set(name, definedIn(name, file.source));
    else if (!this.defined.has(name) && /\bdefineService\s*\(/.test(file.source.text))
      this.defined.set(name, [unparsedService(name)]);
  }

  private all(): Defined[] {
    return [...this.defined.keys()].sort().flatMap((name) => this.defined.get(name) ?? []);
  }
}

function unparsedService(file: string): Defined {
  const unknown = { name: undefined, version: undefined, variable: undefined, sampleInput: undefined };
  return { ...unknown, id: `${file}#0`, file, index: 0, definer: 'defineService', isExported: false };
}
