import { isDeepStrictEqual } from 'node:util';
import { DatabaseUnavailable } from '../../db/database.ts';
import type { AlertRule } from '../../db/generated/client.ts';
import type { Duty } from '../../duties/duty.ts';
import { contains, type Scope, scopeOf } from '../../settings/scope.ts';
import { MINUTE } from '../../tracking/rollups.ts';
import { CallError } from '../../wire/call-error.ts';
import { post } from '../../wire/post.ts';
import type { Farm } from '../core/farm.ts';
import { Session } from '../core/session.ts';
import type { AlertKind } from './kinds.ts';
import { MEASURES, type Measurement, type Watched } from './measures.ts';

const WEBHOOK_TIME = 5000;
const LONGEST_PAUSE = 5 * MINUTE;

/** The webhook of a deleted rule is given up on after about an hour. */
const MOST_LAST_ATTEMPTS = 20;

const RULE_IS_GONE: Measurement = { value: 0, summary: '' };

/** Opens and clears alerts. Each change leaves one notice for the rule's webhook, in the same transaction. */
export function alertDuty(farm: Farm): Duty {
  return {
    name: 'Alerts',
    every: 2000,
    async run() {
      const session = new Session(farm, { name: 'alerts', grants: [] });
      for (const rule of await farm.prisma.alertRule.findMany()) {
        // A measure that cannot be taken leaves its alert as it is. An outage of the tracking database opens the backlog's alert.
        await evaluate(session, rule).catch((error: unknown) => {
          if (!(error instanceof DatabaseUnavailable)) throw error;
        });
      }
      const isOwed = {
        OR: [{ clearedAt: null }, { notices: { some: {}, none: { attempts: { gte: MOST_LAST_ATTEMPTS } } } }],
      };
      await farm.prisma.alertRule.deleteMany({ where: { isDeleted: true, alerts: { none: isOwed } } });
      return false;
    },
  };
}

async function evaluate(session: Session, rule: AlertRule): Promise<void> {
  const { alert } = session.farm.prisma;
  const scope = rule.scope as Scope;
  const services = (await session.catalogue()).filter((service) => contains(scope, scopeOf(service)));
  const open = await alert.findFirst({ where: { ruleId: rule.id, clearedAt: null } });
  const subject = { scope, services, watched: (open?.watched ?? {}) as Watched };
  const {
    value,
    summary,
    isUndecided,
    watched = {},
  } = rule.isDeleted ? RULE_IS_GONE : await MEASURES[rule.kind as AlertKind](session, subject);
  const notices = (state: string): { create: { state: string }[] } => ({ create: rule.webhook ? [{ state }] : [] });

  if (value < rule.threshold) {
    if (open && !isUndecided)
      await alert.update({ where: { id: open.id }, data: { clearedAt: new Date(), notices: notices('cleared') } });
  } else if (!open) {
    await alert.create({ data: { ruleId: rule.id, summary, watched, notices: notices('open') } });
  } else if (open.summary !== summary || !isDeepStrictEqual(open.watched, watched)) {
    await alert.update({ where: { id: open.id }, data: { summary, watched } });
  }
}

/** Posts each notice until its webhook takes it. Those of one rule go in order. */
export function webhookDuty({ prisma }: Farm): Duty {
  return {
    name: 'Alert webhooks',
    every: 1000,
    async run() {
      const notices = await prisma.alertNotice.findMany({
        include: { alert: { include: { rule: true } } },
        orderBy: { id: 'desc' },
      });
      const oldestOfEachRule = new Map(notices.map((notice) => [notice.alert.ruleId, notice]));

      const posts = Array.from(oldestOfEachRule.values(), async ({ id, state, attempts, dueAt, alert }) => {
        if (dueAt > new Date()) return;
        const { kind, scope, webhook } = alert.rule;
        const text = `${state === 'open' ? `Alert at ${scope}` : `Cleared at ${scope}. It was`}: ${alert.summary}`;
        const body = {
          id: alert.id,
          state,
          kind,
          scope,
          text,
          openedAt: alert.openedAt,
          clearedAt: state === 'open' ? null : alert.clearedAt,
        };
        const lastError = await postNotice(webhook ?? '', `${alert.id}-${state}`, body);

        const retry = {
          lastError,
          attempts: attempts + 1,
          dueAt: new Date(Date.now() + Math.min(1000 * 2 ** attempts, LONGEST_PAUSE)),
        };
        await (lastError
          ? prisma.alertNotice.updateMany({ where: { id }, data: retry })
          : prisma.alertNotice.deleteMany({ where: { id } }));
      });
      await Promise.all(posts);
      return false;
    },
  };
}

/** Resolves to what went wrong, if anything. */
async function postNotice(url: string, key: string, body: object): Promise<string | undefined> {
  try {
    await post(url, body, { headers: { 'idempotency-key': key }, signal: AbortSignal.timeout(WEBHOOK_TIME) });
    return undefined;
  } catch (error) {
    return error instanceof CallError ? `The webhook answered ${error.status}.` : 'The webhook could not be reached.';
  }
}
