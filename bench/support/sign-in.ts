import { hashPassword } from '../../lib/admin/access/passwords.ts';
import type { Sql } from '../../lib/db/sql.ts';
import type { Client } from './client.ts';

const [NAME, PASSWORD] = ['bench', 'only for this benchmark'];

/** Adds an administrator, and resolves to the cookies of their session. */
export async function signIn(api: Client, sql: Sql): Promise<string> {
  await api.post('/users', { name: NAME, role: 'administrator', scope: 'farm' });
  await sql('update perdure.users set password_hash = $1', [await hashPassword(PASSWORD)]);

  const offer = await fetch(new URL('/api/auth/csrf', api.url));
  const { csrfToken } = await offer.json();
  const answer = await fetch(new URL('/api/auth/callback/credentials', api.url), {
    method: 'POST',
    headers: { cookie: cookiesOf(offer) },
    body: new URLSearchParams({ name: NAME, password: PASSWORD, csrfToken, json: 'true' }),
  });
  return cookiesOf(answer);
}

function cookiesOf({ headers }: Response): string {
  return headers
    .getSetCookie()
    .map((cookie) => cookie.split(';')[0])
    .join('; ');
}
