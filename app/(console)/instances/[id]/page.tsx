import { AlarmClock, Eraser, List } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { attempt } from '@/app/_server/outcome';
import { screen, type Visit } from '@/app/_server/screen';
import { Diagram } from '@/components/diagram/diagram';
import { drawingOf } from '@/components/diagram/layout';
import { marksOfInstance } from '@/components/diagram/marks';
import { Section, Workspace } from '@/components/frame/workspace';
import { InstanceCommands } from '@/components/instances/commands';
import { EditVariables, Migrate } from '@/components/instances/repairs';
import { Situation } from '@/components/instances/situation';
import { Timeline } from '@/components/instances/timeline';
import { CallDialog } from '@/components/services/call-dialog';
import { ActionDialog } from '@/components/ui/action-dialog';
import { address } from '@/components/ui/address';
import { Copyable } from '@/components/ui/copyable';
import { Facts, JsonBlock } from '@/components/ui/facts';
import { ReasonField } from '@/components/ui/field';
import { activityLabel, shortId } from '@/components/ui/format';
import { Link } from '@/components/ui/link';
import { Pager } from '@/components/ui/pager';
import { Failed, Notice } from '@/components/ui/states';
import { StatusLabel } from '@/components/ui/status';
import { Table } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import { AdminError } from '@/lib/admin/errors';
import { getInstance, getService, listAudit, listEvents } from '@/lib/admin/index';
import type { InstanceDetail } from '@/lib/admin/instances/detail';
import { isFinished } from '@/lib/persistence/instance';
import type { Outline } from '@/lib/workflow/definition/outline';

export const metadata: Metadata = { title: 'Instance' };

export default screen(async (visit) => {
  const { session, params } = visit;
  const id = decodeURIComponent(params.id ?? '');
  const { value: instance, problem } = await attempt(getInstance(session, { id }));
  if (problem?.code === 'not-found') return onlyOnRecord(visit, id, problem.message);
  if (problem) throw new AdminError(problem.code, problem.message);

  const [service, path, audit, timeline] = await Promise.all([
    getService(session, { service: instance.service, version: instance.version }),
    attempt(listEvents(session, { instance: id, type: 'activity.completed', limit: 200 })),
    listAudit(session, { target: instance.id, limit: 20 }),
    timelineOf(visit, id),
  ]);
  const drawing = drawingOf(service.outline.tree);
  const completed = new Set(path.value?.items.flatMap(({ name }) => name ?? []));
  const [mayOperate, mayAdminister] = [
    session.may('operator', instance.scope),
    session.may('administrator', instance.scope),
  ];
  const later = service.versions
    .map(({ version }) => version)
    .filter((version) => version > instance.version && !isFinished(instance.status));
  const commands = audit.items.filter(({ action }) => !action.endsWith('.requested'));

  return (
    <Workspace
      title={
        <>
          {instance.service} <code className="text-sm font-normal text-muted">{shortId(instance.id)}</code>{' '}
          <span className="text-[13px]">
            <StatusLabel status={instance.status} pending={instance.pending} />
          </span>
        </>
      }
      actions={
        <>
          {mayOperate && <InstanceCommands instance={instance} />}
          {mayOperate && <Migrate id={instance.id} versions={later} />}
          {mayAdminister && <EditVariables instance={instance} />}
          {mayOperate && waitActions(instance, service.outline, mayAdminister)}
          {mayAdminister && isFinished(instance.status) && erase(instance.id)}
          <Link href={address('/events', { instance: instance.id })} className="action">
            <List /> Show its events
          </Link>
        </>
      }
      details={
        <>
          <Copyable text={instance.id} />
          <Facts
            facts={{
              Service: (
                <Link
                  href={address(`/services/${instance.service}`, { scope: instance.scope, version: instance.version })}
                  className="link"
                >
                  {instance.service}
                </Link>
              ),
              Version: instance.version,
              Server: instance.server,
              Created: <Time at={instance.createdAt} />,
              Updated: <Time at={instance.updatedAt} />,
              Due: instance.dueAt && instance.status === 'idle' && <Time at={instance.dueAt} />,
            }}
          />
        </>
      }
    >
      <Situation instance={instance} />
      <div className="grid gap-4 xl:grid-cols-[3fr_2fr]">
        <Section title="Place">
          <Diagram drawing={drawing} marks={marksOfInstance(drawing, instance, completed)} />
        </Section>
        <div className="flex min-w-0 flex-col gap-4">
          <Section title="Variables">
            {instance.variables === null ? (
              <Notice>{mayOperate ? 'Its state cannot be read.' : 'Variables are shown to operators.'}</Notice>
            ) : (
              <JsonBlock value={instance.variables} />
            )}
          </Section>
          <Section title="Keys">
            <Table
              label="Keys"
              rows={instance.keys.slice(0, 50).map((key, index) => ({ ...key, index }))}
              keyOf={({ index }) => index}
              empty="It has no key."
              columns={{
                Name: ({ name }) => name,
                Value: ({ value }) => (value === null ? 'Shown to operators' : <Copyable text={value} />),
              }}
            />
          </Section>
          {commands.length > 0 && (
            <Section title="Commands">
              <Table
                label="Commands"
                rows={commands}
                keyOf={(entry) => entry.id}
                empty=""
                columns={{
                  When: ({ at }) => <Time at={at} />,
                  What: ({ action, actor, reason }) => (
                    <div className="py-1">
                      <b>{action.replace('instance.', '')}</b> by {actor}
                      <div className="text-muted">{reason}</div>
                    </div>
                  ),
                }}
              />
            </Section>
          )}
        </div>
      </div>
      {timeline.section}
    </Workspace>
  );
});

/** An instance that is deleted, or was never stored, still has its history. */
async function onlyOnRecord(visit: Visit, id: string, absence: string): Promise<ReactNode> {
  const { section, service } = await timelineOf(visit, id);
  if (!service) throw new AdminError('not-found', absence);
  return (
    <Workspace
      title={
        <>
          {service} <code className="text-sm font-normal text-muted">{shortId(id)}</code>
        </>
      }
      actions={visit.session.mayAnywhere('administrator', 'farm') && erase(id)}
    >
      <Notice>
        No store has this instance. It was deleted, its start failed, or it lived in the memory of a host that has
        stopped. Its records remain.
      </Notice>
      {section}
    </Workspace>
  );
}

async function timelineOf(
  { session, query: { cursor, show } }: Visit,
  id: string,
): Promise<{ section: ReactNode; service: string | undefined }> {
  const view = show === 'faults' ? { severity: 'error' } : { order: show === 'latest' ? 'newest' : 'oldest' };
  const { value: page, problem } = await attempt(listEvents(session, { instance: id, cursor, ...view }));
  const choices = Object.entries({ '': 'From the start', latest: 'Latest first', faults: 'Faults' }).map(
    ([choice, label]) => (
      <Link
        key={choice}
        href={address(`/instances/${id}`, { show: choice })}
        scroll={false}
        aria-current={(show ?? '') === choice ? 'true' : undefined}
        className="chip"
      >
        {label}
      </Link>
    ),
  );
  const empty =
    show === 'faults'
      ? 'No fault is on record.'
      : 'Nothing is on record. A timeline needs the monitoring level “health” or more.';

  return {
    service: page?.items[0]?.service ?? (show || cursor ? 'Instance' : undefined),
    section: (
      <Section
        title="Timeline"
        tools={
          <nav aria-label="Timeline's view" className="flex gap-1">
            {choices}
          </nav>
        }
      >
        {problem ? (
          <Failed problem={problem} />
        ) : (
          <>
            <Timeline events={page.items} empty={empty} />
            <Pager nextCursor={page.nextCursor} />
          </>
        )}
      </Section>
    ),
  };
}

function waitActions({ id, service, waits }: InstanceDetail, { operations }: Outline, maySend: boolean): ReactNode {
  const distinct = new Map(
    waits.toReversed().map((wait) => [wait.kind === 'message' ? wait.operation : wait.activity, wait]),
  );
  return [...distinct.values()].reverse().map((wait) => {
    if (wait.kind === 'step') return null;
    if (wait.kind === 'message') {
      return (
        maySend && (
          <CallDialog
            key={wait.frame}
            service={service}
            operation={wait.operation}
            schema={operations[wait.operation]?.request ?? {}}
            instance={id}
          />
        )
      );
    }
    const label = `${wait.kind === 'retry' ? 'Retry' : 'Fire'} ${activityLabel(wait.activity)} now`;
    return (
      <ActionDialog
        key={wait.frame}
        action="fireTimer"
        input={{ id, frame: wait.frame }}
        trigger={
          <>
            <AlarmClock /> <span className="truncate">{label}</span>
          </>
        }
        title={label}
        submit="Fire the timer"
      >
        <p className="text-muted">
          It is due <Time at={wait.dueAt} />. On a suspended instance it fires after the resume.
        </p>
        <ReasonField />
      </ActionDialog>
    );
  });
}

function erase(id: string): ReactNode {
  return (
    <ActionDialog
      action="eraseInstance"
      input={{ id }}
      trigger={
        <>
          <Eraser /> Erase with its records
        </>
      }
      title="Erase this instance"
      submit="Erase 1 instance"
      isDestructive
    >
      <p className="text-muted">
        The instance, its keys, its kept replies and all its tracking records are removed for good.
      </p>
      <ReasonField required />
    </ActionDialog>
  );
}
