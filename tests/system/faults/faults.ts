import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Chance } from './chance.ts';
import { LEASE, type Rig } from './rig.ts';

const PAST_THE_LEASE = LEASE + 500;

const CANCEL_WAITS = "select pg_cancel_backend(pid) from pg_stat_activity where wait_event = 'SyncRep'";

export interface Fault {
  name: string;
  /** How many of them are in a deck. */
  cards: number;
  /** A host that is frozen right after it has checked its lease begins that step late. */
  freezes?: boolean;
  /** Does the harm, and resolves once it is undone. `victim` is the index of a host. */
  strike(rig: Rig, victim: number): Promise<unknown>;
}

const restart = async (part, signal, downFor = 0) => {
  await part.stop(signal);
  await sleep(downFor);
  await part.start();
};

const interrupt = async (links, how: 'stall' | 'cut') => {
  for (const link of links) link[how]();
  await sleep(PAST_THE_LEASE);
  for (const link of links) link.mend();
};

const restartDatabase = async ({ cluster }: Rig, signal) => {
  await restart(cluster.primary, signal);
  await cluster.inStep();
};

export const WATCHED_KILL: Fault = {
  name: 'host killed and left down',
  cards: 1,
  strike: ({ hosts }, victim) => restart(hosts[victim], 'SIGKILL', LEASE + 2000),
};

async function arriveLate(link, functionName: string) {
  const deliver = await link.delay(`perdure.${functionName}(`);
  await sleep(300);
  await Promise.race([deliver(), sleep(1000)]);
}

export const LOST_ANSWER: Fault = {
  name: "commit's answer lost",
  cards: 3,
  strike: ({ links }, victim) => links[victim].loseAnswerTo('perdure.commit_saves('),
};

export const FAULTS: Fault[] = [
  { name: 'host killed', cards: 5, strike: ({ hosts }, victim) => restart(hosts[victim], 'SIGKILL') },
  WATCHED_KILL,
  { name: 'host drained', cards: 2, strike: ({ hosts }, victim) => restart(hosts[victim], 'SIGTERM') },
  {
    name: 'an edit deployed to one host after another',
    cards: 1,
    async strike({ folder, hosts }) {
      writeFileSync(join(folder, `${Date.now()}.edit`), '');
      for (const host of hosts) await restart(host, 'SIGTERM');
    },
  },
  {
    name: 'host frozen past its lease',
    cards: 1,
    freezes: true,
    async strike({ hosts }, victim) {
      hosts[victim].signal('SIGSTOP');
      await sleep(PAST_THE_LEASE);
      hosts[victim].signal('SIGCONT');
    },
  },
  {
    name: "host's network stalled past its lease",
    cards: 1,
    strike: ({ links }, victim) => interrupt([links[victim]], 'stall'),
  },
  LOST_ANSWER,
  {
    name: "transaction step's answer lost",
    cards: 2,
    strike: ({ links }, victim) => links[victim].loseAnswerTo('close perdure_guard'),
  },
  {
    name: "interim save's answer lost",
    cards: 1,
    strike: ({ links }, victim) => links[victim].loseAnswerTo('perdure.append_changes('),
  },
  {
    name: 'interim save arrives after its connection broke',
    cards: 1,
    strike: ({ links }, victim) => arriveLate(links[victim % 2], 'append_changes'),
  },
  {
    name: "posting's answer lost",
    cards: 2,
    strike: ({ links }, victim) => links[victim].loseAnswerTo('perdure.post('),
  },
  {
    name: 'statement arrives after its connection broke',
    cards: 3,
    strike: ({ links }, victim) =>
      arriveLate(links[victim % 2], ['claim_instances', 'commit_saves', 'reserve_keys'][victim]),
  },
  { name: 'database cut off past the lease', cards: 1, strike: ({ links }) => interrupt(links, 'cut') },
  { name: 'database restarted', cards: 1, strike: (rig) => restartDatabase(rig, 'SIGINT') },
  { name: 'database crashed', cards: 1, strike: (rig) => restartDatabase(rig, 'SIGQUIT') },
  {
    name: 'waits for the standby cancelled, then failed over',
    cards: 1,
    async strike({ cluster }) {
      // These commits are on the primary alone, and die with it. None may have been acknowledged.
      await cluster.standby.stop('SIGINT');
      for (let round = 0; round < 3; round++) await sleep(100).then(() => cluster.query(CANCEL_WAITS));
      await cluster.failOver();
      await cluster.addStandby();
    },
  },
  {
    name: 'database failed over',
    cards: 1,
    async strike({ cluster }) {
      await cluster.failOver();
      await cluster.addStandby();
    },
  },
  { name: 'PgBouncer killed', cards: 1, strike: ({ pooler }) => restart(pooler, 'SIGKILL') },
  { name: 'console killed', cards: 1, strike: ({ pages }) => restart(pages, 'SIGKILL') },
];

/** Shuffled decks, one after another, so that even a short run meets every kind. */
export function deal(faults: Fault[], count: number, chance: Chance): Fault[] {
  const deck = faults.flatMap((fault) => Array(fault.cards).fill(fault));
  return Array.from({ length: Math.ceil(count / deck.length) }, () => chance.shuffled(deck))
    .flat()
    .slice(0, count);
}
