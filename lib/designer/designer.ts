import { basename, dirname } from 'node:path';
import type { FSWatcher } from 'chokidar';
import { applyGesture } from './gestures/apply.ts';
import type { Gesture } from './gestures/gesture.ts';
import { type ProjectContext, toolsOf } from './gestures/tools.ts';
import { LOADING, type LoadReport } from './load-report.ts';
import { type Defined, labelOf } from './model/catalogue.ts';
import { Draft } from './model/draft.ts';
import { type File, Files, stale } from './project/files.ts';
import { applicationsIn, createService, type NewService } from './project/new-service.ts';
import { Project } from './project/project.ts';
import { TypeCheck } from './project/type-check.ts';
import { isTypeScript, watchProject } from './project/watcher.ts';
import { Refusal } from './refusal.ts';
import { Style } from './text/style.ts';
import { Forms } from './view/form.ts';
import { pictureOf } from './view/picture.ts';
import { statusOf } from './view/status.ts';
import type { Document, OpenService, View } from './view/view.ts';

const SECOND_READ_MS = 100;

/** What the page shows at the moment of its request. */
export interface PageState {
  /** The first service unless given. */
  readonly service?: string | undefined;
  readonly revision?: string | undefined;
  readonly selected?: string | undefined;
}

/** The designer of one project. It keeps nothing but what it has read, so the files are the only truth. */
export class Designer {
  private readonly files: Files;
  private readonly project: Project;
  private readonly typeCheck: TypeCheck;
  private readonly config: string;
  private watcher: FSWatcher | undefined;
  /** The draft that was last used, which is kept because the page polls for the same one. */
  private draft: Draft | undefined;

  private constructor(config: string) {
    this.files = new Files(dirname(config));
    this.project = new Project(this.files);
    this.typeCheck = new TypeCheck(this.files.folder);
    this.config = basename(config);
  }

  static async open(config: string, home: string): Promise<Designer> {
    const designer = new Designer(config);
    const { files, project, typeCheck } = designer;
    designer.watcher = await watchProject(files.folder, home, (_event, path) => {
      if (!isTypeScript(path)) return;
      // The watcher says nothing of a second write that follows at once, as when an editor first empties the file.
      project.refresh(files.nameOf(path));
      setTimeout(() => project.refresh(files.nameOf(path)), SECOND_READ_MS).unref();
      typeCheck.runSoon();
    });
    return designer;
  }

  async close(): Promise<void> {
    this.typeCheck.stop();
    await this.watcher?.close();
  }

  noteLoad(report: LoadReport): void {
    this.project.note(report);
  }

  view(page: PageState): View {
    // The watcher may not have told of a save yet.
    const wanted = page.service ?? this.project.services[0]?.id;
    if (wanted) this.project.refresh(this.files.nameOf(this.files.pathOf(wanted.replace(/#\d+$/, ''))));
    const { services } = this.project;
    const service = services.find(({ id }) => id === wanted);
    const file = service && this.files.read(service.file);
    const hasNamesake = (own: Defined): boolean => services.some((other) => other !== own && other.name === own.name);
    return {
      services: services.map((own) => ({
        id: own.id,
        label: labelOf(own) + (hasNamesake(own) && own.version ? `, version ${own.version}` : ''),
      })),
      applications: applicationsIn(this.files.read(this.config)?.source),
      open: service && file && this.opened(service, file, service.id === page.service ? page : {}),
    };
  }

  /** Returns the address that is to be selected, if the gesture says. */
  edit(page: PageState, gesture: Gesture): string | undefined {
    const service = this.project.services.find(({ id }) => id === page.service);
    const file = service && this.files.read(service.file);
    if (!service || !file || file.revision !== page.revision) throw stale();
    const problem = problemWith(file);
    // What does not parse can still be put right in the source pane.
    if (problem && !(gesture.kind === 'rewrite' && file.isUtf8)) throw new Refusal(problem);

    const { draft, focus } = applyGesture(this.draftOf(service, file), gesture, this.contextOf(service));
    if (draft.source.text === file.source.text) return focus;
    this.files.replace(service.file, file.revision, draft.source);
    this.draft = draft;
    this.changed(service.file);
    return focus;
  }

  create(wanted: NewService): string {
    const id = createService(this.files, this.project, this.config, wanted);
    this.changed(this.config);
    return id;
  }

  /** The watchers will report the change too, but until then the page must not be shown the mistakes of the old text. */
  private changed(file: string): void {
    this.project.refresh(file);
    this.project.note(LOADING);
    this.typeCheck.runSoon();
  }

  private opened(service: Defined, file: File, { revision, selected = 'service' }: PageState): OpenService {
    const { project } = this;
    const context = this.contextOf(service);
    const problem = problemWith(file);
    const draft = problem ? undefined : this.draftOf(service, file);
    const { indent, lineEnd } = draft?.style ?? new Style(file.source);
    const document = (): Document => ({
      text: file.source.text,
      indent,
      lineEnd,
      problem,
      picture: draft && pictureOf(draft, context),
    });
    return {
      id: service.id,
      file: service.file,
      revision: file.revision,
      selected,
      document: file.revision === revision ? undefined : document(),
      tools: toolsOf(context),
      form: draft && new Forms(draft, context, project.outlineOf(service)).of(selected),
      status: statusOf(draft, {
        report: project.report,
        loaded: project.loadedAs(service),
        typeCheck: this.typeCheck.result,
        path: this.files.pathOf(service.file),
      }),
    };
  }

  private draftOf({ index }: Defined, { source }: File): Draft {
    if (this.draft?.source !== source || this.draft.index !== index) this.draft = new Draft(source, index);
    return this.draft;
  }

  private contextOf({ file }: Defined): ProjectContext {
    const { project } = this;
    return {
      file,
      services: project.services,
      activities: project.activities,
      outlineOf: (own) => project.outlineOf(own),
    };
  }
}

function problemWith({ source: { text, error }, isUtf8 }: File): string | undefined {
  if (!isUtf8) return 'The file is not in UTF-8. Save it as that in your editor.';
  if (text.trim() === '') return 'The file is empty.';
  return error && `Line ${error.line} is not valid TypeScript: ${error.message}`;
}
