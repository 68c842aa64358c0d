'use client';

import {
  BaseEdge,
  type Edge,
  type EdgeProps,
  Handle,
  MarkerType,
  type Node,
  type NodeProps,
  Panel,
  Position,
  ReactFlow,
  useReactFlow,
} from '@xyflow/react';
import { clsx } from 'clsx';
import {
  Box as BoxIcon,
  Check,
  CircleDot,
  Equal,
  GitFork,
  Inbox,
  type LucideIcon,
  Minus,
  OctagonX,
  Plus,
  Repeat,
  Reply,
  Scan,
  Send,
  Split,
  SquareFunction,
  Timer,
  Undo2,
  Zap,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from '../ui/link';
import { type Box, kindLabel } from './flow';
import type { Drawing, Point } from './layout';

const ICONS: Readonly<Record<string, LucideIcon>> = {
  step: SquareFunction,
  receive: Inbox,
  receiveAndReply: Inbox,
  reply: Reply,
  send: Send,
  sendAndReceiveReply: Send,
  delay: Timer,
  assign: Equal,
  if: Split,
  switch: Split,
  pick: Split,
  parallel: GitFork,
  parallelForEach: GitFork,
  repeat: Repeat,
  next: Repeat,
  while: Repeat,
  doWhile: Repeat,
  forEach: Repeat,
  throw: Zap,
  rethrow: Zap,
  terminate: OctagonX,
  compensable: Undo2,
  compensate: Undo2,
  state: CircleDot,
};

const STATES = {
  failed: { label: 'failed', colours: 'border-bad text-bad ring-3 ring-bad/20' },
  here: { label: 'here', colours: 'border-accent text-accent ring-3 ring-accent/20' },
  passed: { label: 'passed', colours: 'border-good/60 text-good' },
} as const;

/** What is known of one box: an instance's place and path, or a service's figures. */
export interface Mark {
  readonly state?: keyof typeof STATES | undefined;
  readonly count?: string | undefined;
  readonly note?: string | undefined;
  readonly href?: string | undefined;
}

type BoxNode = Node<{ box: Box; mark: Mark }>;
type RouteEdge = Edge<{ arrow: Drawing['arrows'][number] }>;

const NODE_TYPES = { box: BoxView, extent: (): null => null };
const EDGE_TYPES = { route: RouteView };
const FIT = { maxZoom: 1, padding: '16px' } as const;

export function Diagram({ drawing, marks }: { drawing: Drawing; marks: Readonly<Record<string, Mark>> }): ReactNode {
  const nodes = drawing.boxes.map(({ x, y, width, height, ...box }): BoxNode => {
    const size = { width, height };
    // Known sizes and handles keep the arrows in place when a refresh brings new nodes.
    const handles = (['source', 'target'] as const).map((type) => ({ type, position: Position.Top, x: 0, y: 0 }));
    return {
      id: box.id,
      type: 'box',
      position: { x, y },
      ...size,
      measured: size,
      handles,
      data: { box, mark: marks[box.id] ?? {} },
      style: { pointerEvents: 'all' },
    };
  });
  // Fitting the view looks only at nodes, and an arrow may swing wide of them all.
  const whole = { width: drawing.width, height: drawing.height };
  const extent: Node = {
    id: '(extent)',
    type: 'extent',
    position: { x: 0, y: 0 },
    ...whole,
    measured: whole,
    data: {},
  };
  const edges = drawing.arrows.map(
    (arrow): RouteEdge => ({
      id: arrow.id,
      type: 'route',
      source: arrow.from,
      target: arrow.to,
      data: { arrow },
      markerEnd: { type: MarkerType.ArrowClosed, color: '#8b8e9c' },
    }),
  );

  return (
    <figure
      aria-label="Diagram"
      className="card overflow-hidden bg-pane"
      style={{ height: Math.min(drawing.height + 40, 760) }}
    >
      <ReactFlow
        {...{ nodes: [extent, ...nodes], edges, nodeTypes: NODE_TYPES, edgeTypes: EDGE_TYPES }}
        {...{
          nodesDraggable: false,
          nodesConnectable: false,
          nodesFocusable: false,
          edgesFocusable: false,
          elementsSelectable: false,
        }}
        {...{ zoomOnScroll: false, preventScrolling: false, minZoom: 0.1, fitView: true, fitViewOptions: FIT }}
        proOptions={{ hideAttribution: true }}
      >
        <ZoomButtons />
      </ReactFlow>
    </figure>
  );
}

function ZoomButtons(): ReactNode {
  const flow = useReactFlow();
  const buttons = [
    { label: 'Zoom in', Icon: Plus, act: () => flow.zoomIn() },
    { label: 'Zoom out', Icon: Minus, act: () => flow.zoomOut() },
    { label: 'Fit', Icon: Scan, act: () => flow.fitView(FIT) },
  ];
  return (
    <Panel position="bottom-right" className="m-2! flex gap-1">
      {buttons.map(({ label, Icon, act }) => (
        <button key={label} type="button" aria-label={label} className="button px-1.5" onClick={act}>
          <Icon />
        </button>
      ))}
    </Panel>
  );
}

function BoxView({ data: { box, mark } }: NodeProps<BoxNode>): ReactNode {
  const { kind, title, caption } = box;
  const Icon = ICONS[kind] ?? BoxIcon;
  const state = mark.state && STATES[mark.state];
  const look = clsx(
    'card flex size-full items-center gap-2 px-2.5 text-muted shadow-xs',
    state?.colours,
    kind === 'state' && 'rounded-full px-4',
  );
  const note =
    mark.note ??
    [title === kindLabel(kind) || box.closes ? undefined : kindLabel(kind), caption].filter(Boolean).join(' · ');
  const content = (
    <>
      <Icon />
      <span className="flex min-w-0 grow flex-col leading-tight" title={box.id}>
        <span className="truncate font-medium text-ink">{title}</span>
        <span className="truncate text-[11px] text-muted">{note}</span>
      </span>
      <span className="text-[11px] font-semibold">
        {mark.count ?? (mark.state === 'passed' ? <Check role="img" aria-label="passed" /> : state?.label)}
      </span>
    </>
  );

  return (
    <>
      <Handle type="target" position={Position.Top} className="invisible" />
      {kind === 'start' || kind === 'end' ? (
        <div
          title={title}
          className={clsx('size-full rounded-full border-2 border-muted', kind === 'end' && 'bg-muted')}
        />
      ) : mark.href ? (
        <Link href={mark.href} className={clsx(look, 'nopan hover:bg-hover')} data-state={mark.state}>
          {content}
        </Link>
      ) : (
        <div className={look} data-state={mark.state}>
          {content}
        </div>
      )}
      <Handle type="source" position={Position.Bottom} className="invisible" />
    </>
  );
}

function RouteView({ data, markerEnd }: EdgeProps<RouteEdge>): ReactNode {
  if (!data) return null;
  const { points, label, labelAt, isAside } = data.arrow;
  return (
    <BaseEdge
      path={curveThrough(points)}
      markerEnd={markerEnd}
      interactionWidth={0}
      style={{ stroke: '#8b8e9c', strokeDasharray: isAside ? '4 3' : undefined }}
      {...{ label, labelX: labelAt?.x, labelY: labelAt?.y }}
      labelStyle={{ fill: 'var(--color-muted)', fontSize: 11 }}
      labelBgStyle={{ fill: 'var(--color-pane)' }}
    />
  );
}

/** Rounds each corner by bending between the middles of its two sides. */
function curveThrough(points: readonly Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const next = points[index + 1];
      if (index === 0) return `M ${x} ${y}`;
      if (!next) return '';
      return index === points.length - 2
        ? `Q ${x} ${y} ${next.x} ${next.y}`
        : `Q ${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
    })
    .join(' ');
}
