'use client';

import { ChevronDown, Globe, LogOut, UserRound } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { signOut } from 'next-auth/react';
import type { ReactNode } from 'react';
import { SelectField } from '../ui/field';
import { Link } from '../ui/link';
import { Popover } from '../ui/popover';
import { useClock } from '../ui/time';

const TRIGGER = 'action w-auto max-w-44 shrink-0 text-muted';

export function UserMenu({ name }: { name: string }): ReactNode {
  const [router, { zone }] = [useRouter(), useClock()];
  const prefer = (preference: 'zone' | 'theme', value: string): void => {
    // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS, and a console need not have it
    document.cookie = `${preference}=${encodeURIComponent(value)}; path=/; max-age=31536000; samesite=lax`;
    router.refresh();
  };

  return (
    <>
      <Popover
        label="Time zone"
        className={TRIGGER}
        icon={<Globe />}
        trigger={<span className="truncate">{zone}</span>}
      >
        {() => (
          <SelectField
            label="Time zone"
            hint="For every axis, table and filter."
            value={zone}
            options={[...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])]}
            onChange={(event) => prefer('zone', event.target.value)}
          />
        )}
      </Popover>
      <Popover
        label="Your account"
        className={TRIGGER}
        trigger={
          <>
            <span className="truncate">{name}</span> <ChevronDown />
          </>
        }
      >
        {(close) => (
          <>
            <SelectField
              label="Theme"
              defaultValue={document.documentElement.dataset.theme}
              options={[
                ['system', 'As the system'],
                ['light', 'Light'],
                ['dark', 'Dark'],
              ]}
              onChange={(event) => prefer('theme', event.target.value)}
            />
            <div>
              <Link href="/account" className="action" onClick={close}>
                <UserRound /> Your roles and password
              </Link>
              <button
                type="button"
                className="action"
                onClick={() => signOut({ redirect: false }).then(() => location.assign('/sign-in'))}
              >
                <LogOut /> Sign out
              </button>
            </div>
          </>
        )}
      </Popover>
    </>
  );
}
