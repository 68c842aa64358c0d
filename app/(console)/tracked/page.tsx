import type { Metadata } from 'next';
import { attempt } from '@/app/_server/outcome';
import { screen } from '@/app/_server/screen';
import { TrackedList } from '@/components/events/tracked-list';
import { listTrackedInstances } from '@/lib/admin/index';
import { OUTCOMES } from '@/lib/admin/monitoring/tracked-instances';

export const metadata: Metadata = { title: 'Tracked instances' };

export default screen(async ({ session, query }) => (
  <TrackedList outcome={await attempt(listTrackedInstances(session, query))} outcomes={OUTCOMES} />
));
