import type { Task } from './snapshot.ts';

/**
 * The hooks still to be called. It is a stack, so a branch runs until it waits before its sibling
 * starts. The tasks that one hook adds keep their written order.
 */
export class Agenda {
  private readonly stack: Task[];
  private readonly added: Task[] = [];

  constructor(saved: Task[] = []) {
    this.stack = saved;
  }

  get isEmpty(): boolean {
    return this.stack.length === 0 && this.added.length === 0;
  }

  add(task: Task): void {
    this.added.push(task);
  }

  peek(): Task | undefined {
    return this.tasks().at(-1);
  }

  take(): Task | undefined {
    return this.tasks().pop();
  }

  /** Puts the next task last, so that a branch that never waits lets its siblings start. */
  rotate(): void {
    const task = this.take();
    if (task) this.stack.unshift(task);
  }

  tasks(): Task[] {
    for (let task = this.added.pop(); task; task = this.added.pop()) this.stack.push(task);
    return this.stack;
  }
}
