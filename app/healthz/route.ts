import { farm } from '@/app/_server/farm';

export const dynamic = 'force-dynamic';

export function GET(): Promise<Response> {
  return farm()
    .persistence.sql('select')
    .then(
      () => Response.json({ status: 'ok' }),
      () => Response.json({ status: 'database-unavailable' }, { status: 503 }),
    );
}
