// The expense cycle as a virtual object, which is Restate's fastest form: a state machine written by hand.
import { createServer } from 'node:http2';
import { createEndpointHandler, type ObjectContext, object, rpc, TerminalError } from '@restatedev/restate-sdk';

interface Report {
  readonly amount: number;
  readonly description: string;
  readonly status?: string;
}

async function close(context: ObjectContext, outcome: () => Promise<string>): Promise<string | undefined> {
  const report = await context.get<Report>('report');
  if (!report || report.status) return undefined;
  const status = await outcome();
  context.set('report', { ...report, status });
  return status;
}

const handlers = {
  async create(context: ObjectContext, report: Report): Promise<{ id: string }> {
    const id = await context.run('make the id', () => `R-${context.key}`);
    context.set('report', report);
    context
      .objectSendClient<Pick<typeof handlers, 'expire'>>({ name: 'Expense' }, context.key)
      .expire(rpc.sendOpts({ delay: { days: 7 } }));
    return { id };
  },
  async decide(context: ObjectContext, { approved }: { approved: boolean }): Promise<{ status: string }> {
    const status = await close(context, () => context.run('decide', () => (approved ? 'approved' : 'rejected')));
    if (!status) throw new TerminalError('The report does not wait for a decision.');
    return { status };
  },
  async expire(context: ObjectContext): Promise<void> {
    await close(context, async () => 'expired');
  },
};

createServer(createEndpointHandler({ services: [object({ name: 'Expense', handlers })] })).listen(
  Number(process.env.PORT),
  '127.0.0.1',
);
