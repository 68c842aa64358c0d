import type { Metadata } from 'next';
import { attempt } from '@/app/_server/outcome';
import { screen } from '@/app/_server/screen';
import { EventList } from '@/components/events/event-list';
import { listEvents } from '@/lib/admin/index';
import { RECORD_TYPES } from '@/lib/tracking/record';

export const metadata: Metadata = { title: 'Events' };

export default screen(async ({ session, query }) => (
  <EventList outcome={await attempt(listEvents(session, query))} types={RECORD_TYPES.toSorted()} />
));
