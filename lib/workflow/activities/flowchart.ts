import type { Activity, Graph } from '../activity.ts';
import { code, type Description, group, inner, optional, type Part, tool, value } from '../description.ts';
import type { Builder, Expression, Typing } from '../typing.ts';
import { graphMistakes } from './graph.ts';

export interface Route<T extends Typing, Name extends string> {
  readonly to: Name;
  readonly when?: Expression<T, boolean>;
  /** What the diagram writes on the arrow. */
  readonly label?: string;
}

interface FlowNode<T extends Typing, Name extends string> {
  /** A node without it only decides. */
  readonly do?: Activity;
  /** The next node, or routes of which the first that holds is taken. With none, the flowchart ends. */
  readonly next?: Name | readonly Route<T, Name>[];
}

/** Follows arrows from node to node, one at a time. They may lead back. */
export function flowchart<T extends Typing, Name extends string>(
  this: Builder<T>,
  chart: { readonly start: NoInfer<Name>; readonly nodes: Record<Name, FlowNode<T, NoInfer<Name>>> },
): Activity<string> {
  const nodes = Object.entries<FlowNode<T, Name>>(chart.nodes);
  const routes = new Map<string, readonly Route<T, Name>[]>(
    nodes.map(([name, { next = [] }]) => [name, typeof next === 'string' ? [{ to: next }] : next]),
  );
  const graph: Graph = {
    start: chart.start,
    places: [...routes.keys()],
    links: [...routes].flatMap(([from, ways]) => ways.map(({ to, label }) => ({ from, to, label }))),
  };

  return {
    kind: 'flowchart',
    repeats: true,
    graph,
    children: nodes.map(([node, { do: activity }]) => [{ kind: 'node', node }, activity]),
    mistakes: () => graphMistakes(graph, 'node'),
    enter(frame, slot) {
      if (slot.kind === 'node') frame.state = slot.node;
    },
    start(frame) {
      frame.state = chart.start;
      frame.run({ kind: 'node', node: chart.start });
    },
    childCompleted(frame) {
      const route = routes.get(frame.state)?.find(({ when }) => when?.(frame.context<T>()) ?? true);
      if (!route) return frame.complete();
      frame.state = route.to;
      frame.run({ kind: 'node', node: route.to });
    },
  };
}

export const ROUTE: Readonly<Record<keyof Route<Typing, string>, Part>> = {
  to: value('place', 'Leads to', "''"),
  when: optional(code('Only if', '({ vars }) => vars.amount > 1000', 'The first that holds is taken.')),
  label: optional(value('text', 'Label', "'yes'")),
};

flowchart.description = {
  linksProperty: 'next',
  parts: group([
    group({
      start: value('place', 'First node', "''"),
      nodes: {
        is: 'map',
        label: 'Nodes',
        noun: 'node',
        key: { stem: 'Node', label: 'Node', isPlace: true },
        template: '{}',
        item: group({
          do: optional(inner(({ name }) => ({ kind: 'node', node: name }))),
          next: optional({
            is: 'either',
            short: ROUTE.to,
            long: { is: 'list', label: 'Routes', noun: 'route', item: group(ROUTE) },
          }),
        }),
      },
    }),
  ]),
  tools: [
    tool(
      'Flowchart',
      'Order and choice',
      'Follows arrows from node to node, also backwards.',
      "w.flowchart({ start: 'Begin', nodes: { Begin: {} } })",
    ),
  ],
} satisfies Description;
