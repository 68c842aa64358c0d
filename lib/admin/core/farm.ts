import { connect, type Databases, type DatabaseUrls } from '../../db/database.ts';
import { TimedIds } from '../../db/ids.ts';
import { type PrismaClient, prismaOn } from '../../db/prisma.ts';
import { Keyring, keysIn } from '../../persistence/encryption/keyring.ts';

/** The farm as a console reaches it: through its two databases, and nothing else. */
export interface Farm extends Databases {
  readonly prisma: PrismaClient;
  readonly ids: TimedIds;
  readonly keyring: Keyring;
  /** Where purges leave their archives. */
  readonly home: string;
}

/** A duty holds one connection while it asks for another, so a process that runs duties needs more than there are duties. */
export function openFarm(urls: DatabaseUrls, home: string, connections = 4): Farm {
  const keyring = new Keyring(keysIn(process.env));
  const databases = connect(urls, { connections });
  return { ...databases, prisma: prismaOn(databases.persistence), ids: new TimedIds(), keyring, home };
}
