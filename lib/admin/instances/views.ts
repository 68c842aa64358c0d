import { z } from 'zod';
import type { SavedView } from '../../db/generated/client.ts';
import { promotedVariables } from '../../persistence/postgres/catalogue.ts';
import { idSchema, nameSchema } from '../../persistence/query/filter.ts';
import { lineageOf, type Scope } from '../../settings/scope.ts';
import { scopeOrFarmSchema, scopeSchema } from '../../settings/scope-schema.ts';
import { notFound } from '../core/errors.ts';
import { defineUseCase, reason } from '../core/use-case.ts';

export interface ViewInReach extends SavedView {
  readonly mayChange: boolean;
}

export const listViews = defineUseCase(
  {
    route: 'GET /views',
    summary: 'List the saved views at, above and below a scope, and the promoted variables that its lists can show',
    role: 'observer',
    input: z.strictObject({ scope: scopeOrFarmSchema }),
  },
  async (session, { scope }): Promise<{ items: ViewInReach[]; promoted: string[] }> => {
    const services = (await session.serviceNames(scope)).filter(await session.dataAccess());
    const above = lineageOf(scope).filter((wider) => session.may('observer', wider));
    const views = await session.farm.prisma.savedView.findMany({
      where: { OR: [session.within(scope, 'observer'), { scope: { in: above } }] },
      orderBy: { name: 'asc' },
    });
    // A view's filter may quote a key or a variable's value.
    const quotesData = ({ query }: SavedView): boolean => /(^|&)(where|key|text)=/.test(query);
    const usesServers = ({ query }: SavedView): boolean =>
      /(^|&)(server=|scope=server|(sort|group)=-?server)/.test(query);
    return {
      items: views
        .filter((view) => !quotesData(view) || session.may('operator', view.scope as Scope))
        .filter((view) => !usesServers(view) || session.seesServers)
        .map((view) => ({ ...view, mayChange: session.may('operator', view.scope as Scope) })),
      promoted: await promotedVariables(session.sql, services),
    };
  },
);

export const saveView = defineUseCase(
  {
    route: 'PUT /views',
    summary: 'Save a view of the instances for everyone in its scope',
    role: 'operator',
    input: z.strictObject({
      scope: scopeSchema,
      name: nameSchema.max(80),
      query: z
        .string()
        .max(4000)
        .transform((query) => new URLSearchParams(query).toString()),
      reason,
    }),
  },
  async (session, { scope, name, query, reason }): Promise<SavedView> => {
    await session.requireKnown('operator', scope);
    return session.change(async (transaction, audit) => {
      const author = session.actor.name;
      await audit({ action: 'view.save', scope, target: name, reason });
      return transaction.savedView.upsert({
        where: { scope_name: { scope, name } },
        create: { scope, name, query, author },
        update: { query, author },
      });
    });
  },
);

export const deleteView = defineUseCase(
  {
    route: 'DELETE /views/{id}',
    summary: 'Delete a saved view',
    role: 'operator',
    input: z.strictObject({ id: idSchema, reason }),
  },
  (session, { id, reason }): Promise<{ id: string }> =>
    session.change(async (transaction, audit) => {
      const view = await transaction.savedView.findFirst({ where: { id, ...session.within('farm', 'operator') } });
      if (!view) throw notFound('view');
      await audit({ action: 'view.delete', scope: view.scope as Scope, target: view.name, reason });
      return transaction.savedView.delete({ where: { id }, select: { id: true } });
    }),
);
