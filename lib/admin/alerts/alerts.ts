import { z } from 'zod';
import { idSchema, wordOf } from '../../persistence/query/filter.ts';
import { kindOf, type Scope } from '../../settings/scope.ts';
import { scopeOrFarmSchema } from '../../settings/scope-schema.ts';
import { AdminError, notFound } from '../core/errors.ts';
import { defineUseCase, reason } from '../core/use-case.ts';
import { isoTime } from '../instances/row.ts';
import { ALERT_KIND_NAMES, ALERT_KINDS, type AlertKind } from './kinds.ts';

export interface AlertRuleView {
  readonly id: string;
  readonly scope: string;
  readonly kind: AlertKind;
  readonly threshold: number;
  /** Only its host: the rest of a webhook's address is often its secret. */
  readonly webhook: string | null;
}

export interface AlertView {
  readonly id: string;
  readonly scope: string;
  readonly kind: AlertKind;
  readonly summary: string;
  readonly openedAt: string;
  readonly clearedAt: string | null;
  /** Why its webhook has not yet taken it. */
  readonly undelivered: string | null;
}

export const listAlerts = defineUseCase(
  {
    route: 'GET /alerts',
    summary: 'List the alert rules, the open alerts and the latest cleared ones',
    role: 'observer',
    input: z.strictObject({ scope: scopeOrFarmSchema }),
  },
  async (session, { scope }): Promise<{ rules: AlertRuleView[]; items: AlertView[] }> => {
    const { alertRule, alert } = session.farm.prisma;
    const rule = { ...session.within(scope, 'observer'), isDeleted: false };
    const [rules, alerts] = await Promise.all([
      alertRule.findMany({ where: rule, orderBy: [{ scope: 'asc' }, { kind: 'asc' }] }),
      alert.findMany({
        where: { rule },
        include: { rule: true, notices: true },
        orderBy: [{ clearedAt: { sort: 'desc', nulls: 'first' } }, { id: 'desc' }],
        take: 100,
      }),
    ]);
    return {
      rules: rules.map(ruleView),
      items: alerts.map(({ id, rule, summary, openedAt, clearedAt, notices }) => ({
        id,
        summary,
        scope: rule.scope,
        kind: rule.kind as AlertKind,
        openedAt: isoTime(openedAt),
        clearedAt: clearedAt && isoTime(clearedAt),
        undelivered: notices.find(({ lastError }) => lastError)?.lastError ?? null,
      })),
    };
  },
);

export const addAlertRule = defineUseCase(
  {
    route: 'POST /alerts/rules',
    summary: 'Add a rule. Its alert is open while the measure is at or above the threshold',
    role: 'administrator',
    input: z.strictObject({
      scope: scopeOrFarmSchema,
      kind: wordOf(ALERT_KIND_NAMES),
      threshold: z.coerce.number().positive().optional(),
      webhook: z
        .url({ protocol: /^https?$/ })
        .max(2000)
        .optional(),
      reason,
    }),
  },
  async (
    session,
    { scope, kind, threshold = ALERT_KINDS[kind].suggested, webhook, reason },
  ): Promise<AlertRuleView> => {
    await session.requireKnown('administrator', scope);
    if (kindOf(scope) === 'server' ? kind !== 'server-gone' : ALERT_KINDS[kind].isFarmWide && scope !== 'farm') {
      throw new AdminError(
        'invalid-input',
        `A rule of the kind ${kind} cannot be set at ${scope}. Set it at the farm.`,
      );
    }
    if (kind === 'error-rate' && threshold > 100)
      throw new AdminError('invalid-input', 'threshold: An error rate is 100% at most.');
    return session.change(async (transaction, audit) => {
      if (
        await transaction.alertRule.count({
          where: { scope, kind, threshold, webhook: webhook ?? null, isDeleted: false },
        })
      )
        throw new AdminError('refused', 'There is already such a rule.');
      const rule = ruleView(await transaction.alertRule.create({ data: { scope, kind, threshold, webhook } }));
      await audit({ action: 'alert-rule.add', scope, target: rule.id, reason, after: rule });
      return rule;
    });
  },
);

export const deleteAlertRule = defineUseCase(
  {
    route: 'DELETE /alerts/rules/{id}',
    summary: 'Delete a rule with its alerts. Its webhook is told that an open one is over',
    role: 'administrator',
    input: z.strictObject({ id: idSchema, reason }),
  },
  (session, { id, reason }): Promise<{ id: string }> =>
    session.change(async (transaction, audit) => {
      const rule = await transaction.alertRule.findFirst({
        where: { id, isDeleted: false, ...session.within('farm', 'administrator') },
      });
      if (!rule) throw notFound('rule');
      await audit({
        action: 'alert-rule.delete',
        scope: rule.scope as Scope,
        target: id,
        reason,
        before: ruleView(rule),
      });
      return transaction.alertRule.update({ where: { id }, data: { isDeleted: true }, select: { id: true } });
    }),
);

function ruleView({
  id,
  scope,
  kind,
  threshold,
  webhook,
}: Omit<AlertRuleView, 'kind'> & { kind: string }): AlertRuleView {
  return { id, scope, kind: kind as AlertKind, threshold, webhook: webhook && new URL(webhook).host };
}
