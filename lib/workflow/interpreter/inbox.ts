import { type FaultInfo, reportOf } from '../values/fault.ts';
import { unfinishedChildOf } from './children.ts';
import type { Frame } from './frame.ts';
import type { InboxItem, MessageItem, ReportItem } from './inbox-item.ts';
import type { Interpreter } from './interpreter.ts';
import { type Reading, readPosted } from './posted-message.ts';
import type { HeldMessage } from './snapshot.ts';
import { framesWaitingFor, isAtRest, isRunnable, receiverAmong, timersOf } from './waiting.ts';
import type { OpenZone } from './zone.ts';

const NEVER = Number.POSITIVE_INFINITY;

/** What the next save must change in the stored inbox. The numbers are positions. */
export interface InboxChanges {
  /** The messages that 0.1.0 held in the state itself. */
  readonly added: MessageItem[];
  readonly removed: number[];
  readonly setAside: number[];
}

/**
 * The messages and reports that wait for one instance, oldest first. They and the timers take effect in the order
 * of their times, so a message that came in time beats its deadline, and a late one does not.
 */
export class Inbox {
  changes: InboxChanges | undefined;
  /** Why a child has not taken the message that was to start it. */
  refusal: FaultInfo | undefined;
  private readonly interpreter: Interpreter;
  private messages: MessageItem[] = [];
  private reports: ReportItem[] = [];
  private readings: Map<MessageItem, Reading> | undefined;

  constructor(interpreter: Interpreter, held: readonly HeldMessage[] = []) {
    this.interpreter = interpreter;
    for (const [index, { at, ...content }] of held.entries()) {
      const item: MessageItem = { kind: 'message', position: index - held.length, at, content, isEarly: true };
      this.messages.push(item);
      this.changed().added.push(item);
    }
  }

  get items(): InboxItem[] {
    return [...this.messages, ...this.reports];
  }

  /** Whether it is a child that has yet to take its first message. */
  get hasStart(): boolean {
    return this.start !== undefined;
  }

  get start(): MessageItem['content'] | undefined {
    return this.messages[0]?.kind === 'start' ? this.messages[0].content : undefined;
  }

  /** Whether the oldest report comes before every timer, and every message that a receive waits for. */
  get canTakeReport(): boolean {
    const [report] = this.reports;
    if (!report || report.at > this.earliestTimer()) return false;
    return report.position < (this.nextMatch()?.item.position ?? NEVER);
  }

  /** Whether anything here can be taken or set aside now. */
  get hasWork(): boolean {
    if (this.messages.length === 0) return this.reports.length > 0;
    return this.reports.length > 0 || this.hasStart || this.nextMatch() !== undefined || this.unmatched().length > 0;
  }

  /** The latest time at which a timer may fire without overtaking anything here. */
  get timerHorizon(): number {
    const reportAt = this.reports[0]?.at ?? NEVER;
    if (this.messages.length === 0) return reportAt;

    const { interpreter } = this;
    const matchAt = this.nextMatch()?.item.at ?? NEVER;
    // Steps hold back only the timers that were overdue when this turn began. Any other may be a step's own time limit.
    const isCatchingUp =
      isRunnable(interpreter) && (timersOf(interpreter)[0]?.due ?? NEVER) <= interpreter.environment.turnBegan;
    const oldest =
      isCatchingUp || isAtRest(interpreter) ? this.messages.find((item) => !this.isEarly(item)) : undefined;
    return Math.min(reportAt, matchAt, oldest?.at ?? NEVER);
  }

  add(items: readonly InboxItem[]): void {
    for (const item of items) {
      if (item.kind === 'report') this.reports.push(item);
      else this.messages.push(item);
    }
  }

  /** Hands the oldest message that a receive waits for to that receive, and opens its zone. */
  deliverNext(): { item: MessageItem; zone: OpenZone } | undefined {
    const match = this.nextMatch();
    const reading = match && this.read(match.item);
    if (!match || !reading || 'problem' in reading) return undefined;
    const { item, frame } = match;
    const isOvertaking = (this.reports[0]?.position ?? NEVER) < item.position || this.earliestTimer() <= item.at;
    if (isOvertaking) return undefined;

    this.remove(item.position);
    return { item, zone: this.interpreter.accept(frame, reading.message) };
  }

  /**
   * For a message whose receive has thrown a fault that its operation declares. A child's parent gets that fault. Any
   * other sender already has its 202, so the message is set aside for an operator.
   */
  refuse(item: MessageItem, fault: FaultInfo): void {
    if (item.kind === 'start') {
      this.remove(item.position);
      this.refuseStart(fault);
    } else {
      this.messages = this.messages.filter(({ position }) => position !== item.position);
      this.setAside(item, reportOf(fault));
    }
  }

  /** Ends a child, whose parent then gets the fault. */
  refuseStart(fault: FaultInfo): void {
    this.refusal = fault;
    this.interpreter.finish('terminated', `It could not be started. ${fault.message}`);
  }

  /** Tells the `child` activities of their children's ends, as far as no message or timer comes first. */
  takeReports(): void {
    if (!this.canTakeReport) return;
    const { interpreter, reports } = this;
    const nextMessage = this.messages.find(({ position }) => position > (reports[0]?.position ?? 0));
    const [beforePosition, until] = [nextMessage?.position ?? NEVER, this.earliestTimer()];
    const parents = new Map<string | undefined, Frame>();
    for (const frame of interpreter.frames.values()) parents.set(unfinishedChildOf(frame.data)?.id, frame);

    let taken = 0;
    for (const { position, at, content: report } of reports) {
      if (position > beforePosition || at > until || interpreter.ending) break;
      const frame = parents.get(report.childId);
      taken++;
      this.changed().removed.push(position);
      if (!frame) continue;
      frame.state = { ...unfinishedChildOf(frame.data), report };
      interpreter.wake(frame);
      interpreter.advance();
    }
    this.reports = reports.slice(taken);
  }

  /** Sets aside what an instance at rest has no receive for, and all that is left when it has ended. */
  settle(): void {
    const { interpreter } = this;
    if (interpreter.ending) for (const { position } of this.reports.splice(0)) this.changed().removed.push(position);
    const [first] = this.messages;
    if (!first) return;
    if (first.kind === 'start' && isAtRest(interpreter) && !interpreter.ending && !this.nextMatch())
      this.refuseStart(this.whyNoStart(first));

    const leaving = new Set(interpreter.ending ? this.messages : this.unmatched());
    this.messages = this.messages.filter((item) => !leaving.has(item));
    for (const item of leaving) {
      if (item.kind === 'start') {
        this.changed().removed.push(item.position);
        continue;
      }
      const reading = this.read(item);
      this.setAside(item, 'problem' in reading ? { message: reading.problem } : undefined);
    }
  }

  private setAside({ position, content }: MessageItem, cause: object | undefined): void {
    this.changed().setAside.push(position);
    this.interpreter.environment.observe('message.set-aside', content.operation, cause);
  }

  private nextMatch(): { item: MessageItem; frame: Frame } | undefined {
    const receives = this.messages.length > 0 ? framesWaitingFor(this.interpreter, 'message') : [];
    for (const item of receives.length > 0 ? this.messages : []) {
      const reading = this.read(item);
      const frame = 'message' in reading && receiverAmong(receives, reading.message, item.kind === 'start');
      if (frame) return { item, frame };
    }
    return undefined;
  }

  /** Those that came before the next timer and report, and that no receive will take. */
  private unmatched(): MessageItem[] {
    const waiting = this.messages.filter((item) => !this.isEarly(item) || 'problem' in this.read(item));
    if (waiting.length === 0 || !isAtRest(this.interpreter) || this.nextMatch()) return [];
    const [until, beforePosition] = [this.earliestTimer(), this.reports[0]?.position ?? NEVER];
    return waiting.filter(({ at, position }) => at < until && position < beforePosition);
  }

  private whyNoStart(item: MessageItem): FaultInfo {
    const { name, version } = this.interpreter.definition;
    const reading = this.read(item);
    const activity = item.content.operation;
    if ('problem' in reading) return { code: 'invalid-message', message: reading.problem, activity };
    const message = `${activity} does not start an instance of version ${version} of ${name}.`;
    return { code: 'operation-not-available', message, activity };
  }

  private isEarly({ isEarly, content }: MessageItem): boolean {
    return isEarly || this.interpreter.definition.operations[content.operation]?.early === true;
  }

  private earliestTimer(): number {
    return timersOf(this.interpreter)[0]?.due ?? NEVER;
  }

  private read(item: MessageItem): Reading {
    this.readings ??= new Map();
    const reading = this.readings.get(item) ?? readPosted(item.content, this.interpreter.definition);
    this.readings.set(item, reading);
    return reading;
  }

  private remove(position: number): void {
    this.messages = this.messages.filter((item) => item.position !== position);
    this.changed().removed.push(position);
  }

  private changed(): InboxChanges {
    this.changes ??= { added: [], removed: [], setAside: [] };
    return this.changes;
  }
}
