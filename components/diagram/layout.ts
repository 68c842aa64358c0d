import { graphlib, layout } from '@dagrejs/dagre';
import { type ActivityOutline, flattenOutline } from '@/lib/workflow/definition/outline';
import { type Arrow, type Box, flowOf } from './flow';

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Drawing {
  readonly boxes: readonly (Box & Point & { width: number; height: number })[];
  readonly arrows: readonly (Arrow & { id: string; points: Point[]; labelAt: Point | undefined })[];
  readonly width: number;
  readonly height: number;
}

/** Runs on the server, so that the browser needs no layout engine. */
export function drawingOf(tree: ActivityOutline): Drawing {
  const { boxes, arrows } = flowOf(tree);
  const graph = new graphlib.Graph({ multigraph: true });
  graph.setGraph({ nodesep: 28, ranksep: 26, edgesep: 18 });
  for (const { id, kind } of boxes)
    graph.setNode(id, kind === 'start' || kind === 'end' ? { width: 14, height: 14 } : { width: 216, height: 44 });
  for (const [index, { from, to, label }] of arrows.entries()) {
    // A heavier arrow is kept shorter, so that the branches of a fork begin side by side.
    const weight = arrows.some((other, place) => other.from === from && place !== index) ? 2 : 1;
    const room = label ? { width: label.length * 6 + 8, height: 14, labelpos: 'c' as const } : {};
    graph.setEdge(from, to, { weight, ...room }, String(index));
  }
  // Nested activities need no untangling, and it would only shuffle their branches out of the order they are written in.
  layout(graph, { disableOptimalOrderHeuristic: !flattenOutline(tree).some((activity) => activity.graph) });

  return {
    width: graph.graph().width ?? 0,
    height: graph.graph().height ?? 0,
    boxes: boxes.map((box) => {
      const { x, y, width, height } = graph.node(box.id);
      return { ...box, x: x - width / 2, y: y - height / 2, width, height };
    }),
    arrows: arrows.map((arrow, index) => {
      const { points, x, y } = graph.edge(arrow.from, arrow.to, String(index));
      return { ...arrow, id: String(index), points, labelAt: arrow.label ? { x, y } : undefined };
    }),
  };
}
